package koios

import "github.com/vectormcp/vector-mcp/pkg/cardano"

// AssetTxsQuery is the arguments of asset_txs, which go in the URL. Its rows are
// AddressTx, one for each output that held the asset.
type AssetTxsQuery struct {
	Policy cardano.Hash28 `json:"_asset_policy"`
	Name   cardano.Hex    `json:"_asset_name"`
	// History is "true" to include the outputs that are spent.
	History string `json:"_history"`
}

// PolicyQuery is the argument of policy_asset_info, which goes in the URL.
type PolicyQuery struct {
	Policy cardano.Hash28 `json:"_asset_policy"`
}

// PolicyAsset is a row of policy_asset_info. Burnt assets have one too.
type PolicyAsset struct {
	Name      cardano.Hex `json:"asset_name"`
	CreatedAt int64       `json:"creation_time"`
}
