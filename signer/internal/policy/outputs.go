package policy

import (
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
)

func (p Policy) outputs(f *Findings, e *effects.Effects) {
	for i, o := range e.Outputs {
		switch o.Role {
		case effects.Change, effects.Unrelated:
		case effects.Payment:
			p.requireListed(f, o.Address)
		case effects.ForeignRecord:
			f.Add(ForeignRecord, "Output %d is at one of Vector's agent contracts, but is not purely a record of this wallet.", i+1)
			p.requireListed(f, o.Address)
		case effects.OwnRecord, effects.ListEntry:
			if o.InModule && o.Added() > 0 && !p.lists(o.Address) {
				f.Add(ModuleStake, "Output %d puts %s into the Self-Improvement Module, which does not protect it as a wallet would, and is not a listed payee.", i+1, o.Added())
			}
		case effects.AgentTransfer:
			f.Add(AgentTransfer, "Output %d gives agent %s to the key %s.", i+1, o.Value.Tokens[0].Asset.NameHex(), o.Owner)
			if !p.listsKey(o.Owner) {
				f.Add(UnlistedPayee, "The agent's new owner, key %s, is not on the owner's list of payees.", o.Owner)
			}
		case effects.Hire:
			if !p.listsKey(o.Escrow.Supplier) {
				f.Add(UnlistedPayee, "The escrow's supplier, key %s, is not on the owner's list of payees.", o.Escrow.Supplier)
			}
		case effects.Claim:
			if o.Added() > 0 && p.Payees != nil {
				f.Add(EscrowClaim, "Output %d takes on a job whose escrow holds %s. That should be the buyer's coin, but the signer cannot tell it from this wallet's, and it can go back to the buyer.", i+1, o.Added())
			}
		case effects.Vault:
			if o.Continues == nil {
				f.Add(Vault, "Output %d leaves %s in a vault of %s, and all of it may come from this wallet. The holder of delegation %s can spend it all over time, and may hire itself.",
					i+1, o.Value.Coin, delegator(o.Vault.Owner), o.Vault.Delegation)
			}
		case effects.Identity:
			f.identity(e, o)
		case effects.Attestation:
			f.attestation(e, o)
		case effects.Delegation:
			f.delegation(o.Delegation)
		}
	}
}

func (p Policy) lists(address cardano.Address) bool {
	return p.Payees == nil || p.Payees[address] != ""
}

func (p Policy) requireListed(f *Findings, address cardano.Address) {
	if !p.lists(address) {
		f.Add(UnlistedPayee, "%s is not on the owner's list of payees.%s", address, p.lookalike(address))
	}
}

func (p Policy) listsKey(key cardano.Hash28) bool {
	for payee := range p.Payees {
		if listed, isKey := payee.PaymentKey(); isKey && listed == key {
			return true
		}
	}
	return p.Payees == nil
}

// lookalike warns of an address that starts or ends as a listed one does, since
// those are the parts that people compare.
func (p Policy) lookalike(address cardano.Address) string {
	const head, tail = 12, 6
	text := address.String()
	for _, payee := range p.Payees {
		if strings.HasPrefix(payee, text[:head]) || strings.HasSuffix(payee, text[len(text)-tail:]) {
			return " Beware: it resembles a listed payee, but is a different address."
		}
	}
	return ""
}

func (f *Findings) attestation(e *effects.Effects, o effects.Output) {
	a := o.Attestation
	claim := "a public claim of type " + records.AttestationTypes.Of(a.Type) + " about " + records.Canonical(a.Subject).String()
	switch {
	case e.Creates(o):
		f.Add(Attestation, "It makes %s, in the name of key %s. Its %s stays locked until 90 days after the claim ends.", claim, a.Issuer.Hash(), o.Value.Coin)
	case a.Revocation != nil:
		f.Add(Attestation, "It leaves %s revoked, for good.", claim)
	default:
		f.Add(Attestation, "It publicly contests %s.", claim)
	}
}

func (f *Findings) delegation(d *records.Delegation) {
	const maxPatterns = MaxSignedSize // none is cut off, since the last may grant the most
	limit := "It has no value limit, so it can pay from no vault."
	if d.Limit != nil {
		limit = "From each vault it can pay " + d.Limit.PerTx.String() + " at a time and " + d.Limit.Total.String() + " in every " + milliseconds(d.Limit.Period) + "."
	}
	f.Add(Delegation, "It lets key %s of %s act for %s until %s: actions %s on resources %s. It can be passed on %d time(s). %s",
		d.DelegateKey, records.Canonical(d.Delegate), delegator(d.Delegator), moment(d.NotAfter),
		untrusted.Quote(strings.Join(d.Actions, ", "), maxPatterns), untrusted.Quote(strings.Join(d.Resources, ", "), maxPatterns), d.Remaining, limit)
}

func delegator(d records.Delegator) string {
	if d.IsAgent {
		return records.Canonical(d.Agent).String()
	}
	return "key " + d.Key.String()
}
