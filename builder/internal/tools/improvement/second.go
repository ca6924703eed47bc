package improvement

import (
	"context"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// secondGeneration is the module on the identity registry.
type secondGeneration struct {
	*module
	identities *identity.Records
	agent      *identity.Agent
	// seed names the proposal that the agent answers, unless seedErr says why it is unknown.
	seed    cardano.OutRef
	seedErr error
}

// readFor looks at the proposal first, since an answer needs its proposer's record too.
func (g *secondGeneration) readFor(ctx context.Context, agent records.DID, about cardano.OutRef, query view.Query) error {
	if _, err := agent.In(g.all[0].firstRegistry); err != nil {
		return fault.Invalid("agentDid", "%v.", err)
	}
	if about == (cardano.OutRef{}) {
		return g.readAgents(ctx, identity.Wanted{Agents: []cardano.Hash32{agent.Name}}, query)
	}
	firstLook, err := g.tools.View(ctx, g.payer.firstLook([]cardano.Address{g.proposals}, about))
	if err != nil {
		return err
	}
	if utxo, unspent := firstLook.Get(about); unspent {
		if answer, ok := g.stakeOf(utxo); ok && answer.kind != kindProposal {
			about = answer.target
		}
	}
	wanted := identity.Wanted{Agents: []cardano.Hash32{agent.Name}, WithoutIndex: true}
	if proposal, ok := g.proposalAt(firstLook, about); ok {
		wanted.Agents = append(wanted.Agents, proposal.Agent)
		var searching sync.WaitGroup
		defer searching.Wait()
		searching.Go(func() { g.seed, g.seedErr = g.tools.seeds.find(ctx, proposal, firstLook, about) })
	}
	return g.readAgents(ctx, wanted, query)
}

// proposalAt finds the proposal that is at ref, or whose seed that is.
func (g *secondGeneration) proposalAt(firstLook *view.Snapshot, ref cardano.OutRef) (stake, bool) {
	token := g.proposalToken(ref)
	for _, utxo := range firstLook.At(g.proposals) {
		if utxo.Ref == ref || utxo.Value.Quantity(token) > 0 {
			proposal, ok := g.stakeOf(utxo)
			return proposal, ok && proposal.hasToken()
		}
	}
	return stake{}, false
}

// readAgents takes the build's view. The first of the agents is the one that acts.
func (g *secondGeneration) readAgents(ctx context.Context, wanted identity.Wanted, query view.Query) (err error) {
	if g.identities, err = g.tools.identities.Read(ctx, wanted, query); err != nil {
		return err
	}
	if g.agent, err = g.identities.Agent(wanted.Agents[0]); err != nil {
		return err
	}
	return g.see(g.identities.Snapshot)
}

func (g *secondGeneration) authorise(until records.Timestamp) ([]cardano.UTxO, error) {
	if err := g.agent.CheckActs(g.author.Owner.Hash, records.ForTransaction); err != nil {
		return nil, err
	}
	return g.agent.References(), g.agent.CheckActive(records.Span{Lo: g.timeOf(g.opens(time.Time{})), Hi: until})
}

// readToAmend follows a first look at the stake, so it spares the index's round trip.
func (g *secondGeneration) readToAmend(ctx context.Context, proposal stake, query view.Query) ([]cardano.UTxO, error) {
	if err := g.readAgents(ctx, identity.Wanted{Agents: []cardano.Hash32{proposal.Agent}, WithoutIndex: true}, query); err != nil {
		return nil, err
	}
	if _, err := g.own(proposal.utxo.Ref, kindProposal); err != nil {
		return nil, err
	}
	return g.authorise(g.timeOf(g.until(time.Time{})))
}

func (g *secondGeneration) target(proposal stake) (cardano.OutRef, error) {
	if g.seedErr == nil && !proposal.hasSeed(g.seed) {
		return g.seed, fault.New(CodeModuleRule, "the proposal at %s appeared while this was being built. Try again.", proposal.utxo.Ref)
	}
	return g.seed, g.seedErr
}

func (g *secondGeneration) checkIndependent(proposal stake) ([]cardano.UTxO, error) {
	proposer, err := g.identities.Agent(proposal.Agent)
	if err != nil {
		return nil, err
	}
	mine, theirs := parentOf(g.agent), parentOf(proposer)
	var tie string
	switch {
	case g.agent.Controller == proposer.Controller:
		tie = "they have the same controller"
	case g.author.Owner == proposal.Owner:
		tie = "both stakes would belong to the same key"
	case mine == proposer.ID || theirs == g.agent.ID:
		tie = "one is a subagent of the other"
	case !mine.IsZero() && mine == theirs:
		tie = "they are subagents of the same parent"
	default:
		return []cardano.UTxO{proposer.UTxO}, nil
	}
	return nil, fault.New(CodeModuleRule, "the module counts %s and the proposer, %s, as one party: %s. It can answer only with a critique of critiqueType Amendment.", g.agent.DID(), proposer.DID(), tie)
}

func parentOf(agent *identity.Agent) cardano.Hash32 {
	if agent.Parent == nil {
		return cardano.Hash32{}
	}
	return agent.Parent.ID
}

// dated follows the validators, which want a record dated when its second step opens.
func (g *secondGeneration) dated(lock stake, opens records.Timestamp) stake {
	switch lock.kind {
	case kindProposal:
		datum := *lock.proposal
		datum.SubmittedAt = opens
		lock.utxo.Datum = records.Encode(datum)
	case kindCritique:
		datum := *lock.critique
		datum.SubmittedAt = opens
		lock.utxo.Datum = records.Encode(datum)
	case kindEndorsement:
		lock.utxo.Datum = records.Encode(records.Endorsement{Author: lock.Author, Proposal: lock.target, Stake: lock.claimed, CreatedAt: opens})
	}
	lock, _ = g.stakeOf(lock.utxo)
	return lock
}

// activities has the agent's one entry in the list, whichever of its keys made it.
func (g *secondGeneration) activities(author records.Author) []activity {
	for _, utxo := range g.holders(g.activityToken(author.Agent)) {
		if entry, err := records.Decode[records.ActivityEntry](utxo.Datum); err == nil {
			author.Owner = entry.Owner
			return []activity{{records.Activity{Author: author, Active: entry.Active, LastProposal: entry.LastProposal}, entry.Next, utxo}}
		}
	}
	return nil
}

// count links a new entry into the list, which moves the entry before it too.
func (g *secondGeneration) count(intent *txbuild.Intent, a activity) error {
	entry := records.ActivityEntry{Agent: string(a.Agent[:]), Owner: a.Owner, Active: a.Active, LastProposal: a.LastProposal, Next: a.next}
	if a.exists() {
		g.putBack(intent, a.utxo, g.activityToken(a.Agent), records.Encode(entry))
		return nil
	}
	for _, utxo := range g.snapshot.At(g.proposals) {
		token := g.listTokenOf(utxo)
		if token.Name == "" {
			continue
		}
		if before, err := records.Decode[records.ActivityEntry](utxo.Datum); err == nil && before.Precedes(a.Agent) {
			entry.Next, before.Next = before.Next, entry.Agent
			g.putBack(intent, cardano.UTxO{}, g.activityToken(a.Agent), records.Encode(entry))
			g.putBack(intent, utxo, token, records.Encode(before))
			return nil
		}
	}
	return fault.New(CodeUnavailable, "the module's list of proposers at %s has no place for this agent, so no proposal can be submitted. If the builder's operator has set GOV_ variables, they must be this network's.", g.proposals)
}
