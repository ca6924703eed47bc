package improvement

import (
	"cmp"
	"context"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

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
