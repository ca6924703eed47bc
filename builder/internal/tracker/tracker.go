// Package tracker sends transactions and tells where each one stands.
package tracker

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Tracker is safe for concurrent use.
type Tracker struct {
	node      chain.Node
	index     chain.Index
	submitter chain.Submitter
	journal   journal.Store
	reader    *view.Reader
}

// New does no I/O.
func New(services chain.Services, store journal.Store, reader *view.Reader) *Tracker {
	return &Tracker{node: services.Node, index: services.Index, submitter: services.Submitter, journal: store, reader: reader}
}

// Record finds a transaction that was built or submitted here.
func (t *Tracker) Record(ctx context.Context, hash cardano.Hash32) (journal.Record, bool, error) {
	return t.journal.Get(ctx, hash)
}
