package chain

import (
	"context"
	"encoding/json/jsontext"
	"slices"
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
	Offset      int
	Limit       int // 0 for all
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
	order := "block_height.desc,tx_hash.asc"
	if q.OldestFirst {
		order = "block_height.asc,tx_hash.asc"
	}
	body := koios.AddressTxsQuery{Addresses: texts(q.Addresses)}
	found, err := list[koios.AddressTx](ctx, c, lookup{name: "address_txs", body: body, counted: true}, order, q.Offset, q.Limit)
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

// InBlock reports whether the index has the transaction in a block, the newest included.
func (c *Client) InBlock(ctx context.Context, hash cardano.Hash32) (bool, error) {
	found, err := ask[koios.TxStatus](ctx, c, statusLookup(hash))
	return inBlock(found.rows, hash), err
}

// AbsentAt reports whether an index that has reached the slot has the transaction in no block.
func (c *Client) AbsentAt(ctx context.Context, hash cardano.Hash32, slot uint64) (absent bool, err error) {
	err = c.call(ctx, c.koios, "tx_status", func(ctx context.Context, e *endpoint) error {
		tip, err := fetch[koios.Tip](ctx, c, e, lookup{name: "tip"})
		if err != nil || len(tip.rows) == 0 || tip.rows[0].Slot < slot {
			return err
		}
		found, err := fetch[koios.TxStatus](ctx, c, e, statusLookup(hash))
		absent = len(found.rows) > 0 && !inBlock(found.rows, hash)
		return err
	})
	return absent && err == nil, err
}

func statusLookup(hash cardano.Hash32) lookup {
	return lookup{name: "tx_status", body: koios.TxQuery{Hashes: []cardano.Hash32{hash}}}
}

func inBlock(rows []koios.TxStatus, hash cardano.Hash32) bool {
	return slices.ContainsFunc(rows, func(row koios.TxStatus) bool { return row.Hash == hash && row.Confirmations != nil })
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
	// Outline adds the metadata and the redeemers.
	Outline
	// Whole adds tokens, datums and reference scripts.
	Whole
)

// TxInfo returns those of the transactions that the index knows, in the order given.
func (c *Client) TxInfo(ctx context.Context, detail Detail, hashes ...cardano.Hash32) ([]TxInfo, error) {
	return inBatches(ctx, hashes, hashesPerBody, func(ctx context.Context, batch []cardano.Hash32) (infos []TxInfo, err error) {
		plain := koios.TxQuery{Hashes: batch}
		flagged := koios.TxInfoQuery{
			TxQuery: plain, Inputs: true, Metadata: detail >= Outline, Scripts: detail >= Outline, Assets: detail == Whole, Bytecode: detail == Whole,
		}
		found, err := ask[koios.TxInfo](ctx, c, lookup{name: "tx_info", body: flagged, oldBody: plain})
		if err != nil {
			return nil, err
		}
		for _, hash := range batch {
			if i := slices.IndexFunc(found.rows, func(row koios.TxInfo) bool { return row.Hash == hash }); i >= 0 {
				infos = append(infos, txInfoOf(found.rows[i]))
			}
		}
		return infos, nil
	})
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
