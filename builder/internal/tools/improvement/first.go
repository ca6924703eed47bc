package improvement

import (
	"cmp"
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/registry"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// firstGeneration is the module on the first registry.
type firstGeneration struct {
	*module
	agent registry.Agent
}

func (g *firstGeneration) readFor(ctx context.Context, agent records.DID, _ cardano.OutRef, query view.Query) error {
	did, err := agent.In(g.firstRegistry)
	if err != nil {
		return fault.Invalid("agentDid", "%v.", err)
	}
	snapshot, found, err := registry.Find(ctx, g.tools.Kit, g.tools.identities, did, query)
	if err != nil {
		return err
	}
	g.agent = found
	return g.see(snapshot)
}

// authorise checks what the validators do not: that the wallet owns the agent.
func (g *firstGeneration) authorise(records.Timestamp) ([]cardano.UTxO, error) {
	if err := g.agent.CheckOwner(g.payer.Payer); err != nil {
		return nil, err
	}
	if g.author.Owner != g.agent.Owner {
		return nil, fault.New(registry.CodeNotOwner, "the stake would belong to another key than changeAddress's, and an agent of the first registry has only that one.")
	}
	return []cardano.UTxO{g.agent.UTxO}, nil
}

func (g *firstGeneration) readToAmend(ctx context.Context, _ stake, query view.Query) ([]cardano.UTxO, error) {
	return nil, g.read(ctx, query)
}

func (g *firstGeneration) target(proposal stake) (cardano.OutRef, error) {
	return proposal.utxo.Ref, nil
}

func (g *firstGeneration) checkIndependent(stake) ([]cardano.UTxO, error) { return nil, nil }

func (g *firstGeneration) dated(lock stake, _ records.Timestamp) stake { return lock }

// activities may be several, since other builders mint one for each proposal. Anyone can
// mint one in any agent's name, so those under another key do not count.
func (g *firstGeneration) activities(author records.Author) []activity {
	var found []activity
	for _, utxo := range g.holders(g.activityToken(author.Agent)) {
		if datum, err := records.Decode[records.Activity](utxo.Datum); err == nil && datum.Author == author {
			found = append(found, activity{Activity: datum, utxo: utxo})
		}
	}
	slices.SortStableFunc(found, func(a, b activity) int { return cmp.Compare(b.LastProposal, a.LastProposal) })
	return found
}

func (g *firstGeneration) count(intent *txbuild.Intent, a activity) error {
	g.putBack(intent, a.utxo, g.activityToken(a.Agent), records.Encode(a.Activity))
	return nil
}

// exit needs neither the index nor the registry, so a stake outlives its agent.
func (g *firstGeneration) exit(ctx context.Context, seen stake) (exit, error) {
	s, err := g.readToExit(ctx, seen, seen.kind)
	switch {
	case err != nil:
		return exit{}, err
	case s.kind == kindEndorsement:
		return g.refund(s, records.Retract.Redeemer()), nil
	case s.kind == kindCritique:
		return g.retraction(s), nil
	case s.isLock():
		return g.recovery(s), nil
	}
	if counted, ok := g.activityCounting(s); ok {
		return g.closing(s, counted)
	}
	return g.recovery(s), nil
}

// retraction retracts a critique while the version that it answers is active, and burns
// it after that.
func (g *firstGeneration) retraction(s stake) exit {
	answered, _ := g.snapshot.Get(s.target)
	if p, ok := g.stakeOf(answered); !ok || !p.isActiveProposal() || s.critique.Incorporated {
		way := g.refund(s, records.BurnCritique.Redeemer())
		if s.critique.Incorporated {
			way.summary += " The critique was incorporated, and gives up its share of any reward."
		}
		return way
	}
	way := g.refund(s, records.Retract.Redeemer())
	way.References = []cardano.UTxO{answered}
	return way
}

// recovery frees what the validator will not close: a lock, which has no token to burn,
// or a proposal whose activity is gone. An amendment may send its output anywhere.
func (g *firstGeneration) recovery(s stake) exit {
	intent := g.amendment(s, cardano.Sum32(s.proposal.Document[:]), withdrawnURI)
	intent.Outputs[0].Address = g.payer.ChangeAddress
	intent.Outputs[0] = txbuild.AtLeastMinimum(g.snapshot.Params, intent.Outputs[0])
	intent.Mints = s.burn(proposalRedeemer(records.Withdraw))
	return g.newExit(s, intent)
}
