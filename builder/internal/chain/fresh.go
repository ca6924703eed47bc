package chain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/ogmios"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

const (
	// maxNodeLag is how many slots a node may trail another, which then takes its place.
	maxNodeLag = 60
	// maxLag is how many slots it may trail Koios or the clock. There may be no other
	// node then, so it is far more than a quiet chain goes without a block.
	maxLag = 600

	// comparisonTime is both how long the URLs get to give their tips, and how long those are used.
	comparisonTime = time.Second
)

// newestSlots holds what a node's tip is measured against. Zero is not known.
type newestSlots struct{ node, index, clock uint64 }

// staleness says why a node at the slot is not fit for use, or is empty.
func (n newestSlots) staleness(slot uint64) string {
	behind := func(newer uint64) time.Duration { return time.Duration(newer-slot) * time.Second }
	switch {
	case n.node > slot+maxNodeLag:
		return fmt.Sprintf("is %s behind another node", behind(n.node))
	case n.index > slot+maxLag:
		return fmt.Sprintf("is %s behind Koios", behind(n.index))
	case n.clock > slot+maxLag:
		return fmt.Sprintf("is %s behind the builder's clock", behind(n.clock))
	default:
		return ""
	}
}

// FreshTip is Tip from a node that trails neither the other nodes, nor Koios, nor on a
// public network the clock. A node that does is passed over by every later read, until
// it has caught up. With no fresh node the fault is Stale.
//
// A public node that is level with the clock needs no other witness. Otherwise the
// other URLs are asked for their tips, beside this request where that is known in advance.
func (c *Client) FreshTip(ctx context.Context) (tip Point, err error) {
	if _, err := c.StartTime(ctx); err != nil {
		return tip, err
	}
	var (
		newest   newestSlots
		clockErr error
		beside   sync.WaitGroup
	)
	compared := !c.isPublic() || slices.ContainsFunc(c.ogmios.endpoints, (*endpoint).isStale)
	beside.Go(func() {
		if compared {
			newest, clockErr = c.compareTips(ctx)
		} else {
			newest.clock, clockErr = c.clockSlot(ctx)
		}
	})
	err = c.call(ctx, c.ogmios, ogmios.QueryTip, func(attemptCtx context.Context, e *endpoint) (err error) {
		if tip, err = rpc[Point](attemptCtx, c, e, ogmios.QueryTip, nil); err != nil {
			return err
		}
		if beside.Wait(); !compared && max(tip.Slot, newest.clock)-min(tip.Slot, newest.clock) > maxNodeLag {
			newest, clockErr = c.compareTips(ctx)
		}
		if clockErr == nil {
			if why := c.judge(e, tip.Slot, newest); why != "" {
				return &problem{code: Stale, what: why}
			}
		}
		return nil
	})
	beside.Wait()
	return tip, cmp.Or(err, clockErr)
}

// Switches counts the times that a node was passed over or taken back. Reads made
// while it changed may have come from a stale node.
func (c *Client) Switches() uint64 { return c.switches.Load() }

func (e *endpoint) isStale() bool { return e.staleness.Load() != nil }

// judge notes whether the node is stale, and returns why.
func (c *Client) judge(e *endpoint, slot uint64, newest newestSlots) string {
	why := newest.staleness(slot)
	var noted *string
	if why != "" {
		noted = &why
	}
	if wasStale := e.staleness.Swap(noted) != nil; wasStale != (noted != nil) {
		c.switches.Add(1)
	}
	return why
}

// isPublic is false for a devnet, whose clock can be moved, and for a chain that we do not know.
func (c *Client) isPublic() bool {
	start := c.start.Load()
	return start != nil && (start.Equal(network.Mainnet.SystemStart) || start.Equal(network.Testnet.SystemStart))
}

// clockSlot is the present slot of a public network, and otherwise zero.
func (c *Client) clockSlot(ctx context.Context) (uint64, error) {
	if !c.isPublic() {
		return 0, nil
	}
	if c.timeline.Load() == nil {
		eras, err := c.Eras(ctx)
		if err != nil {
			return 0, err
		}
		timeline, err := ledger.NewTimeline(*c.start.Load(), eras)
		if err != nil {
			return 0, err
		}
		c.timeline.Store(&timeline)
	}
	return c.timeline.Load().Slot(time.Now()), nil
}

// comparison is one round of asking every URL for its tip.
type comparison struct {
	began  time.Time
	done   chan struct{}
	newest newestSlots
}

// compareTips judges every node that answers. Calls close in time share one round.
func (c *Client) compareTips(ctx context.Context) (newestSlots, error) {
	clock, err := c.clockSlot(ctx)
	isLoneDevnet := clock == 0 && len(c.config.Ogmios) == 1 && slices.Equal(c.config.Ogmios, c.config.Koios)
	if err != nil || isLoneDevnet {
		return newestSlots{}, err
	}
	latest, next := c.comparison.Load(), &comparison{began: time.Now(), done: make(chan struct{})}
	if (latest == nil || time.Since(latest.began) > comparisonTime) && c.comparison.CompareAndSwap(latest, next) {
		next.newest = c.askForTips(context.WithoutCancel(ctx), clock)
		close(next.done)
	}
	latest = c.comparison.Load()
	<-latest.done
	return latest.newest, nil
}

func (c *Client) askForTips(ctx context.Context, clock uint64) newestSlots {
	var (
		asking sync.WaitGroup
		mu     sync.Mutex
		slots  = map[*endpoint]uint64{}
		newest = newestSlots{clock: clock}
	)
	ask := func(u *upstream, highest *uint64, slotOf func(context.Context, *endpoint) (uint64, error)) {
		for _, e := range slices.DeleteFunc(slices.Clone(u.endpoints), (*endpoint).isCooling) {
			asking.Go(func() {
				// A URL that does not answer is no witness, and attempt has noted its failure.
				_ = c.attempt(ctx, u, e, "tip", comparisonTime, func(ctx context.Context, e *endpoint) error {
					slot, err := slotOf(ctx, e)
					if err == nil {
						mu.Lock()
						defer mu.Unlock()
						slots[e], *highest = slot, max(*highest, slot)
					}
					return err
				})
			})
		}
	}
	ask(c.ogmios, &newest.node, func(ctx context.Context, e *endpoint) (uint64, error) {
		tip, err := rpc[Point](ctx, c, e, ogmios.QueryTip, nil)
		return tip.Slot, err
	})
	ask(c.koios, &newest.index, func(ctx context.Context, e *endpoint) (uint64, error) {
		tip, err := c.indexTipOf(ctx, e)
		return tip.Slot, err
	})
	asking.Wait()
	for _, e := range c.ogmios.endpoints {
		if slot, answered := slots[e]; answered {
			c.judge(e, slot, newest)
		}
	}
	return newest
}
