package effects

import (
	"cmp"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
)

// Role says what an output is.
type Role string

// The roles. All but Change and Unrelated count as outflow.
const (
	Change    Role = "change"
	Payment   Role = "payment"
	Unrelated Role = "unrelated" // coin that a party's or a delegate's key has no say over

	OwnRecord     Role = "own_record"     // an agent of the first registry, a module record or an advert
	AgentTransfer Role = "agent_transfer" // such an agent's record and token, under another key
	ListEntry     Role = "list_entry"     // another's entry in the module's list, which a first proposal must rewrite
	Identity      Role = "identity"
	Attestation   Role = "attestation"
	Delegation    Role = "delegation"
	Hire          Role = "escrow"         // an open escrow, from which a supplier is paid
	Claim         Role = "claimed_escrow" // an escrow that this wallet has taken on as supplier
	Vault         Role = "vault"
	ForeignRecord Role = "foreign_record" // any other output at a known contract
)

// Output is an output with its role.
type Output struct {
	cardano.Output
	Role Role
	// Owner is the key that a record names as its owner or controller.
	Owner cardano.Hash28
	// InModule marks an output at the Self-Improvement Module.
	InModule bool
	// The datum, for the role that has it.
	Identity    *records.Identity
	Attestation *records.Attestation
	Delegation  *records.Delegation
	Escrow      *records.Escrow
	Vault       *records.Vault

	// Continues is the remembered record whose place this one takes, and Credit is
	// the coin that comes from there rather than from the wallet.
	Continues *Output
	Credit    amount.Lovelace
}

// Lasts reports whether a later transaction may continue the output, so that it is worth remembering.
func (o Output) Lasts() bool {
	return slices.Contains([]Role{OwnRecord, ListEntry, Identity, Attestation, Claim, Vault}, o.Role)
}

// Added is the coin that the transaction puts into the output.
func (o Output) Added() amount.Lovelace { return o.Value.Coin - o.Credit }

func (w Wallet) classify(output cardano.Output) Output {
	o := Output{Output: output, Role: Payment}
	if w.owns(output.Address) {
		o.Role = Change
		return o
	}
	if record, isRecord := records.Inspect(output, w.Deployments...); isRecord {
		o.Role, o.Owner, o.InModule = w.recordRole(record, output), record.Owner, record.Contract == records.Module
	} else if script, guarded := output.Address.PaymentScript(); guarded && !script.IsZero() {
		for _, d := range w.Deployments {
			w.readDatum(&o, script, d)
		}
	}
	switch use := w.Key.Use; {
	case use == keys.Shared && o.Role != Payment:
		return Output{Output: output, Role: ForeignRecord} // a shared wallet owns no record
	case (use == keys.Party || use == keys.Delegate) && (o.Role == Payment || o.Vault != nil):
		o.Role = Unrelated
	}
	return o
}

func (w Wallet) recordRole(record records.Record, output cardano.Output) Role {
	switch {
	case record.BelongsTo(w.KeyHash()):
		return OwnRecord
	case record.IsListEntry:
		return ListEntry
	case record.Contract == records.Registry && record.BelongsTo(record.Owner) && len(output.Value.Tokens) == 1:
		return AgentTransfer
	}
	return ForeignRecord
}

// readDatum gives a role to an output at one of d's identity or marketplace contracts.
func (w Wallet) readDatum(o *Output, script cardano.Hash28, d network.Deployment) {
	tokens := o.Value.Tokens
	exact := o.Address == cardano.ScriptAddress(script) && o.Script == nil
	marked := exact && len(tokens) == 1 && tokens[0].Quantity == 1 && tokens[0].Asset.Policy == script
	coinOnly := exact && len(tokens) == 0
	role := ForeignRecord
	switch script {
	default:
		return
	case d.Identity.Registry.Hash:
		if identity, err := records.Decode[records.Identity](o.Datum); err == nil && marked {
			role, o.Identity, o.Owner = Identity, &identity, identity.Controller.Hash()
		}
	case d.Identity.Attestation.Hash:
		if attestation, err := records.Decode[records.Attestation](o.Datum); err == nil && marked {
			role, o.Attestation = Attestation, &attestation
		}
	case d.Identity.Delegation.Hash:
		if delegation, err := records.Decode[records.Delegation](o.Datum); err == nil && marked {
			role, o.Delegation = Delegation, &delegation
		}
	case d.Market.Advert.Hash:
		if advert, err := records.Decode[records.Advert](o.Datum); err == nil && coinOnly && advert.Supplier == w.KeyHash() {
			role, o.Owner = OwnRecord, advert.Supplier
		}
	case d.Market.Escrow.Hash:
		escrow, err := records.Decode[records.Escrow](o.Datum)
		if err == nil && coinOnly && escrow.State == records.EscrowOpen {
			role, o.Escrow = Hire, &escrow
		} else if err == nil && coinOnly && escrow.Supplier == w.KeyHash() {
			role, o.Escrow = Claim, &escrow
		}
	case d.Market.Vault.Hash:
		if vault, err := records.Decode[records.Vault](o.Datum); err == nil && coinOnly {
			if o.Vault = &vault; !vault.Returned {
				role = Vault
			}
		}
	}
	o.Role = role
}

// credit pairs each remembered input with the one output that continues it. That coin
// was charged when it went into the record, and does not come from the wallet now.
func (w Wallet) credit(outputs []Output) {
	// Records with a token go first, since only one output can be theirs.
	inputs := slices.SortedStableFunc(slices.Values(w.KnownInputs), func(a, b cardano.Output) int {
		return cmp.Compare(len(b.Value.Tokens), len(a.Value.Tokens))
	})
	for _, input := range inputs {
		spent := w.classify(input)
		var next *Output
		for i, output := range outputs {
			if output.Continues == nil && output.continues(spent) && (next == nil || output.Value.Coin > next.Value.Coin) {
				next = &outputs[i]
			}
		}
		if next != nil {
			next.Continues, next.Credit = &spent, min(spent.Value.Coin, next.Value.Coin)
		}
	}
}

func (o Output) continues(spent Output) bool {
	switch {
	case !o.Lasts() || o.Role != spent.Role || o.Address != spent.Address:
		return false
	case o.Role == Claim:
		return o.Escrow.SameJob(*spent.Escrow) && o.Escrow.State > spent.Escrow.State
	case o.Role == Vault:
		return o.Vault.Delegation == spent.Vault.Delegation && o.Value.Coin < spent.Value.Coin &&
			slices.Equal(returnedTo(o.Vault.Owner), returnedTo(spent.Vault.Owner))
	}
	// A module's lock gets its token in the step that continues it.
	return len(spent.Value.Tokens) == 0 || slices.Equal(spent.Value.Tokens, o.Value.Tokens)
}
