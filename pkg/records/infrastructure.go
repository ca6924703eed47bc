package records

import (
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// Params is the module's parameters. Windows and delays are in milliseconds.
type Params struct {
	MinProposalStake, MinCritiqueStake, MinEndorsement amount.Lovelace

	MinReviewWindow, MaxReviewWindow  int64
	MaxAmendments, MaxActiveProposals int64
	Cooldown                          int64

	ProposerShare, CriticShare, ProtocolFee int64 // per 10,000
	MinReward, MaxReward                    amount.Lovelace
	MaxIncorporated                         int64
	MaxTreasuryRequest                      amount.Lovelace

	EmergencyMultiplier int64 // per 1,000
	EmergencyWindow     int64
	ExecutionDelay      int64

	MinPredictionPool, PoolLow, PoolCritical amount.Lovelace
}

func (p *Params) visit(c codec) {
	coins := func(fields ...*amount.Lovelace) {
		for _, field := range fields {
			c.natural((*uint64)(field))
		}
	}
	integers := func(fields ...*int64) {
		for _, field := range fields {
			c.integer(field)
		}
	}
	product(c, func() {
		coins(&p.MinProposalStake, &p.MinCritiqueStake, &p.MinEndorsement)
		integers(&p.MinReviewWindow, &p.MaxReviewWindow, &p.MaxAmendments, &p.MaxActiveProposals, &p.Cooldown)
		integers(&p.ProposerShare, &p.CriticShare, &p.ProtocolFee)
		coins(&p.MinReward, &p.MaxReward)
		integers(&p.MaxIncorporated)
		coins(&p.MaxTreasuryRequest)
		integers(&p.EmergencyMultiplier, &p.EmergencyWindow, &p.ExecutionDelay)
		coins(&p.MinPredictionPool, &p.PoolLow, &p.PoolCritical)
	})
}

// CrossRefs is the datum through which the module's validators learn each other's hashes.
type CrossRefs struct {
	ProposalSpend, CritiqueSpend, ProposalMint, CritiqueMint cardano.Hash28
}

// CrossRefsOf gives the hashes that a deployment's datum must have.
func CrossRefsOf(m network.Module) FullCrossRefs {
	return FullCrossRefs{CrossRefs{m.ProposalSpend.Hash, m.CritiqueSpend.Hash, m.ProposalMint.Hash, m.CritiqueMint.Hash}, m.EndorsementSpend.Hash}
}

func (x *CrossRefs) visit(c codec) { product(c, func() { x.fields(c) }) }

func (x *CrossRefs) fields(c codec) {
	c.hash(x.ProposalSpend[:])
	c.hash(x.CritiqueSpend[:])
	c.hash(x.ProposalMint[:])
	c.hash(x.CritiqueMint[:])
}

// Oracle is the datum that names who may adopt and reject proposals.
type Oracle struct {
	Signer   Credential
	Treasury cardano.Hash28
	Active   bool
}

func (o *Oracle) visit(c codec) {
	product(c, func() {
		o.Signer.visit(c)
		c.hash(o.Treasury[:])
		flag(c, &o.Active)
	})
}

// TreasuryBatch is the datum of one portion of the treasury.
type TreasuryBatch struct {
	ID     int64
	Active bool
}

func (b *TreasuryBatch) visit(c codec) {
	product(c, func() {
		c.integer(&b.ID)
		flag(c, &b.Active)
	})
}
