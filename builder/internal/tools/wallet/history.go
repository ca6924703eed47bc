package wallet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type historyQuery struct {
	Address cardano.Address `json:"address"`
	Limit   int             `json:"limit" default:"20" min:"1" max:"50"`
	Offset  int             `json:"offset,omitzero" min:"0"`
}

type historyRow struct {
	TxHash cardano.Hash32   `json:"txHash"`
	Block  uint64           `json:"block"`
	Time   tool.Time        `json:"time"`
	Fee    *amount.Lovelace `json:"fee,omitzero"`
	Net    *coinSum         `json:"netLovelace,omitzero" doc:"The wallet's gain, or loss if negative"`
}

type history struct {
	Address      cardano.Address `json:"address"`
	Transactions []historyRow    `json:"transactions"`
	tool.Page
	Uncounted bool `json:"totalIsLowerBound,omitzero"`
}

func (t tools) history(ctx context.Context, in historyQuery) (history, error) {
	wallet := in.Address.Wallet()
	listed, err := t.AddressTxs(ctx, chain.HistoryQuery{Addresses: wallet, Offset: in.Offset, Limit: in.Limit})
	if err != nil {
		return history{}, err
	}
	infos, err := t.detailsOf(ctx, listed.Txs)
	if err != nil {
		return history{}, err
	}
	out := history{Address: in.Address, Page: tool.PageOf(listed.Total, in.Offset, len(listed.Txs))}
	if out.Uncounted = listed.AtLeast; out.Uncounted && len(listed.Txs) > 0 {
		out.NextOffset = listed.Total
	}
	// The index lists a block's transactions in no useful order.
	slices.SortStableFunc(listed.Txs, func(a, b chain.TxSummary) int {
		return cmp.Or(cmp.Compare(b.Height, a.Height), cmp.Compare(infos[b.Hash].BlockIndex, infos[a.Hash].BlockIndex))
	})
	for _, summary := range listed.Txs {
		row := historyRow{TxHash: summary.Hash, Block: summary.Height, Time: tool.Time(summary.Time)}
		if info, ok := infos[summary.Hash]; ok {
			row.Fee, row.Net = &info.Fee, netCoin(info, wallet)
		}
		out.Transactions = append(out.Transactions, row)
	}
	return out, nil
}

// detailsOf may lack a transaction, which the index can list a moment before it has them.
func (t tools) detailsOf(ctx context.Context, listed []chain.TxSummary) (map[cardano.Hash32]chain.TxInfo, error) {
	hashes := make([]cardano.Hash32, len(listed))
	for i, summary := range listed {
		hashes[i] = summary.Hash
	}
	infos, err := t.TxInfo(ctx, chain.Coins, hashes...)
	byHash := make(map[cardano.Hash32]chain.TxInfo, len(infos))
	for _, info := range infos {
		byHash[info.Hash] = info
	}
	return byHash, err
}

func netCoin(info chain.TxInfo, wallet []cardano.Address) *coinSum {
	own := func(utxos []cardano.UTxO) coinSum {
		return sumCoin(slices.DeleteFunc(slices.Clone(utxos), func(utxo cardano.UTxO) bool { return !slices.Contains(wallet, utxo.Address) }))
	}
	net := own(info.Outputs)
	net.sum.Sub(net.sum, own(info.Inputs).sum)
	return &net
}

func (h history) Text() string {
	if len(h.Transactions) == 0 {
		return fmt.Sprintf("No transactions found for %s.\n%s", h.Address, h.Footer())
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# Transactions of %s\n\nTotal: %d\n\n", h.Address, h.Total)
	for i, row := range h.Transactions {
		fmt.Fprintf(&text, "%d. %s\n   Block: %d | Time: %s", h.Offset+i+1, row.TxHash, row.Block, row.Time)
		if row.Fee != nil {
			fmt.Fprintf(&text, " | Fee: %s | Net: %s", row.Fee, row.Net)
		}
		text.WriteString("\n")
	}
	if h.Uncounted {
		return text.String() + fmt.Sprintf("\nThe index does not count, so the total may be higher. For more, pass offset %d.\n", h.NextOffset)
	}
	return text.String() + h.Footer()
}
