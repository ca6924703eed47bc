// Package tracker sends transactions and tells where each one stands. Two polling
// loops, which all awaits share, gather evidence from the node and from the index.
// Decide, which is pure, gives every verdict.
package tracker

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const (
	// SideQuery bounds a question that the call can do without.
	SideQuery = 3 * time.Second
	// firstAnswer is how long an await goes on without any source answering.
	firstAnswer = 9 * time.Second
	// indexGrace is how long a verdict from the node waits for the index to give the depth.
	indexGrace = 150 * time.Millisecond

	// A public network's newest blocks can be undone; a devnet's only on request.
	publicDepth, devnetDepth = 3, 1

	rememberedTransactions = 16384
)

// Tracker is safe for concurrent use.
type Tracker struct {
	node      chain.Node
	index     chain.Index
	submitter chain.Submitter
	journal   journal.Store
	reader    *view.Reader

	// sightings has a block whose ledger held each transaction, and expiries the height
	// at which the index had passed its last valid slot. Depths are counted from them,
	// so they outlast an await.
	sightings *lru.Cache[cardano.Hash32, sighting]
	expiries  *lru.Cache[cardano.Hash32, uint64]
	// askedAbout has the foreign transactions whose rival a refused build has named.
	askedAbout *lru.Cache[cardano.Hash32, struct{}]

	mu      sync.Mutex
	polling *polling // nil while nothing is awaited
}

// New does no I/O.
func New(services chain.Services, store journal.Store, reader *view.Reader) *Tracker {
	t := &Tracker{node: services.Node, index: services.Index, submitter: services.Submitter, journal: store, reader: reader}
	// These fail only for a size below one.
	t.sightings, _ = lru.New[cardano.Hash32, sighting](rememberedTransactions)
	t.expiries, _ = lru.New[cardano.Hash32, uint64](rememberedTransactions)
	t.askedAbout, _ = lru.New[cardano.Hash32, struct{}](rememberedTransactions)
	return t
}

// Record finds a transaction that was built or submitted here.
func (t *Tracker) Record(ctx context.Context, hash cardano.Hash32) (journal.Record, bool, error) {
	return t.journal.Get(ctx, hash)
}

// DefaultDepth is how deep a block must be on this chain, for a caller who does not say.
func (t *Tracker) DefaultDepth(ctx context.Context) uint64 {
	ctx, cancel := context.WithTimeout(ctx, SideQuery)
	defer cancel()
	if t.reader.IsDevnet(ctx) {
		return devnetDepth
	}
	return publicDepth
}

// Await returns once the verdict is final, or when wait is over and each source has been
// asked. A wait of zero is thus one look, and a depth of zero is DefaultDepth.
func (t *Tracker) Await(ctx context.Context, hash cardano.Hash32, depth uint64, wait time.Duration) (Verdict, error) {
	start := time.Now()
	if depth == 0 {
		depth = t.DefaultDepth(ctx)
	}
	w := t.newWatch(ctx, hash, depth)
	defer t.follow(w)()
	for {
		evidence, heardNode, heardIndex := w.read()
		verdict, err := Decide(evidence, depth)
		limit := wait
		switch {
		case verdict.Status.IsFinal() && heardIndex:
			limit = 0
		case verdict.Status.IsFinal():
			limit = indexGrace
		case err != nil && heardNode && heardIndex:
			limit = min(wait, firstAnswer)
		case err != nil:
			limit = firstAnswer
		case !heardNode || !heardIndex:
			limit = max(wait, SideQuery)
		}
		left := limit - time.Since(start)
		if left <= 0 {
			return t.withLatestRecord(ctx, hash, verdict), err
		}
		select {
		case <-w.changed:
		case <-time.After(left):
		case <-ctx.Done():
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return verdict, err
			}
			return Verdict{}, ctx.Err()
		}
	}
}

// withLatestRecord notices a submission that was made during the wait.
func (t *Tracker) withLatestRecord(ctx context.Context, hash cardano.Hash32, verdict Verdict) Verdict {
	if verdict.Status == Unsubmitted || verdict.Status == Unknown {
		if record, _, err := t.journal.Get(ctx, hash); record.IsSubmitted() {
			verdict.Status = Pending
		} else {
			verdict.Unheard = cmp.Or(verdict.Unheard, err)
		}
	}
	return verdict
}

func silent(service chain.Service) error {
	return fault.New(chain.Unavailable, "%s did not answer in time. Try again shortly.", service.Title())
}
