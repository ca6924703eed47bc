package policy

import (
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
)

// MaxSignedSize is the ledger's limit on a transaction.
const MaxSignedSize = 16384

// MaxOpenEscrows is the most that have budget reserved at once. Each decision reads them all.
const MaxOpenEscrows = 1000

// Judge gives every reason not to sign unattended.
func (p Policy) Judge(e *effects.Effects, past Past) Findings {
	f := append(Never(e), UnknownCosts(e)...)
	p.limits(&f, e)
	p.tokens(&f, e)
	f = append(f, p.Budgets(e.Cost).Judge(e.Cost, past)...)
	p.outputs(&f, e)
	p.mints(&f, e)
	f.governance(e)
	f.coSignature(e)
	p.lifetime(&f, e, past.Now)
	p.ended(&f, past.Latest)
	if len(e.Reserves) > 0 && past.OpenEscrows+len(e.Reserves) > MaxOpenEscrows {
		f.Add(TooManyEscrows, "%d escrows are open or were settled in the last hour, and the most is %d.", past.OpenEscrows, MaxOpenEscrows)
	}
	return slices.DeleteFunc(f, func(finding Finding) bool {
		return slices.Contains(allowable, finding.Rule) && slices.Contains(p.Allow, finding.Rule)
	})
}

// JudgeSettlement is Judge for the end of an escrow whose reservation covers it. Its
// payee and its cost were judged with the post, and a delay would forfeit the bond.
func (p Policy) JudgeSettlement(e *effects.Effects, now time.Time) Findings {
	f := append(Never(e), UnknownCosts(e)...)
	p.lifetime(&f, e, now)
	return f
}

// LivesTooLong reports whether Judge would find the rule Lifetime.
func (p Policy) LivesTooLong(e *effects.Effects, now time.Time) bool {
	var f Findings
	p.lifetime(&f, e, now)
	return len(f) > 0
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
	if e.Key.Use == keys.Wallet && len(e.Body.Collateral) > 0 && e.Body.TotalCollateral == nil {
		f.Add(UnboundedCollateral, "No total is stated, so a failing script could forfeit all that the collateral inputs hold.")
	}
	if e.ForeignCollateralReturn {
		f.Add(ForeignCollateral, "If a script fails, the rest of the collateral goes to %s, outside this wallet.", e.Body.CollateralReturn.Address)
	}
	return f
}

func (p Policy) limits(f *Findings, e *effects.Effects) {
	what, most := "The outflow", e.Outflow
	for _, reserve := range e.Reserves {
		if reserve.Coin > most {
			what, most = "The escrow's possible settlement", reserve.Coin
		}
	}
	if most > p.PerTx {
		f.Add(PerTxLimit, "%s of %s exceeds the per-transaction limit of %s.", what, most, p.PerTx)
	}
	if p.HoldAbove != nil && most > *p.HoldAbove {
		f.Add(Threshold, "%s of %s is above %s, where the owner asks to be consulted.", what, most, *p.HoldAbove)
	}
	limits := p.Budgets(e.Cost).Payees
	for _, payee := range SortedPayees(limits) {
		if limit := limits[payee]; limit.PerTx != nil && e.Paid[payee] > *limit.PerTx {
			f.Add(PayeePerTxLimit, "%s for %s exceeds the payee's per-transaction limit of %s.", e.Paid[payee], limit.Address, *limit.PerTx)
		}
	}
}

func (p Policy) tokens(f *Findings, e *effects.Effects) {
	for _, token := range e.TokensInPayments {
		if _, limited := p.Tokens[token.Asset]; !limited {
			f.Add(TokenTransfer, "%d of token %s would leave, and the policy gives it no allowance.", token.Quantity, named(token.Asset))
		}
	}
	for _, token := range e.TokensCharged {
		if limit, limited := p.Tokens[token.Asset]; limited && token.Quantity > limit.PerTx {
			f.Add(TokenPerTxLimit, "%d of token %s exceeds its per-transaction limit of %d.", token.Quantity, named(token.Asset), limit.PerTx)
		}
	}
}

