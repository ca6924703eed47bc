package view

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// AssetTxs lists the oldest transactions in blocks that had the asset in an output.
func (r *Reader) AssetTxs(ctx context.Context, asset cardano.Asset, limit int) ([]chain.TxSummary, error) {
	return r.index.AssetTxs(ctx, asset, limit)
}

// FirstMinted lists the oldest assets of a policy, burnt ones included.
func (r *Reader) FirstMinted(ctx context.Context, policy cardano.Hash28, limit int) ([]cardano.Asset, error) {
	return r.index.FirstMinted(ctx, policy, limit)
}

// BlocksAfter says how many blocks the index has after each transaction's. It leaves
// out those that it does not know.
func (r *Reader) BlocksAfter(ctx context.Context, hashes ...cardano.Hash32) (map[cardano.Hash32]uint64, error) {
	return r.index.Confirmations(ctx, hashes...)
}
