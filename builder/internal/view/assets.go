package view

import (
	"context"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// AssetTxs lists the oldest transactions in blocks that had the asset in an output.
func (r *Reader) AssetTxs(ctx context.Context, asset cardano.Asset, limit int) ([]cardano.Hash32, error) {
	return r.index.AssetTxs(ctx, asset, limit)
}

// FirstMinted lists the oldest assets of a policy, burnt ones included.
func (r *Reader) FirstMinted(ctx context.Context, policy cardano.Hash28, limit int) ([]cardano.Asset, error) {
	return r.index.FirstMinted(ctx, policy, limit)
}
