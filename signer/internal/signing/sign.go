package signing

import (
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/preview"
)

const (
	// MaxReason is the most characters of a caller's reason that are kept.
	MaxReason       = audit.MaxReason
	maxLoggedPayees = 10
)

// Signer is a WalletState with its key.
type Signer struct {
	*WalletState
	key *keys.Key
}

// NewSigner gives state the key's wallet.
func NewSigner(state WalletState, key *keys.Key) *Signer {
	state.Address, state.KeySource = key.Address(), key.Source()
	state.PublicKeys = func(name keys.Name) (keys.Public, error) {
		named, err := key.Named(name)
		if err != nil {
			return keys.Public{}, err
		}
		return named.Public(), nil
	}
	return &Signer{&state, key}
}

// Decision is the answer to a request, as it has been recorded.
type Decision struct {
	Verdict  policy.Verdict  `json:"verdict"`
	TxHash   cardano.Hash32  `json:"txHash,omitzero"`
	Outflow  amount.Lovelace `json:"outflowLovelace"`
	Reserved amount.Lovelace `json:"reservedLovelace,omitzero" doc:"Budget set aside to settle the escrow"`
	Witness  *tx.Witness     `json:"witness,omitzero"`
	SignedTx cardano.Hex     `json:"signedTxCbor,omitzero"`
	Approved bool            `json:"approvedByOwner,omitzero"`
	Repeat   bool            `json:"alreadySigned,omitzero" doc:"It was not charged again"`
	Findings policy.Findings `json:"findings,omitempty"`
	// Hold and HeldUntil are set for a hold. Hold is the hash by which the owner knows
	// it, which is another transaction's if that one makes the same payment.
	Hold      cardano.Hash32 `json:"hold,omitzero"`
	HeldUntil tool.Time      `json:"heldUntil,omitzero"`
	AuditHead audit.Head     `json:"auditHead"`

	// heldBefore marks a request that changed nothing, and so is neither logged nor a strike.
	heldBefore bool
}

// Sign decodes, judges, records and only then signs. An error means that no decision
// could be made or recorded; a hold or a refusal is a Decision.
func (s *Signer) Sign(request Request) (Decision, error) {
	p, err := s.Policy.Current()
	if err != nil {
		return Decision{}, err
	}
	key, err := s.key.Named(request.Key)
	if err != nil {
		return Decision{}, err
	}
	if request, err = s.withStoredBytes(request); err != nil {
		return Decision{}, err
	}
	request.Reason = preview.Line(request.Reason, MaxReason)
	offered, unreadable := decode(request)

	var d Decision
	err = s.Log.Update(func(t *audit.Tx) (err error) {
		var j judgement
		if unreadable != nil {
			d = Decision{Verdict: policy.Refuse, Findings: policy.Findings{*unreadable}}
		} else if j, err = s.judge(t, p, request.Key, offered); err != nil {
			return err
		} else if d, err = s.decide(t, p, j, request); err != nil {
			return err
		}
		if !d.heldBefore {
			err = record(t, p, j.effects, request, d)
		}
		d.AuditHead = t.Head
		return err
	})
	if err != nil {
		return Decision{}, err
	}

	if d.Verdict == policy.Sign {
		d.Witness = new(key.Sign(d.TxHash))
		if offered.Whole != nil {
			d.SignedTx = offered.Whole.WithWitnesses(*d.Witness)
		}
	}
	return d, nil
}

// decide debits the budget or places a hold, as the judgement says.
func (s *Signer) decide(t *audit.Tx, p policy.Policy, j judgement, request Request) (d Decision, err error) {
	e := j.effects
	d = Decision{Verdict: j.verdict(), TxHash: e.Body.Hash, Outflow: e.Outflow, Reserved: e.Budgeted() - e.Outflow, Findings: j.findings}
	switch {
	case d.Verdict == policy.Refuse:
		return d, nil
	case j.repeat:
		d.Repeat = true
		return d, nil
	case d.Verdict == policy.Sign:
		d.Approved = j.approved()
		if err := j.debit.Charge(); err != nil {
			return d, err
		}
		if err := t.Remember(e); err != nil {
			return d, err
		}
		return d, settleSigned(t, j, e)
	}
	hold := j.hold
	if d.heldBefore = hold != nil; hold == nil {
		hold, err = s.placeHold(t, p, e, request, j)
	}
	d.Hold, d.HeldUntil = hold.TxHash, tool.Time(hold.Expires())
	return d, err
}

var events = map[policy.Verdict]audit.Event{policy.Sign: audit.Signed, policy.Hold: audit.Held, policy.Refuse: audit.Refused}

// record logs a decision, and demotes the signer if it is one failure too many.
// e is nil for bytes that could not be read.
func record(t *audit.Tx, p policy.Policy, e *effects.Effects, request Request, d Decision) error {
	entry := audit.Record{
		Event: events[d.Verdict], By: request.By, Key: request.Key, TxHash: d.TxHash, Outflow: d.Outflow, Findings: d.Findings,
		Approved: d.Approved, Repeat: d.Repeat, Reason: request.Reason, Policy: p.Digest,
	}
	identity := d.TxHash
	if e != nil {
		describe(&entry, e)
	} else {
		identity = cardano.Sum32(request.Data)
	}
	if err := t.Append(entry); err != nil || d.Verdict == policy.Sign || t.Paused || t.Demoted {
		return err
	}
	if strikes := t.Strike(identity); strikes >= p.DemoteAfter {
		note := fmt.Sprintf("%d different transactions were held or refused within an hour.", strikes)
		return t.Append(audit.Record{Event: audit.Demoted, By: audit.BySigner, Note: note})
	}
	return nil
}

func describe(entry *audit.Record, e *effects.Effects) {
	entry.Tokens, entry.Payees = e.TokensGivenAway, payees(e)
	for _, mint := range e.Mints {
		entry.Mints = append(entry.Mints, audit.Mint{Asset: mint.Asset, Quantity: mint.Quantity})
	}
	for _, output := range e.Outputs {
		if output.Role == effects.AgentTransfer {
			entry.NewOwners = append(entry.NewOwners, output.Owner)
		}
	}
}

func payees(e *effects.Effects) (addresses []string) {
	for _, output := range e.Outputs {
		if output.Role == effects.Change || output.Role == effects.Unrelated || len(addresses) == maxLoggedPayees {
			continue
		}
		payee := output.Address
		if output.Role == effects.Hire {
			payee = cardano.EnterpriseAddress(output.Escrow.Supplier)
		}
		if address := payee.String(); !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
