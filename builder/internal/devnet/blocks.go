package devnet

import (
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/koios"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// A block never changes, so forks of a devnet and a trailing index can share it.
type block struct {
	hash         cardano.Hash32
	height, slot uint64
	parent       *block
	txs          []transaction
}

// transaction is what one did to the ledger. If its scripts failed, it holds what
// db-sync keeps: its collateral as the inputs, the return as the output, and the
// difference as the fee.
type transaction struct {
	hash            cardano.Hash32
	raw             []byte // nil for the genesis and the faucet's
	failed          bool
	inputs, outputs []cardano.UTxO
	collateral      []koios.Reference
	fee             amount.Lovelace
	expiry          *uint64
	// scripts and datums are those of the witness set.
	scripts []cardano.Script
	datums  [][]byte
	// named is every output that the transaction spends, pledges or references.
	named []cardano.UTxO

	block    *block
	position int
}

// utxoHolder is a set of unspent outputs that follows the blocks.
type utxoHolder interface {
	add(*cardano.UTxO)
	remove(*cardano.UTxO)
}

func exchange(holder utxoHolder, removed, added []cardano.UTxO) {
	for i := range removed {
		holder.remove(&removed[i])
	}
	for i := range added {
		holder.add(&added[i])
	}
}

// tip is the origin, at height 0, only while New makes the first block.
func (d *Devnet) tip() *block {
	if len(d.blocks) == 0 {
		return new(block)
	}
	return d.blocks[len(d.blocks)-1]
}

func (d *Devnet) appendBlock(txs ...transaction) {
	parent := d.tip()
	b := &block{height: parent.height + 1, slot: d.slot(), parent: parent, txs: txs}
	header := wire.Uint(wire.Uint(wire.Bytes(nil, parent.hash[:]), b.slot), d.rollbacks)
	for position := range txs {
		txs[position].block, txs[position].position = b, position
		header = append(header, txs[position].hash[:]...)
	}
	b.hash = cardano.Sum32(header)
	d.confirmed += uint64(len(txs))
	d.adopt(b)
}

func (d *Devnet) adopt(b *block) {
	d.blocks = append(d.blocks, b)
	for _, t := range b.txs {
		exchange(d.utxos, t.inputs, t.outputs)
	}
	d.updateIndex()
}

// Rollback undoes the newest blocks.
type Rollback struct {
	Blocks int  `json:"blocks" min:"1"`
	Drop   bool `json:"drop,omitzero" doc:"Forget their transactions, which otherwise return to the mempool"`
}

// RollBack moves the tip back. The blocks that come next have other ids than those
// undone. A waiting transaction that builds on a dropped one is dropped too.
func (d *Devnet) RollBack(r Rollback) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	kept := len(d.blocks) - r.Blocks
	if r.Blocks < 1 || kept < 1 {
		return fault.Invalid("blocks", "must be at least 1 and below the chain's height, %d: the first block stays.", len(d.blocks))
	}
	var undone []transaction
	for _, b := range d.blocks[kept:] {
		undone = append(undone, b.txs...)
	}
	for _, t := range slices.Backward(undone) {
		exchange(d.utxos, t.outputs, t.inputs)
	}
	d.blocks = d.blocks[:kept]
	d.rollbacks++
	d.updateIndex()

	waiting := d.mempool.txs
	if !r.Drop {
		waiting = append(undone, waiting...)
	}
	d.mempool = newMempool()
	for _, t := range waiting {
		if !slices.ContainsFunc(t.named, func(utxo cardano.UTxO) bool { return d.lookUp(utxo.Ref) == nil }) {
			d.mempool.add(t)
		}
	}
	return nil
}

// Fork returns an independent devnet with the same blocks, mempool and clock, to play
// a stuck node or another fork. It has no faults, and makes no block until told to.
func (d *Devnet) Fork() *Devnet {
	d.mu.RLock()
	defer d.mu.RUnlock()
	fork := &Devnet{
		config: d.config, started: d.started, params: d.params, timeline: d.timeline, advanced: d.advanced, rollbacks: d.rollbacks, confirmed: d.confirmed,
		utxos: newUTxOSet(), index: newIndex(), mempool: newMempool(),
	}
	for _, b := range d.blocks {
		fork.adopt(b)
	}
	for _, t := range d.mempool.txs {
		fork.mempool.add(t)
	}
	return fork
}
