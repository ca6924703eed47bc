package chain

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/koios"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// AssetTxs lists the oldest transactions that had the asset in an output, up to limit.
// Within a block, they are in the order of their hashes.
func (c *Client) AssetTxs(ctx context.Context, asset cardano.Asset, limit int) ([]TxSummary, error) {
	l := lookup{name: "asset_txs", query: fmt.Sprintf("_asset_policy=%s&_asset_name=%s&_history=true&order=block_height.asc,tx_hash.asc", asset.Policy, asset.NameHex())}
	found, err := list[koios.AddressTx](ctx, c, l, 0, limit)
	summaries := make([]TxSummary, len(found.rows))
	for i, row := range found.rows {
		summaries[i] = TxSummary{row.Hash, row.Height, time.Unix(row.Time, 0).UTC()}
	}
	return slices.Compact(summaries), err
}

// FirstMinted lists the oldest assets of a policy, burnt ones included, up to limit.
func (c *Client) FirstMinted(ctx context.Context, policy cardano.Hash28, limit int) ([]cardano.Asset, error) {
	l := lookup{name: "policy_asset_info", query: fmt.Sprintf("_asset_policy=%s&order=creation_time.asc,asset_name.asc", policy)}
	found, err := list[koios.PolicyAsset](ctx, c, l, 0, limit)
	assets := make([]cardano.Asset, len(found.rows))
	for i, row := range found.rows {
		assets[i] = cardano.Asset{Policy: policy, Name: string(row.Name)}
	}
	return assets, err
}
