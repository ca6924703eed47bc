package improvement

import (
	"cmp"
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// The names of a network's deployments.
const (
	deploymentCurrent  = "current"
	deploymentPrevious = "previous"
)

// contracts is one deployment of the module, with the operator's changes.
type contracts struct {
	network.Module
	name string
	// isReplaced marks a deployment that takes no new stakes.
	isReplaced bool
	// firstRegistry and paramsRef belong to the first generation alone.
	firstRegistry cardano.Hash28
	paramsRef     cardano.OutRef

	proposals, critiques, endorsements, treasury, paramsHolder, crossRefsHolder cardano.Address
}

// isFirst tells the module on the first registry from the one on the identity registry.
func (c *contracts) isFirst() bool { return c.RecordPolicy.IsZero() }

// deployments lists some of a network's modules, oldest first.
type deployments []*contracts

func (t *tools) deployments(ctx context.Context) (deployments, error) {
	chain, err := t.KnownNetwork(ctx)
	if err != nil {
		return nil, err
	}
	d := chain.Deployment
	first := &contracts{name: deploymentCurrent, firstRegistry: cmp.Or(t.settings.Registry, d.Registry), paramsRef: d.ParamsRef, Module: d.FirstModule()}
	second := &contracts{name: deploymentCurrent, Module: d.Module}
	// Only the second generation has a record policy, so that setting says which is meant.
	if t.settings.RecordPolicy.IsZero() {
		first.configure(t.settings)
		second.configure(config.Module{})
	} else {
		first.configure(config.Module{})
		second.configure(t.settings)
	}
	if d.Module.ProposalSpend.IsZero() {
		return deployments{first}, nil
	}
	first.name, first.isReplaced = deploymentPrevious, chain.HasReplacedFirstContracts()
	return deployments{first, second}, nil
}

func (c *contracts) configure(s config.Module) {
	for contract, hash := range map[*network.Contract]cardano.Hash28{
		&c.ProposalSpend: s.ProposalSpend, &c.ProposalMint: s.ProposalMint,
		&c.CritiqueSpend: s.CritiqueSpend, &c.CritiqueMint: s.CritiqueMint, &c.EndorsementSpend: s.EndorsementSpend,
	} {
		contract.Hash = cmp.Or(hash, contract.Hash)
	}
	c.RecordPolicy, c.CrossRefsPolicy = cmp.Or(s.RecordPolicy, c.RecordPolicy), cmp.Or(s.CrossRefsPolicy, c.CrossRefsPolicy)
	c.proposals, c.critiques, c.endorsements = c.ProposalSpend.Address(), c.CritiqueSpend.Address(), c.EndorsementSpend.Address()
	c.treasury = cmp.Or(s.Treasury, cardano.ScriptAddress(c.TreasuryHolder))
	c.paramsHolder = cmp.Or(s.ParamsAddress, cardano.ScriptAddress(c.ParamsHolder))
	c.crossRefsHolder = cmp.Or(s.CrossRefsAddress, cardano.ScriptAddress(c.OracleHolder))
}

// open keeps the deployments that take new stakes: two on a devnet, and otherwise one.
func (d deployments) open() deployments {
	return slices.DeleteFunc(slices.Clone(d), func(c *contracts) bool { return c.isReplaced })
}

// named picks by a tool's argument. A network's only deployment answers to both names.
func (d deployments) named(name string) deployments {
	switch name {
	case deploymentPrevious:
		return d[:1]
	case deploymentCurrent:
		return d[len(d)-1:]
	default:
		return d.open()
	}
}

// addresses lists where the deployments keep some kinds of stake.
func (d deployments) addresses(kinds ...kind) (addresses []cardano.Address) {
	for _, c := range d {
		for _, k := range kinds {
			addresses = append(addresses, c.spender(k).Address())
		}
	}
	return addresses
}

// spender guards a kind of stake.
func (c *contracts) spender(k kind) network.Contract {
	switch k {
	case kindProposal:
		return c.ProposalSpend
	case kindCritique:
		return c.CritiqueSpend
	default:
		return c.EndorsementSpend
	}
}

// minter makes a kind's tokens. It is zero for the first generation's endorsements,
// which have none, and so no second step.
func (c *contracts) minter(k kind) network.Contract {
	switch {
	case k == kindProposal:
		return c.ProposalMint
	case k == kindEndorsement && c.isFirst():
		return network.Contract{}
	default:
		return c.CritiqueMint
	}
}

// did writes an agent's identifier as this deployment's registry does.
func (c *contracts) did(agent cardano.Hash32) records.DID {
	return records.DID{Policy: c.firstRegistry, Name: agent}
}
