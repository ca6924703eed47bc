package devnet

import (
	"maps"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// KoiosLag says how Koios follows the node. The zero value keeps it level.
type KoiosLag struct {
	Blocks int  `json:"blocks,omitzero" min:"0" doc:"How far it trails the node"`
	Frozen bool `json:"frozen,omitzero" doc:"It stays where it is, even through a rollback"`
}

// LagKoios takes effect at once. Koios never goes back to trail further, as no real
// index does: it waits until the node is that far ahead.
func (d *Devnet) LagKoios(lag KoiosLag) error {
	if lag.Blocks < 0 {
		return fault.Invalid("blocks", "must not be negative.")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.koiosLag = lag
	d.updateIndex()
	return nil
}

func (d *Devnet) updateIndex() {
	if d.koiosLag.Frozen {
		return
	}
	x := &d.index
	for x.tip.height > d.tip().height || x.tip.height > 0 && x.tip != d.blocks[x.tip.height-1] {
		x.undoTip()
	}
	for int(x.tip.height) < len(d.blocks)-d.koiosLag.Blocks {
		x.follow(d.blocks[x.tip.height])
	}
}

// index is what Koios serves. It has a tip of its own.
type index struct {
	tip       *block
	txs       map[cardano.Hash32]*transaction
	byAddress map[cardano.Address][]*transaction // oldest first
	byAsset   assetHolders
	scripts   publications[cardano.Hash28, cardano.Script]
	datums    publications[cardano.Hash32, []byte]
}

func newIndex() index {
	return index{
		tip: new(block), txs: map[cardano.Hash32]*transaction{}, byAddress: map[cardano.Address][]*transaction{}, byAsset: assetHolders{},
		scripts: publications[cardano.Hash28, cardano.Script]{}, datums: publications[cardano.Hash32, []byte]{},
	}
}

func (x *index) follow(b *block) {
	x.tip = b
	for i := range b.txs {
		t := &b.txs[i]
		x.txs[t.hash] = t
		exchange(x.byAsset, t.inputs, t.outputs)
		for _, address := range t.addresses() {
			x.byAddress[address] = append(x.byAddress[address], t)
		}
		for _, output := range t.outputs {
			if output.Script != nil {
				x.scripts.add(output.Script.Hash(), *output.Script, t)
			}
			if output.Datum != nil {
				x.datums.add(cardano.Sum32(output.Datum), output.Datum, t)
			}
		}
		for _, script := range t.scripts {
			x.scripts.add(script.Hash(), script, t)
		}
		for _, datum := range t.datums {
			x.datums.add(cardano.Sum32(datum), datum, t)
		}
	}
}

func (x *index) undoTip() {
	for _, t := range slices.Backward(x.tip.txs) {
		delete(x.txs, t.hash)
		exchange(x.byAsset, t.outputs, t.inputs)
		for _, address := range t.addresses() {
			x.byAddress[address] = x.byAddress[address][:len(x.byAddress[address])-1]
		}
	}
	x.scripts.forget(x.tip)
	x.datums.forget(x.tip)
	x.tip = x.tip.parent
}

func (t *transaction) addresses() (addresses []cardano.Address) {
	for _, utxo := range slices.Concat(t.inputs, t.outputs) {
		addresses = append(addresses, utxo.Address)
	}
	return distinct(addresses)
}

func (x *index) unspentAt(address cardano.Address) []cardano.UTxO {
	unspent := utxoMap{}
	for _, t := range x.byAddress[address] {
		exchange(unspent, t.inputs, t.outputs)
	}
	return slices.DeleteFunc(unspent.sorted(), func(utxo cardano.UTxO) bool { return utxo.Address != address })
}

// assetHolders is the unspent outputs that hold each asset.
type assetHolders map[cardano.Asset]utxoMap

func (h assetHolders) add(utxo *cardano.UTxO) {
	for _, token := range utxo.Value.Tokens {
		if h[token.Asset] == nil {
			h[token.Asset] = utxoMap{}
		}
		h[token.Asset].add(utxo)
	}
}

func (h assetHolders) remove(utxo *cardano.UTxO) {
	for _, token := range utxo.Value.Tokens {
		h[token.Asset].remove(utxo)
	}
}

// publications holds scripts or datums, each with the first transaction to show it.
type publications[Hash comparable, T any] map[Hash]published[T]

type published[T any] struct {
	content T
	by      *transaction
}

func (p publications[Hash, T]) add(hash Hash, content T, by *transaction) {
	if _, seen := p[hash]; !seen {
		p[hash] = published[T]{content, by}
	}
}

func (p publications[Hash, T]) forget(undone *block) {
	maps.DeleteFunc(p, func(_ Hash, shown published[T]) bool { return shown.by.block == undone })
}
