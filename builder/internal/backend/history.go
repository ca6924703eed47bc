package backend

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// History returns a page of transactions with the details of each. The index may
// list one a moment before it has its details.
func (b *Backend) History(ctx context.Context, query chain.HistoryQuery) (chain.History, map[cardano.Hash32]chain.TxInfo, error) {
	listed, err := b.Chain.AddressTxs(ctx, query)
	if err != nil {
		return listed, nil, err
	}
	hashes := make([]cardano.Hash32, len(listed.Txs))
	for i, summary := range listed.Txs {
		hashes[i] = summary.Hash
	}
	infos, err := b.Chain.TxInfo(ctx, hashes...)
	byHash := make(map[cardano.Hash32]chain.TxInfo, len(infos))
	for _, info := range infos {
		byHash[info.Hash] = info
	}
	return listed, byHash, err
}
