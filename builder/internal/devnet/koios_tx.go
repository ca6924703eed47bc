package devnet

import (
	"bytes"
	"encoding/hex"
	"encoding/json/jsontext"
	"slices"

	"github.com/blinklabs-io/gouroboros/ledger/common"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/koios"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// known gives the transactions in the order of their hashes: a client must not
// count on the order in which it asked.
func (d *Devnet) known(hashes []cardano.Hash32) (txs []*transaction) {
	for _, hash := range distinct(hashes) {
		if t := d.index.txs[hash]; t != nil {
			txs = append(txs, t)
		}
	}
	slices.SortFunc(txs, func(a, b *transaction) int { return bytes.Compare(a.hash[:], b.hash[:]) })
	return txs
}

func (d *Devnet) txInfo(query koios.TxInfoQuery) (rows []koios.TxInfo) {
	for _, t := range d.known(query.Hashes) {
		row := koios.TxInfo{
			Hash: t.hash, BlockHash: t.block.hash, Height: t.block.height, Epoch: d.timeline.Epoch(t.block.slot), Slot: t.block.slot,
			Time: d.unixTime(t.block), BlockIndex: t.position, Size: len(t.raw), Fee: t.fee, Outputs: txOutputs(t.outputs, query),
		}
		if query.Inputs {
			row.Inputs, row.Collateral = txOutputs(t.inputs, query), t.collateral
		}
		if query.Metadata {
			row.Metadata = t.metadata()
		}
		if query.Scripts {
			row.Contracts = t.contracts()
		}
		rows = append(rows, row)
	}
	return rows
}

func txOutputs(utxos []cardano.UTxO, query koios.TxInfoQuery) []koios.TxOutput {
	entries := make([]koios.TxOutput, len(utxos))
	for i, utxo := range utxos {
		entry := &entries[i]
		entry.Address.Text, entry.Output = utxo.Address.String(), koios.OutputOf(utxo)
		if !query.Assets {
			entry.Assets = &[]koios.Asset{}
		}
		if !query.Scripts {
			entry.Datum, entry.Script = nil, nil
		}
		if !query.Bytecode && entry.Datum != nil {
			entry.Datum.Bytes = nil
		}
		if !query.Bytecode && entry.Script != nil {
			entry.Script.Bytes = nil
		}
	}
	return entries
}

// contracts lists the scripts that ran to spend or to mint.
func (t *transaction) contracts() (contracts []koios.Contract) {
	decoded, err := tx.Decode(t.raw)
	if err != nil || t.failed { // the faucet's has no bytes
		return nil
	}
	inputs := pick(t.named, slices.SortedFunc(slices.Values(decoded.Body.Inputs), cardano.OutRef.Compare))
	var policies []cardano.Hash28
	for _, minted := range decoded.Body.Mint {
		policies = append(policies, minted.Asset.Policy)
	}
	policies = distinct(policies)
	slices.SortFunc(policies, func(a, b cardano.Hash28) int { return bytes.Compare(a[:], b[:]) })
	for key, redeemer := range t.parsed().WitnessSet.WsRedeemers.Iter() {
		contract := koios.Contract{Valid: &decoded.IsValid}
		switch key.Tag {
		case common.RedeemerTagSpend:
			spent := inputs[key.Index]
			contract.Input.Redeemer.Purpose = "spend"
			contract.Address, contract.Spends = new(spent.Address.String()), new(koios.Reference(spent.Ref))
			contract.ScriptHash, _ = spent.Address.PaymentScript()
		case common.RedeemerTagMint:
			contract.Input.Redeemer.Purpose, contract.ScriptHash = "mint", policies[key.Index]
		default:
			continue
		}
		contract.Input.Redeemer.Datum.Value = koios.DatumOf(redeemer.Data.Cbor()).Value
		contracts = append(contracts, contract)
	}
	return contracts
}

type txMetadata struct {
	Hash     cardano.Hash32 `json:"tx_hash"`
	Metadata jsontext.Value `json:"metadata"`
}

func (d *Devnet) txMetadata(query koios.TxQuery) (rows []txMetadata) {
	for _, t := range d.known(query.Hashes) {
		rows = append(rows, txMetadata{t.hash, t.metadata()})
	}
	return rows
}

func (t *transaction) metadata() jsontext.Value {
	if labels := t.parsed().Metadata(); labels != nil && !t.failed {
		return appendMetadatum(nil, labels)
	}
	return nil
}

// appendMetadatum writes db-sync's JSON: bytes as 0x and hex, and every key as a string.
func appendMetadatum(b []byte, metadatum common.TransactionMetadatum) []byte {
	switch m := metadatum.(type) {
	case common.MetaInt:
		return m.Value.Append(b, 10)
	case common.MetaBytes:
		return append(hex.AppendEncode(append(b, `"0x`...), m.Value), '"')
	case common.MetaText:
		return append(b, encode(m.Value)...)
	case common.MetaList:
		b = append(b, '[')
		for _, item := range m.Items {
			b = append(appendMetadatum(b, item), ',')
		}
		return append(bytes.TrimSuffix(b, []byte(",")), ']')
	case common.MetaMap:
		b = append(b, '{')
		for _, pair := range m.Pairs {
			b = append(appendMetadatum(append(appendKey(b, pair.Key), ':'), pair.Value), ',')
		}
		return append(bytes.TrimSuffix(b, []byte(",")), '}')
	default:
		return append(b, "null"...)
	}
}

// appendKey writes a list or a map as its CBOR, since quoting JSON within JSON would
// double a key's size with each level.
func appendKey(b []byte, key common.TransactionMetadatum) []byte {
	switch k := key.(type) {
	case common.MetaText, common.MetaBytes:
		return appendMetadatum(b, key)
	case common.MetaInt:
		return append(b, encode(k.Value.String())...)
	default:
		return appendMetadatum(b, common.MetaBytes{Value: key.Cbor()})
	}
}
