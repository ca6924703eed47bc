package devnet

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"slices"

	"github.com/blinklabs-io/gouroboros/ledger/common"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/koios"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

func (d *Devnet) tipRows(struct{}) []koios.Tip {
	tip := d.index.tip
	return []koios.Tip{{Hash: tip.hash, Epoch: d.timeline.Epoch(tip.slot), Slot: tip.slot, Height: tip.height, Time: d.unixTime(tip)}}
}

func (d *Devnet) genesisRows(struct{}) []koios.Genesis {
	return []koios.Genesis{{SystemStart: d.timeline.Start().Unix()}}
}

func (d *Devnet) unixTime(b *block) int64 { return d.timeline.Time(b.slot).Unix() }

var addressTxColumns = columns[addressTx]{
	"tx_hash":      {compare: func(a, b addressTx) int { return bytes.Compare(a.hash[:], b.hash[:]) }},
	"epoch_no":     numeric(func(t addressTx) int64 { return int64(t.row().Epoch) }),
	"block_height": numeric(func(t addressTx) int64 { return int64(t.block.height) }),
	"block_time":   numeric(func(t addressTx) int64 { return t.devnet.unixTime(t.block) }),
}

// addressTx is converted only if it is on the page.
type addressTx struct {
	*transaction
	devnet *Devnet
}

func (t addressTx) row() koios.AddressTx {
	return koios.AddressTx{Hash: t.hash, Epoch: t.devnet.timeline.Epoch(t.block.slot), Height: t.block.height, Time: t.devnet.unixTime(t.block)}
}

func (t addressTx) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, t.row())
}

func (d *Devnet) addressTxs(query koios.AddressTxsQuery) []addressTx {
	addresses, _ := parseAddresses(query.Addresses) // Koios has no rows for a bad one
	var txs []*transaction
	for _, address := range addresses {
		all := d.index.byAddress[address]
		first, _ := slices.BinarySearchFunc(all, query.FromHeight, func(t *transaction, height uint64) int { return cmp.Compare(t.block.height, height) })
		txs = append(txs, all[first:]...)
	}
	slices.SortFunc(txs, func(a, b *transaction) int {
		return cmp.Or(cmp.Compare(a.block.height, b.block.height), a.position-b.position)
	})
	rows := make([]addressTx, 0, len(txs))
	for _, t := range slices.Backward(slices.Compact(txs)) {
		rows = append(rows, addressTx{t, d})
	}
	return rows
}

type addressQuery struct {
	Addresses []string `json:"_addresses"`
}

type addressInfo struct {
	Address  string         `json:"address"`
	Balance  string         `json:"balance"`
	Stake    *string        `json:"stake_address"`
	IsScript bool           `json:"script_address"`
	UTxOs    []koios.Output `json:"utxo_set"`
}

func (d *Devnet) addressInfo(query addressQuery) (rows []addressInfo) {
	addresses, _ := parseAddresses(query.Addresses)
	for _, address := range addresses {
		if len(d.index.byAddress[address]) == 0 {
			continue
		}
		row := addressInfo{Address: address.String()}
		_, row.IsScript = address.PaymentScript()
		if parsed, err := common.NewAddressFromBytes(address.Bytes()); err == nil && address.Kind() == cardano.Base {
			row.Stake = new(parsed.StakeAddress().String())
		}
		var balance cardano.Tally
		for _, utxo := range d.index.unspentAt(address) {
			balance.Add(cardano.Value{Coin: utxo.Value.Coin})
			row.UTxOs = append(row.UTxOs, koios.OutputOf(utxo))
		}
		row.Balance = balance.Coin.String()
		rows = append(rows, row)
	}
	return rows
}

// assetUTxO is converted only if it is on the page.
type assetUTxO struct {
	*cardano.UTxO
	extended bool
}

func (u assetUTxO) MarshalJSONTo(encoder *jsontext.Encoder) error {
	row := koios.AssetUTxO{Address: u.Address.String(), Output: koios.OutputOf(*u.UTxO)}
	if !u.extended {
		row.Datum, row.Script, row.Assets = nil, nil, nil
	}
	return json.MarshalEncode(encoder, row)
}

var assetUTxOColumns = columns[assetUTxO]{
	"tx_hash":  {compare: func(a, b assetUTxO) int { return bytes.Compare(a.Ref.TxHash[:], b.Ref.TxHash[:]) }},
	"tx_index": numeric(func(u assetUTxO) int64 { return int64(u.Ref.Index) }),
}

func (d *Devnet) assetUTxOs(query koios.AssetUTxOsQuery) (rows []assetUTxO) {
	found := utxoMap{}
	for _, unit := range query.Assets {
		if len(unit[0]) == len(cardano.Hash28{}) {
			maps.Copy(found, d.index.byAsset[cardano.Asset{Policy: cardano.Hash28(unit[0]), Name: string(unit[1])}])
		}
	}
	for _, utxo := range found {
		rows = append(rows, assetUTxO{utxo, query.Extended})
	}
	return rows
}

func (d *Devnet) txStatus(query koios.TxQuery) (rows []koios.TxStatus) {
	for _, hash := range query.Hashes {
		row := koios.TxStatus{Hash: hash}
		if t := d.index.txs[hash]; t != nil {
			row.Confirmations = new(int64(d.index.tip.height - t.block.height))
		}
		rows = append(rows, row)
	}
	return rows
}

func (d *Devnet) scriptInfo(query koios.ScriptQuery) (rows []koios.ScriptInfo) {
	for _, hash := range distinct(query.Hashes) {
		if script, known := d.index.scripts[hash]; known {
			rows = append(rows, koios.ScriptInfo{Hash: hash, CreatedBy: script.by.hash, Script: koios.ScriptOf(script.content)})
		}
	}
	return rows
}

func (d *Devnet) datumInfo(query koios.DatumQuery) (rows []koios.DatumInfo) {
	for _, hash := range distinct(query.Hashes) {
		if datum, known := d.index.datums[hash]; known {
			rows = append(rows, koios.DatumInfo{Hash: hash, CreatedBy: datum.by.hash, Datum: koios.DatumOf(datum.content)})
		}
	}
	return rows
}
