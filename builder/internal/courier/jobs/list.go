package jobs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// Row is one of a wallet's jobs, hired or served.
type Row struct {
	Began time.Time `json:"began"`
	// Key is a hire's idempotency key. A served job has none.
	Key    string         `json:"key,omitzero"`
	Status string         `json:"status"`
	IsOpen bool           `json:"open"`
	Escrow cardano.OutRef `json:"escrow_ref,omitzero"`
	State  State          `json:"state,omitzero"`
	// Paid is what the supplier has got, and Fees are this wallet's.
	Paid   amount.Lovelace `json:"paid"`
	Fees   amount.Lovelace `json:"fees"`
	Reason string          `json:"reason,omitzero"`
}

// Settle works on a wallet's open jobs until none is left or the deadline has passed, and
// then lists all its jobs, oldest first. With a deadline that has passed, it only lists.
func Settle(ctx context.Context, b *Buyer, s *Supplier, deadline time.Time) (rows []Row, err error) {
	if time.Now().Before(deadline) {
		hires, err := b.hires.resume(ctx, b.client)
		if err != nil {
			return nil, err
		}
		jobs, err := s.jobs.resume(ctx, s.client)
		if err != nil {
			return nil, err
		}
		if err := cmp.Or(b.hires.awaitClosed(ctx, hires, deadline), s.jobs.awaitClosed(ctx, jobs, deadline)); err != nil {
			return nil, err
		}
	}
	prefix, err := b.keyOf(ctx, "")
	if err != nil {
		return nil, err
	}
	hires, err := b.hires.Prefixed(ctx, prefix)
	if err != nil {
		return nil, err
	}
	for _, h := range hires {
		r, e := b.report(prefix+h.Name, h), h.Escrow
		rows = append(rows, Row{h.Began, h.Name, string(r.Status), h.IsOpen(), e.Ref, e.State, e.paid(), e.Fees, r.Reason})
	}
	jobs, err := s.jobs.Prefixed(ctx, prefix)
	for _, j := range jobs {
		e := j.Escrow
		rows = append(rows, Row{j.Began, "", string(j.Stage), j.IsOpen(), j.Receipt.Escrow, e.State, e.paid(), e.Fees, untrusted.Clean(j.Failure.Message, shownReason)})
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return a.Began.Compare(b.Began) })
	return rows, err
}
