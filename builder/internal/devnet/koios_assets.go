package devnet

import (
	"bytes"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/koios"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

func (d *Devnet) assetTxs(query koios.AssetTxsQuery) (rows []addressTx) {
	asset := cardano.Asset{Policy: query.Policy, Name: string(query.Name)}
	for _, t := range d.index.txs {
		for _, output := range t.outputs {
			if output.Value.Quantity(asset) > 0 && (query.History == "true" || d.index.byAsset[asset][output.Ref] != nil) {
				rows = append(rows, addressTx{t, d})
			}
		}
	}
	return rows
}

var policyAssetColumns = columns[koios.PolicyAsset]{
	"asset_name":    {compare: func(a, b koios.PolicyAsset) int { return bytes.Compare(a.Name, b.Name) }},
	"creation_time": numeric(func(a koios.PolicyAsset) int64 { return a.CreatedAt }),
}

// policyAssets dates each asset by its first output, since the faucet mints nothing.
func (d *Devnet) policyAssets(query koios.PolicyQuery) (rows []koios.PolicyAsset) {
	created := map[string]int64{}
	for _, t := range d.index.txs {
		for _, output := range t.outputs {
			for _, token := range output.Value.Under(query.Policy) {
				if earliest, seen := created[token.Asset.Name]; !seen || d.unixTime(t.block) < earliest {
					created[token.Asset.Name] = d.unixTime(t.block)
				}
			}
		}
	}
	for name, at := range created {
		rows = append(rows, koios.PolicyAsset{Name: cardano.Hex(name), CreatedAt: at})
	}
	return rows
}
