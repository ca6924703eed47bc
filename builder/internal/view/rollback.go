package view

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	// rememberedBlocks is how long a transaction stays in the overlay after it has left
	// the mempool. If a rollback brings its inputs back, it is pending again and no build
	// takes them.
	rememberedBlocks = 30
	// maxRemembered bounds that work for one query of a very busy wallet.
	maxRemembered = 200

	maxDepartures     = 65536
	housekeepingLimit = 5 * time.Second
)

// departures notes the height at which each transaction was first seen to be no longer
// waiting. After a restart the count begins again, which only remembers for longer.
type departures struct {
	mu      sync.Mutex
	busy    bool
	slot    uint64
	heights map[cardano.Hash32]uint64
}

// retire settles the transactions that have been gone for long enough. It asks for the
// height once a slot, and behind the caller's back, so that no build waits for it.
func (r *Reader) retire(ctx context.Context, slot uint64, effect journal.Effect) {
	d := &r.departures
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, record := range effect.Waiting {
		delete(d.heights, record.Hash)
	}
	if d.busy || len(effect.Gone) == 0 || slot == d.slot && len(effect.Gone) < 2*rememberedBlocks {
		return
	}
	d.busy, d.slot = true, slot
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), housekeepingLimit)
		defer cancel()
		if height, err := r.node.Height(ctx); err == nil {
			r.Settle(ctx, d.due(height, effect.Gone)...)
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		d.busy = false
	}()
}

func (d *departures) due(height uint64, gone []journal.Record) (due []journal.Record) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.heights == nil || len(d.heights) > maxDepartures {
		d.heights = map[cardano.Hash32]uint64{}
	}
	slices.SortFunc(gone, func(a, b journal.Record) int { return b.SubmittedAt.Compare(a.SubmittedAt) })
	for i, record := range gone {
		since, noted := d.heights[record.Hash]
		switch {
		case i >= maxRemembered || time.Since(record.SubmittedAt) > journal.MaxWait || noted && height >= since+rememberedBlocks:
			due = append(due, record)
			delete(d.heights, record.Hash)
		case !noted:
			d.heights[record.Hash] = height
		}
	}
	return due
}

// Settle takes transactions out of the overlay. It is housekeeping: a record that stays
// is judged again by the next view.
func (r *Reader) Settle(ctx context.Context, records ...journal.Record) {
	if len(records) == 0 {
		return
	}
	if err := r.journal.Settle(ctx, records); err != nil {
		slog.WarnContext(ctx, "could not settle pending transactions", "error", err)
	}
}