func (p Policy) mints(f *Findings, e *effects.Effects) {
	for _, mint := range e.Mints {
		switch mint.Kind {
		case effects.RecordMint, effects.ModuleBurn:
		case effects.RegistryBurn:
			f.Add(AgentDeregistration, "Agent %s would be destroyed for good.", mint.Asset.NameHex())
		case effects.Adoption:
			f.Add(IdentityFinal, "Agent %s moves to the identity registry, and can never go back to the first one.", mint.Asset.NameHex())
		case effects.AttestationBurn:
			f.Add(Attestation, "It removes attestation %s from the chain, and frees its deposit.", mint.Asset.NameHex())
		case effects.DelegationBurn:
			f.Add(Delegation, "It ends delegation %s, and all that were passed on from it, for good.", mint.Asset.NameHex())
		case effects.OtherMint:
			p.supply(f, mint, Mint, "minted", p.AllowMint, uint64(mint.Quantity))
		case effects.OtherBurn:
			p.supply(f, mint, Burn, "burnt", p.AllowBurn, uint64(-mint.Quantity))
		}
	}
}

// supply holds even the wallet's own mint: it costs no coin, but dilutes those who hold
// the token, and can replace its metadata.
func (p Policy) supply(f *Findings, mint effects.Mint, rule Rule, verb string, allowed []cardano.Hash28, quantity uint64) {
	switch {
	case slices.Contains(allowed, mint.Asset.Policy), mint.OwnPolicy && slices.Contains(p.Allow, OwnMint):
	case mint.OwnPolicy:
		f.Add(rule, "%d of token %s would be %s. This wallet is its issuer, so that changes the supply for all who hold it. The owner can list %s under allow.",
			quantity, named(mint.Asset), verb, OwnMint)
	default:
		f.Add(rule, "%d of token %s would be %s.", quantity, named(mint.Asset), verb)
	}
}

func (f *Findings) coSignature(e *effects.Effects) {
	const maxScript = 2000
	switch {
	case e.NewSharedWallet != nil:
		rule, _ := cardano.ParseNative(e.NewSharedWallet.Bytes) // effects has read it
		f.Add(NewSharedWallet, "Key %s (%s) has not yet spent from a shared wallet. Signing ties it for good to %s, and whatever goes there counts as change from then on. "+
			"Check that address with the other members, since the signer cannot see where the inputs are. Its rule: %s",
			e.Key, e.KeyHash, cardano.ScriptAddress(e.NewSharedWallet.Hash()), untrusted.Clean(rule.JSON(), maxScript))
	case e.Key.Use == keys.Shared && slices.Contains(f.Rules(), PerTxLimit) && !slices.ContainsFunc(e.Outputs, func(o effects.Output) bool { return o.Role == effects.Change }):
		f.Add(CoSignature, "No output returns to the shared wallet of key %s, so all of them count. Each key serves one shared wallet, and its first spend needs txCbor, with the script attached.", e.Key)
	case e.Key.Use == keys.Party:
		f.Add(CoSignature, "Key %s (%s) would agree to this in every role that it has: as a party, a guardian or a principal. If it owns a vault, that coin may go to any output here.", e.Key, e.KeyHash)
	case e.Key.Use == keys.Delegate && !slices.Contains(e.Body.RequiredSigners, e.KeyHash):
		f.Add(CoSignature, "Key %s is not a required signer, so no delegation needs it, and the signer cannot tell what does.", e.Key)
	}
}

func (p Policy) ended(f *Findings, now time.Time) {
	if p.HasEnded(now) {
		f.Add(Ended, "The owner's policy ended at %s.", p.Ends.Format(time.RFC3339))
	}
}

// HasEnded reports whether the end date has passed.
func (p Policy) HasEnded(now time.Time) bool { return !p.Ends.IsZero() && !now.Before(p.Ends) }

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
