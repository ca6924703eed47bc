package improvement

import (
	"context"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/registry"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// module is the chain as one build sees it.
type module struct {
	contracts
	tools    *tools
	snapshot *view.Snapshot
	params   parameters
	// hinted holds those of the operator's references that are unspent.
	hinted []cardano.UTxO

	payer kit.Payer
	// author has the payer's key, and the agent if the build acts for one.
	author records.Author
	// registration is the agent's output in the registry.
	registration cardano.UTxO
}

// staker opens the arguments of a tool that acts for an agent.
type staker struct {
	kit.Payer
	Agent records.DID `json:"agentDid"`
}

// open reads all that a build for a kind of stake needs, in one round trip.
func (t *tools) open(ctx context.Context, payer kit.Payer, k kind, refs ...cardano.OutRef) (*module, error) {
	m, query, err := t.prepare(ctx, payer, k)
	if err != nil {
		return nil, err
	}
	if m.snapshot, err = t.View(ctx, view.Query{Addresses: query.Addresses, Refs: slices.Concat(query.Refs, refs)}); err != nil {
		return nil, err
	}
	return m, m.readParams(query.Refs)
}

// openFor is open for an agent, which the payer must own, and for a stake that rests
// on a proposal.
func (t *tools) openFor(ctx context.Context, in staker, k kind) (*module, error) {
	m, query, err := t.prepare(ctx, in.Payer, k)
	if err != nil {
		return nil, err
	}
	did, err := in.Agent.In(m.Registry)
	if err != nil {
		return nil, fault.Invalid("agentDid", "%v.", err)
	}
	if k != kindProposal {
		query.Addresses = append(query.Addresses, m.proposals)
	}
	snapshot, agent, err := t.agents.Find(ctx, did, query)
	if err != nil {
		return nil, err
	}
	if err := agent.CheckOwner(in.Payer); err != nil {
		return nil, err
	}
	m.snapshot, m.registration, m.author.Agent = snapshot, agent.UTxO, did.Name
	if err := m.readParams(query.Refs); err != nil {
		return nil, err
	}
	return m, m.checkParams()
}

func (t *tools) prepare(ctx context.Context, payer kit.Payer, k kind) (*module, view.Query, error) {
	key, err := payer.Key()
	if err != nil {
		return nil, view.Query{}, err
	}
	c, err := t.contracts(ctx)
	query := payer.Query(validators.Addresses(append(c.validators(k), c.ParamsHolder, c.OracleHolder)...)...)
	query.Refs = []cardano.OutRef{t.settings.CrossRefsRef, t.settings.ProposalSpendRef, t.settings.ProposalMintRef}
	if moved := t.movedCrossRefs.Load(); moved != nil {
		query.Refs = append(query.Refs, *moved)
	}
	query.Refs = slices.DeleteFunc(query.Refs, func(ref cardano.OutRef) bool { return ref == cardano.OutRef{} })
	return &module{contracts: c, tools: t, payer: payer, author: records.Author{Owner: records.Key(key)}}, query, err
}

func (m *module) readParams(hints []cardano.OutRef) (err error) {
	for _, ref := range hints {
		if utxo, found := m.snapshot.Get(ref); found {
			m.hinted = append(m.hinted, utxo)
		}
	}
	m.params, err = m.tools.findParams(m.contracts, m.snapshot)
	return err
}

// checkParams guards everything but a withdrawal, which any parameters will serve.
func (m *module) checkParams() error {
	if !m.params.disputed {
		return nil
	}
	return fault.New(CodeUnavailable, "the module's parameters have moved, and the outputs at %s disagree. The builder's operator must name the true one in GOV_PARAMS_UTXO. Withdrawals still work.", m.paramsHolder())
}

// own finds the payer's stake of a kind.
func (m *module) own(ref cardano.OutRef, k kind) (stake, error) {
	utxo, _ := m.snapshot.Get(ref)
	s, ok := m.stakeOf(utxo)
	switch {
	case !ok || s.kind != k:
		return s, fault.New(fault.NotFound, "%s is not an unspent %s on this network. A stake moves with each step, so this one may be done already: vector_self_improvement_browse with entity stakes lists the wallet's.", ref, k)
	case s.Owner != m.author.Owner:
		return s, fault.New(registry.CodeNotOwner, "the %s at %s belongs to another key than changeAddress's. Only its owner can use it.", k, ref)
	}
	return s, nil
}

// checkStake refuses a stake below the module's minimum.
func checkStake(given, least amount.Lovelace, what string) error {
	if given < least {
		return fault.New(CodeModuleRule, "stakeApex is %s, and the module's minimum for %s is %s.", given, what, least)
	}
	return nil
}

// until keeps a transaction from landing after a deadline.
func (m *module) until(deadline time.Time) uint64 {
	if deadline.After(m.snapshot.Now().Add(txbuild.Lifetime)) {
		return 0
	}
	return min(m.snapshot.Timeline.Slot(deadline)+1, m.snapshot.Timeline.Horizon(m.snapshot.Slot)-1)
}

// build balances an intent that runs the module's validators.
func (m *module) build(ctx context.Context, intent txbuild.Intent, summary string) (kit.Built, error) {
	intent, err := m.withScripts(ctx, intent)
	if err != nil {
		return kit.Built{}, err
	}
	return m.tools.Build(ctx, m.snapshot, m.payer, intent, summary)
}

// withToken is the same coin and datum with one token, and nothing else.
func (m *module) withToken(output cardano.Output, token cardano.Asset) cardano.Output {
	output.Value, output.Script = cardano.NewValue(output.Value.Coin, cardano.Token{Asset: token, Quantity: 1}), nil
	return txbuild.AtLeastMinimum(m.snapshot.Params, output)
}
