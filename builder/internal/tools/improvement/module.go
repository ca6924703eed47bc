package improvement

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/registry"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// module is one deployment as one build sees it.
type module struct {
	*contracts
	rules    generation
	tools    *tools
	all      deployments
	snapshot *view.Snapshot
	params   parameters

	payer payer
	// author has the key that owns the stake, and the agent if the build acts for one.
	author records.Author
	// proof is what validators read to see that the author may act.
	proof []cardano.UTxO
}

// payer opens the arguments of every build.
type payer struct {
	kit.Payer
	Minutes int `json:"validMinutes,omitzero" min:"1" max:"59"`
}

// firstLook asks for some of the chain, without the wallet. Like the build's own view, it
// leaves out what the transaction that is being replaced did.
func (p payer) firstLook(addresses []cardano.Address, refs ...cardano.OutRef) view.Query {
	return view.Query{Addresses: addresses, Refs: refs, Replaces: p.Replaces}
}

// staker opens the arguments of a tool that acts for an agent.
type staker struct {
	payer
	Agent records.DID `json:"agentDid"`
}

func (t *tools) newModule(all deployments, c *contracts, p payer) (*module, error) {
	key, err := p.Key()
	m := &module{contracts: c, tools: t, all: all, payer: p, author: records.Author{Owner: records.Key(key)}}
	m.rules = m.generationOf(c)
	return m, err
}

// openFor reads the deployment whose registry has the agent, for a stake that rests on
// a proposal. about is as generation.readFor takes it; the stake's lock is read too, if it has one yet.
func (t *tools) openFor(ctx context.Context, in staker, k kind, about, lock cardano.OutRef) (*module, error) {
	all, err := t.deployments(ctx)
	if err != nil {
		return nil, err
	}
	candidates := all.open()
	if in.Agent.Policy.IsZero() {
		slices.Reverse(candidates) // only the first registry's form names a policy
	}
	var absent error
	for _, c := range candidates {
		m, err := t.newModule(all, c, in.payer)
		if err != nil {
			return nil, err
		}
		query := m.query(k)
		if ref := cmp.Or(lock, about); ref != (cardano.OutRef{}) {
			query.Refs = append(query.Refs, ref)
		}
		// In the first generation a new answer names its proposal's own output, and needs no other.
		if !m.isFirst() || lock != (cardano.OutRef{}) {
			query.Addresses = append(query.Addresses, m.proposals)
		}
		switch err := m.rules.readFor(ctx, in.Agent, about, query); {
		case err == nil:
			m.author.Agent = in.Agent.Name
			return m, m.checkParams()
		case fault.CodeOf(err) != fault.NotFound:
			return nil, err
		default:
			absent = cmp.Or(absent, err)
		}
	}
	if all[0].isReplaced {
		return nil, fault.New(fault.NotFound, "%s is not in the identity registry, and the first registry's module has been replaced and takes no new stakes. Move an agent of the first registry over with vector_build_identity_adopt, or make one with vector_build_identity_register. For a stake made before, %s", in.Agent, howToWithdraw)
	}
	return nil, absent
}

// query asks for the wallet, and for all that the validators of some kinds of stake need.
func (m *module) query(kinds ...kind) view.Query {
	query := m.payer.Query(m.paramsHolder, m.crossRefsHolder)
	query.Refs = append(query.Refs, m.tools.hints()...)
	for _, k := range kinds {
		query.Addresses = append(query.Addresses, m.spender(k).Address())
		for _, script := range []network.Contract{m.spender(k), m.minter(k)} {
			if script.Reference != (cardano.OutRef{}) {
				query.Refs = append(query.Refs, script.Reference)
			} else if !script.IsZero() {
				query.Addresses = append(query.Addresses, script.Address())
			}
		}
	}
	return query
}

// see makes a snapshot the build's view.
func (m *module) see(snapshot *view.Snapshot) (err error) {
	m.snapshot = snapshot
	m.params, err = m.tools.findParams(m.contracts, snapshot)
	return err
}

func (m *module) read(ctx context.Context, query view.Query) error {
	snapshot, err := m.tools.View(ctx, query)
	if err != nil {
		return err
	}
	return m.see(snapshot)
}

