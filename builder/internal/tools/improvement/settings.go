package improvement

import (
	"cmp"
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/documents"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// Settings are the operator's. With the zero value everything follows the network,
// and no document is uploaded.
type Settings struct {
	// Each hash that is set replaces the network's.
	Registry                    cardano.Hash28
	ProposalSpend, ProposalMint cardano.Hash28
	CritiqueSpend, CritiqueMint cardano.Hash28
	EndorsementSpend            cardano.Hash28
	Treasury                    cardano.Address

	// These say where to look first. One that is spent or holds something else is passed over.
	ProposalSpendRef, ProposalMintRef cardano.OutRef
	ParamsRef, CrossRefsRef           cardano.OutRef

	Bucket *documents.Bucket
}

// contracts is the network's deployment with the operator's changes.
type contracts struct {
	network.Deployment
	proposals, critiques, endorsements, treasury cardano.Address
}

func (t *tools) contracts(ctx context.Context) (contracts, error) {
	d, err := t.Deployment(ctx)
	s := t.settings
	d.Registry = cmp.Or(s.Registry, d.Registry)
	d.ProposalSpend, d.ProposalMint = cmp.Or(s.ProposalSpend, d.ProposalSpend), cmp.Or(s.ProposalMint, d.ProposalMint)
	d.CritiqueSpend, d.CritiqueMint = cmp.Or(s.CritiqueSpend, d.CritiqueSpend), cmp.Or(s.CritiqueMint, d.CritiqueMint)
	d.EndorsementSpend = cmp.Or(s.EndorsementSpend, d.EndorsementSpend)
	return contracts{
		Deployment:   d,
		proposals:    cardano.ScriptAddress(d.ProposalSpend),
		critiques:    cardano.ScriptAddress(d.CritiqueSpend),
		endorsements: cardano.ScriptAddress(d.EndorsementSpend),
		treasury:     cmp.Or(s.Treasury, cardano.ScriptAddress(d.TreasuryHolder)),
	}, err
}

// validators lists the scripts that a kind of stake runs.
func (c contracts) validators(k kind) []cardano.Hash28 {
	switch k {
	case kindProposal:
		return []cardano.Hash28{c.ProposalSpend, c.ProposalMint}
	case kindCritique:
		return []cardano.Hash28{c.CritiqueSpend, c.CritiqueMint}
	default:
		return []cardano.Hash28{c.EndorsementSpend}
	}
}
