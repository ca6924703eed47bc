// Package koios holds the JSON that Koios's API version 1 speaks, and its
// conversion to and from the ledger's values. The chain client and the devnet
// share it. A pointer is a column that may be null.
package koios

import (
	"encoding/json/jsontext"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	// Prefix comes before the name of every query.
	Prefix = "/api/v1/"
	// MaxRows is where a reply stops, without saying so.
	MaxRows = 1000
	// MaxBody is the size of the largest request that needs no token.
	MaxBody = 1024
	// UnknownArgument is the code of an error that refuses an argument's name.
	UnknownArgument = "PGRST202"
)

// Error is the body of a refusal.
type Error struct {
	Code    string  `json:"code"`
	Message string  `json:"message"`
	Details *string `json:"details"`
	Hint    *string `json:"hint"`
}

// Query is the body of a request.
type Query interface{ isQuery() }

func (AddressTxsQuery) isQuery() {}
func (TxQuery) isQuery()         {}
func (AssetUTxOsQuery) isQuery() {}
func (ScriptQuery) isQuery()     {}
func (DatumQuery) isQuery()      {}

// Genesis is the row of genesis.
type Genesis struct {
	SystemStart int64 `json:"systemstart"`
}

// Tip is the row of tip.
type Tip struct {
	Hash   cardano.Hash32 `json:"hash"`
	Epoch  uint64         `json:"epoch_no"`
	Slot   uint64         `json:"abs_slot"`
	Height uint64         `json:"block_no"`
	Time   int64          `json:"block_time"`
}

// AddressTxsQuery is the body of address_txs.
type AddressTxsQuery struct {
	Addresses  []string `json:"_addresses"`
	FromHeight uint64   `json:"_after_block_height,omitzero"` // inclusive
}

// AddressTx is a row of address_txs.
type AddressTx struct {
	Hash   cardano.Hash32 `json:"tx_hash"`
	Epoch  uint64         `json:"epoch_no"`
	Height uint64         `json:"block_height"`
	Time   int64          `json:"block_time"`
}

// TxQuery is the body of tx_status and tx_metadata, and of tx_info before 1.2.
type TxQuery struct {
	Hashes []cardano.Hash32 `json:"_tx_hashes"`
}

// TxStatus is a row of tx_status. The newest block's transactions have 0
// confirmations, and unknown ones have none. Koios reads its tip before it looks the
// hashes up, so one whose block arrived in between has fewer than 0.
type TxStatus struct {
	Hash          cardano.Hash32 `json:"tx_hash"`
	Confirmations *int64         `json:"num_confirmations"`
}

// TxInfoQuery is the body of tx_info, which since 1.2 gives only what is asked for.
type TxInfoQuery struct {
	TxQuery
	Inputs      bool `json:"_inputs,omitzero"`
	Assets      bool `json:"_assets,omitzero"`
	Metadata    bool `json:"_metadata,omitzero"`
	Scripts     bool `json:"_scripts,omitzero"`
	Bytecode    bool `json:"_bytecode,omitzero"`
	Withdrawals bool `json:"_withdrawals,omitzero"`
	Certs       bool `json:"_certs,omitzero"`
	Governance  bool `json:"_governance,omitzero"`
}

// TxInfo is a row of tx_info. Its lists are in no order.
type TxInfo struct {
	Hash       cardano.Hash32  `json:"tx_hash"`
	BlockHash  cardano.Hash32  `json:"block_hash"`
	Height     uint64          `json:"block_height"`
	Epoch      uint64          `json:"epoch_no"`
	Slot       uint64          `json:"absolute_slot"`
	Time       int64           `json:"tx_timestamp"`
	BlockIndex int             `json:"tx_block_index"`
	Size       int             `json:"tx_size"`
	Fee        amount.Lovelace `json:"fee"`
	Valid      *bool           `json:"valid_contract,omitzero"` // only after 1.4.2
	Collateral []Reference     `json:"collateral_inputs"`
	Inputs     []TxOutput      `json:"inputs"`
	Outputs    []TxOutput      `json:"outputs"`
	Metadata   jsontext.Value  `json:"metadata"`
	Contracts  []Contract      `json:"plutus_contracts"`
}

// ScriptsFailed reports whether the transaction only forfeited its collateral. The row
// must have its inputs.
//
// db-sync keeps nothing of such a transaction but its collateral, as the inputs, and
// the collateral return, as the one output. That output's index is the number of
// outputs that the body had, whereas a valid transaction's outputs start at 0. Without
// a return, all that was spent is the fee. Only a failed transaction with a return and
// no output in its body cannot be told: it reads as the payment of that return.
func (t TxInfo) ScriptsFailed() bool {
	switch {
	case t.Valid != nil:
		return !*t.Valid
	case len(t.Outputs) > 0:
		return len(t.Outputs) == 1 && t.Outputs[0].Index > 0
	case len(t.Collateral) > 0 || len(t.Contracts) > 0:
		return false
	}
	var spent amount.Lovelace
	for _, input := range t.Inputs {
		spent += input.Value
	}
	return spent > 0 && spent == t.Fee
}

// Contract is one run of a Plutus script.
type Contract struct {
	Address    *string        `json:"address"`
	Spends     *Reference     `json:"spends_input"`
	ScriptHash cardano.Hash28 `json:"script_hash"`
	Valid      *bool          `json:"valid_contract"`
	Input      struct {
		Redeemer struct {
			Purpose string `json:"purpose"`
			Datum   struct {
				Value jsontext.Value `json:"value"`
			} `json:"datum"`
		} `json:"redeemer"`
	} `json:"input"`
}

// AssetUTxOsQuery is the body of asset_utxos. Unless it is extended, rows have no
// datum, script or assets.
type AssetUTxOsQuery struct {
	Assets   [][2]cardano.Hex `json:"_asset_list"`
	Extended bool             `json:"_extended,omitzero"`
}

// ScriptQuery is the body of script_info.
type ScriptQuery struct {
	Hashes []cardano.Hash28 `json:"_script_hashes"`
}

// ScriptInfo is a row of script_info.
type ScriptInfo struct {
	Hash      cardano.Hash28 `json:"script_hash"`
	CreatedBy cardano.Hash32 `json:"creation_tx_hash"`
	Script
}

// DatumQuery is the body of datum_info.
type DatumQuery struct {
	Hashes []cardano.Hash32 `json:"_datum_hashes"`
}

// DatumInfo is a row of datum_info.
type DatumInfo struct {
	Hash      cardano.Hash32 `json:"datum_hash"`
	CreatedBy cardano.Hash32 `json:"creation_tx_hash"`
	Datum
}
