package view

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// settleSlots is how far into an epoch the tip must be for parameters fetched beside
// it to be surely that epoch's, and so worth keeping.
const settleSlots = 30

// epochRules holds what can change only at an epoch boundary.
type epochRules struct {
	params   *ledger.Params
	timeline ledger.Timeline
	epoch    uint64
	switches uint64 // of nodes, when these were asked for: a stale one may have answered
}

// Env returns the chain at the tip of a fresh node.
func (r *Reader) Env(ctx context.Context) (ledger.Env, error) { return r.envBeside(ctx) }

// envBeside is Env with other reads of the node, all in one round trip. Asking for the
// tip is what shows a node to be stale, and the reads may then have gone to it: so if
// the choice of nodes has changed meanwhile, all is read once more.
func (r *Reader) envBeside(ctx context.Context, reads ...func(context.Context) error) (env ledger.Env, err error) {
	for range 2 {
		switches := r.node.Switches()
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() (err error) { env, err = r.currentEnv(ctx); return err })
		for _, read := range reads {
			group.Go(func() error { return read(ctx) })
		}
		if err = group.Wait(); r.node.Switches() == switches {
			break
		}
	}
	return env, err
}

// currentEnv asks for the tip each time, and for the parameters and eras again once it
// is in another epoch.
func (r *Reader) currentEnv(ctx context.Context) (ledger.Env, error) {
	if rules := r.epoch.Load(); rules != nil && rules.switches == r.node.Switches() {
		tip, err := r.node.FreshTip(ctx)
		if err != nil {
			return ledger.Env{}, err
		}
		if rules.timeline.Epoch(tip.Slot) == rules.epoch {
			return ledger.Env{Params: rules.params, Timeline: rules.timeline, Slot: tip.Slot}, nil
		}
	}
	return r.fetchEnv(ctx)
}

func (r *Reader) fetchEnv(ctx context.Context) (env ledger.Env, err error) {
	var (
		found network.Network
		eras  []ledger.Era
		tip   chain.Point
	)
	switches := r.node.Switches()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { found, err = r.Identify(ctx); return err })
	group.Go(func() (err error) { eras, err = r.node.Eras(ctx); return err })
	group.Go(func() (err error) { env.Params, err = r.node.Params(ctx); return err })
	group.Go(func() (err error) { tip, err = r.node.FreshTip(ctx); return err })
	if err := group.Wait(); err != nil {
		return env, err
	}
	env.Slot = tip.Slot
	if env.Timeline, err = ledger.NewTimeline(found.SystemStart, eras); err != nil {
		return env, err
	}
	r.epoch.Store(&epochRules{params: env.Params, timeline: env.Timeline, switches: switches, epoch: env.Timeline.Epoch(tip.Slot - min(tip.Slot, settleSlots))})
	return env, nil
}
