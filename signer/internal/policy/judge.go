package policy

import (
	"slices"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
)

// MaxSignedSize is the ledger's limit on a transaction.
const MaxSignedSize = 16384

// Judge gives every reason not to sign unattended.
func (p Policy) Judge(e *effects.Effects, past Past) Findings {
	f := append(Never(e), UnknownCosts(e)...)
	p.limits(&f, e)
	p.tokens(&f, e)
	f = append(f, p.DailyLimits(e).Judge(e, past)...)
	p.outputs(&f, e)
	p.mints(&f, e)
	f.governance(e)
	p.lifetime(&f, e, past.Now)
	return slices.DeleteFunc(f, func(finding Finding) bool {
		return slices.Contains(allowable, finding.Rule) && slices.Contains(p.Allow, finding.Rule)
	})
}

// Never gives the reasons to refuse that hold under any policy.
func Never(e *effects.Effects) (f Findings) {
	if id := e.Body.NetworkID; id != nil && *id != cardano.NetworkID {
		f.Add(WrongNetwork, "The body names network %d; Vector's id is %d.", *id, cardano.NetworkID)
	}
	for _, address := range addresses(e) {
		if address.NetworkID() != cardano.NetworkID {
			f.Add(WrongNetwork, "%s belongs to another network.", address)
		}
	}
	if e.Overflow {
		f.Add(Overflow, "Amounts add up to more than 64 bits hold.")
	}
	if e.SignedSize > MaxSignedSize {
		f.Add(Oversize, "With its signature it would be %d bytes; the most is %d.", e.SignedSize, MaxSignedSize)
	}
	if e.Whole == nil {
		return f
	}
	if !e.Whole.IsValid {
		f.Add(InvalidFlag, "It declares that its scripts fail, which forfeits the collateral.")
	}
	stated, attached := e.Body.AuxDataHash, e.Whole.AuxData
	if (stated == nil) != (attached == nil) || stated != nil && *stated != cardano.Sum32(attached) {
		f.Add(AuxDataMismatch, "The metadata is not the one that the body commits to.")
	}
	return f
}

func addresses(e *effects.Effects) (all []cardano.Address) {
	for _, output := range e.Outputs {
		all = append(all, output.Address)
	}
	if e.Body.CollateralReturn != nil {
		all = append(all, e.Body.CollateralReturn.Address)
	}
	for _, withdrawal := range e.Body.Withdrawals {
		all = append(all, withdrawal.Account)
	}
	for _, proposal := range e.Body.Proposals {
		all = append(all, proposal.Refund)
	}
	return all
}

// UnknownCosts gives the ways in which more than the outflow could be lost.
func UnknownCosts(e *effects.Effects) (f Findings) {
	for _, certificate := range e.Body.Certificates {
		if certificate.UnstatedDeposit {
			f.Add(UnstatedDeposit, "A %s takes a deposit that the transaction does not state.", certificate.Kind)
		}
	}
	if len(e.Body.Collateral) > 0 && e.Body.TotalCollateral == nil {
		f.Add(UnboundedCollateral, "No total is stated, so a failing script could forfeit all that the collateral inputs hold.")
	}
	if e.ForeignCollateralReturn {
		f.Add(ForeignCollateral, "If a script fails, the rest of the collateral goes to %s, outside this wallet.", e.Body.CollateralReturn.Address)
	}
	return f
}

func (p Policy) limits(f *Findings, e *effects.Effects) {
	if e.Outflow > p.PerTx {
		f.Add(PerTxLimit, "The outflow of %s exceeds the per-transaction limit of %s.", e.Outflow, p.PerTx)
	}
	if p.HoldAbove != nil && e.Outflow > *p.HoldAbove {
		f.Add(Threshold, "The outflow of %s is above %s, where the owner asks to be consulted.", e.Outflow, *p.HoldAbove)
	}
}

func (p Policy) tokens(f *Findings, e *effects.Effects) {
	for _, token := range e.Tokens {
		if _, limited := p.Tokens[token.Asset]; !limited {
			f.Add(TokenTransfer, "%d of token %s would leave, and the policy gives it no allowance.", token.Quantity, token.Asset)
		}
	}
	for _, token := range e.Spent {
		if limit, limited := p.Tokens[token.Asset]; limited && token.Quantity > limit.PerTx {
			f.Add(TokenPerTxLimit, "%d of token %s exceeds its per-transaction limit of %d.", token.Quantity, token.Asset, limit.PerTx)
		}
	}
}

func (p Policy) outputs(f *Findings, e *effects.Effects) {
	for i, output := range e.Outputs {
		switch output.Role {
		case effects.Change, effects.OwnRecord:
			continue
		case effects.AgentTransfer:
			f.Add(AgentTransfer, "Output %d gives agent %s to the key %s.", i+1, output.Value.Tokens[0].Asset.NameHex(), output.Owner)
			if p.Payees != nil && !p.listsKey(output.Owner) {
				f.Add(UnlistedPayee, "The agent's new owner, key %s, is not on the owner's list of payees.", output.Owner)
			}
			continue
		case effects.ForeignRecord:
			f.Add(ForeignRecord, "Output %d is at a registry or module script, but is not purely a record of this wallet.", i+1)
		}
		if p.Payees != nil && p.Payees[output.Address] == "" {
			f.Add(UnlistedPayee, "%s is not on the owner's list of payees.%s", output.Address, p.lookalike(output.Address))
		}
	}
}

func (p Policy) listsKey(key cardano.Hash28) bool {
	for payee := range p.Payees {
		if listed, isKey := payee.PaymentKey(); isKey && listed == key {
			return true
		}
	}
	return false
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

func (p Policy) mints(f *Findings, e *effects.Effects) {
	for _, mint := range e.Mints {
		switch {
		case mint.Kind == effects.RegistryBurn:
			f.Add(AgentDeregistration, "Agent %s would be destroyed for good.", mint.Asset.NameHex())
		case mint.Kind == effects.OtherMint && !slices.Contains(p.AllowMint, mint.Asset.Policy):
			f.Add(Mint, "%d of token %s would be minted.", mint.Quantity, mint.Asset)
		case mint.Kind == effects.OtherBurn && !slices.Contains(p.AllowBurn, mint.Asset.Policy):
			f.Add(Burn, "%d of token %s would be burnt.", uint64(-mint.Quantity), mint.Asset)
		}
	}
}

func (f *Findings) governance(e *effects.Effects) {
	count := func(rule Rule, n int) {
		if n > 0 {
			f.Add(rule, "It carries %d %s(s).", n, rule)
		}
	}
	count(Certificate, len(e.Body.Certificates))
	count(Withdrawal, len(e.Body.Withdrawals))
	count(Vote, len(e.Body.Votes))
	count(Proposal, len(e.Body.Proposals))
	if e.Body.Donation != nil {
		f.Add(Donation, "It donates %s to the treasury.", *e.Body.Donation)
	}
}

func (p Policy) lifetime(f *Findings, e *effects.Effects, now time.Time) {
	if p.MaxLifetime == 0 {
		return
	}
	// Vector's slots are one second long.
	lastSlot := uint64(max(0, now.Add(p.MaxLifetime).Unix()-p.Network.SystemStart.Unix()))
	if e.Body.TTL == nil {
		f.Add(Lifetime, "It never expires; the longest lifetime allowed is %s.", p.MaxLifetime)
	} else if *e.Body.TTL > lastSlot {
		f.Add(Lifetime, "It stays valid until slot %d; a lifetime of %s ends at %s slot %d.", *e.Body.TTL, p.MaxLifetime, p.Network.Name, lastSlot)
	}
}
