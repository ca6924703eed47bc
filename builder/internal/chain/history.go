package chain

import (
	"context"
	"encoding/json/jsontext"
	"math"
	"strconv"
	"time"

	"github.com/blinklabs-io/plutigo/data"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/koios"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// HistoryQuery selects the transactions that paid to or spent from a few addresses.
type HistoryQuery struct {
	Addresses   []cardano.Address
	OldestFirst bool
	// From and Before bound the blocks' times, unless they are zero.
	From, Before time.Time
	// FromHeight is the lowest block to look in. It saves the index work, as the times do not.
	FromHeight uint64
	Offset     int
	Limit      int // 0 for all
}

// History is one page. Within a block, transactions are in the order of their hashes.
type History struct {
	Txs   []TxSummary
	Total int
	// AtLeast marks a Total that is only a lower bound, from a server that does not count.
	AtLeast bool
}

// TxSummary places a transaction on the chain.
type TxSummary struct {
	Hash   cardano.Hash32
	Height uint64
	Time   time.Time
}

// AddressTxs returns a page of history.
func (c *Client) AddressTxs(ctx context.Context, q HistoryQuery) (History, error) {
	if len(q.Addresses) == 0 {
		return History{}, nil
	}
	query := "order=block_height.desc,tx_hash.asc"
	if q.OldestFirst {
		query = "order=block_height.asc,tx_hash.asc"
	}
	if !q.From.IsZero() {
		query += "&block_time=gte." + blockTime(q.From)
	}
	if !q.Before.IsZero() {
		query += "&block_time=lt." + blockTime(q.Before)
	}
	body := koios.AddressTxsQuery{Addresses: texts(q.Addresses), FromHeight: q.FromHeight}
	found, err := list[koios.AddressTx](ctx, c, lookup{name: "address_txs", body: body, query: query, counted: true}, q.Offset, q.Limit)
	if err != nil {
		return History{}, err
	}
	history := History{Total: found.total}
	for _, row := range found.rows {
		history.Txs = append(history.Txs, TxSummary{row.Hash, row.Height, time.Unix(row.Time, 0).UTC()})
	}
	if found.total < 0 {
		history.Total, history.AtLeast = 0, q.Offset > 0
		if n := len(found.rows); n > 0 {
			history.Total, history.AtLeast = q.Offset+n, n == q.Limit
		}
	}
	return history, nil
}

// blockTime rounds a bound up to the whole seconds of Koios's column, which has 32 bits.
func blockTime(bound time.Time) string {
	return strconv.FormatInt(min(max(bound.Add(time.Second-1).Unix(), 0), math.MaxInt32), 10)
}

// TxInfo is a transaction in a block.
type TxInfo struct {
	TxSummary
	BlockIndex int
	Fee        amount.Lovelace
	// Inputs and Outputs are sorted. An address that cannot be read is zero.
	Inputs, Outputs []cardano.UTxO
	// Metadata is an object keyed by label, or nil. It is a stranger's text, and its
	// numbers can be of any size.
	Metadata  jsontext.Value
	Redeemers []Redeemer
	// ScriptsFailed marks a transaction that only forfeited its collateral, at any Detail.
	// Its inputs are then that collateral, its output is the return, and it has no metadata.
	ScriptsFailed bool
}

// Redeemer is one run of a script.
type Redeemer struct {
	Purpose string // spend, mint, cert, reward, vote or propose
	Script  cardano.Hash28
	Spends  cardano.OutRef // zero unless the purpose is spend
	// Data is CBOR made from Koios's JSON, so its bytes may differ from those that
	// were signed. It is nil if that JSON cannot be read.
	Data []byte
}

// Detail is how much to ask for. Koios works for each part, and bytecode is large.
type Detail uint8

const (
	// Coins gives the inputs' and outputs' addresses and coin.
	Coins Detail = iota
	// Transfers is Coins with the tokens and the metadata.
	Transfers
	// Outline is Coins with the metadata and the redeemers.
	Outline
	// Whole is all of that, with datums and reference scripts.
	Whole
)

// TxInfo returns those of the transactions that the index knows, in the order given.
// Beside an error it returns the ones that it had read, which are worth keeping.
func (c *Client) TxInfo(ctx context.Context, detail Detail, hashes ...cardano.Hash32) ([]TxInfo, error) {
	rows, err := inBatches(ctx, c, hashes, hashBatches, func(ctx context.Context, batch []cardano.Hash32) ([]koios.TxInfo, error) {
		plain := koios.TxQuery{Hashes: batch}
		flagged := koios.TxInfoQuery{
			TxQuery: plain, Inputs: true, Metadata: detail >= Transfers, Assets: detail == Transfers || detail == Whole, Scripts: detail >= Outline, Bytecode: detail == Whole,
		}
		found, err := ask[koios.TxInfo](ctx, c, lookup{name: "tx_info", body: flagged, oldBody: plain})
		return found.rows, err
	})
	byHash := make(map[cardano.Hash32]*koios.TxInfo, len(rows))
	for i := range rows {
		byHash[rows[i].Hash] = &rows[i]
	}
	var infos []TxInfo
	for _, hash := range hashes {
		if row := byHash[hash]; row != nil {
			infos = append(infos, txInfoOf(*row))
		}
	}
	return infos, err
}

func txInfoOf(row koios.TxInfo) TxInfo {
	info := TxInfo{
		TxSummary:  TxSummary{row.Hash, row.Height, time.Unix(row.Time, 0).UTC()},
		BlockIndex: row.BlockIndex, Fee: row.Fee, ScriptsFailed: row.ScriptsFailed(),
		Inputs: utxosOf(row.Inputs), Outputs: utxosOf(row.Outputs),
	}
	if row.Metadata.Kind() == '{' {
		info.Metadata = row.Metadata
	}
	for _, contract := range row.Contracts {
		info.Redeemers = append(info.Redeemers, redeemerOf(contract))
	}
	return info
}

func utxosOf(entries []koios.TxOutput) []cardano.UTxO {
	utxos := make([]cardano.UTxO, len(entries))
	for i, entry := range entries {
		utxos[i] = entry.UTxO(entry.Address.Text)
	}
	return sorted(utxos)
}

func redeemerOf(contract koios.Contract) Redeemer {
	redeemer := Redeemer{Purpose: contract.Input.Redeemer.Purpose, Script: contract.ScriptHash}
	if contract.Spends != nil {
		redeemer.Spends = cardano.OutRef(*contract.Spends)
	}
	if decoded, err := data.DecodeJSON(contract.Input.Redeemer.Datum.Value); err == nil {
		redeemer.Data, _ = data.Encode(decoded) // left nil on failure
	}
	return redeemer
}