// checkParams guards everything but a withdrawal, which any parameters will serve.
func (m *module) checkParams() error {
	if !m.params.disputed {
		return nil
	}
	return fault.New(CodeUnavailable, "the module's parameters have moved, and the outputs at %s disagree. The builder's operator must name the true one in GOV_PARAMS_UTXO. Withdrawals still work.", m.paramsHolder)
}

// own finds the author's stake of a kind.
func (m *module) own(ref cardano.OutRef, k kind) (stake, error) {
	utxo, _ := m.snapshot.Get(ref)
	s, ok := m.all.stakeOf(utxo)
	switch {
	case !ok || s.kind != k:
		return s, fault.New(fault.NotFound, "%s is not an unspent %s on this network. A stake moves with each step, so this one may be done already: vector_self_improvement_browse with entity stakes lists the wallet's.", ref, k)
	case s.in != m.contracts:
		return s, m.elsewhere(s)
	case s.Owner != m.author.Owner:
		return s, fault.New(registry.CodeNotOwner, "the %s at %s belongs to another key than changeAddress's. Only its owner can use it.", k, ref)
	}
	return s, nil
}

// elsewhere refuses a stake in the deployment that the agent does not use.
func (m *module) elsewhere(s stake) error {
	if s.in.isReplaced {
		return fault.New(CodeModuleRule, "the %s at %s is in the previous module, which takes no new stakes. vector_self_improvement_browse lists the current one's proposals. For the owner, %s", s.kind, s.utxo.Ref, howToWithdraw)
	}
	return fault.New(CodeModuleRule, "the %s at %s is in the %s module, and this agent's registry serves the %s one.", s.kind, s.utxo.Ref, s.in.name, m.name)
}

// checkStake refuses a stake below the module's minimum.
func checkStake(given, least amount.Lovelace, what string) error {
	if given < least {
		return fault.New(CodeModuleRule, "stakeApex is %s, and the module's minimum for %s is %s.", given, what, least)
	}
	return nil
}

// defaultLifetime is within the hour that the second generation's validators allow.
const defaultLifetime = 30 * time.Minute

func (m *module) lifetime() time.Duration {
	switch {
	case m.payer.Minutes > 0:
		return time.Duration(m.payer.Minutes) * time.Minute
	case m.isFirst():
		return txbuild.Lifetime
	default:
		return defaultLifetime
	}
}

// opens is when a transaction becomes valid: just before the tip, but not before earliest.
func (m *module) opens(earliest time.Time) uint64 {
	timeline := m.snapshot.Timeline
	return max(timeline.Slot(m.snapshot.Now().Add(-kit.Backdating)), timeline.SlotFrom(earliest))
}

// until ends a transaction's validity after its lifetime, or at a deadline if it has one.
func (m *module) until(deadline time.Time) uint64 {
	timeline := m.snapshot.Timeline
	end := timeline.Slot(m.snapshot.Now().Add(m.lifetime()))
	if !deadline.IsZero() {
		end = min(end, timeline.Slot(deadline)+1)
	}
	return min(end, timeline.Horizon(m.snapshot.Slot)-1)
}

// timeOf is a slot as validators see it.
func (m *module) timeOf(slot uint64) records.Timestamp {
	return records.At(m.snapshot.Timeline.Time(slot))
}

// build balances an intent that runs the module's validators.
func (m *module) build(ctx context.Context, intent txbuild.Intent, summary string) (kit.Built, error) {
	intent, err := m.withScripts(ctx, intent)
	if err != nil {
		return kit.Built{}, err
	}
	built, err := m.tools.Build(ctx, m.snapshot, m.payer.Payer, intent, summary)
	built.AddRole(m.author.Owner.Hash, "stake's owner")
	return built, err
}

// withToken is the same coin and datum with one token, and nothing else.
func (m *module) withToken(output cardano.Output, token cardano.Asset) cardano.Output {
	output.Value, output.Script = cardano.NewValue(output.Value.Coin, cardano.Token{Asset: token, Quantity: 1}), nil
	return txbuild.AtLeastMinimum(m.snapshot.Params, output)
}
