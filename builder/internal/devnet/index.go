package devnet

import (
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// transaction is what one did to the ledger. If its scripts failed, its inputs are
// its collateral, its output is the return, and its fee is the difference.
type transaction struct {
	hash            cardano.Hash32
	raw             []byte // nil for the genesis and the faucet's
	inputs, outputs []cardano.UTxO
	fee             amount.Lovelace
	expiry          *uint64
	// scripts and datums are those of the witness set.
	scripts []cardano.Script
	datums  [][]byte
	// named is every output that the transaction spends, pledges or references.
	named []cardano.UTxO

	block    block
	position int
}

// index is the history that Koios serves.
type index struct {
	txs       map[cardano.Hash32]*transaction
	byAddress map[cardano.Address][]*transaction // oldest first
	scripts   map[cardano.Hash28]published[cardano.Script]
	datums    map[cardano.Hash32]published[[]byte]
}

// published is a script or a datum with the first transaction to show it.
type published[T any] struct {
	content T
	by      cardano.Hash32
}

func newIndex() index {
	return index{
		txs: map[cardano.Hash32]*transaction{}, byAddress: map[cardano.Address][]*transaction{},
		scripts: map[cardano.Hash28]published[cardano.Script]{}, datums: map[cardano.Hash32]published[[]byte]{},
	}
}

func (x index) add(t *transaction) {
	x.txs[t.hash] = t
	for _, utxo := range slices.Concat(t.inputs, t.outputs) {
		if seen := x.byAddress[utxo.Address]; len(seen) == 0 || seen[len(seen)-1] != t {
			x.byAddress[utxo.Address] = append(seen, t)
		}
	}
	for _, output := range t.outputs {
		if output.Script != nil {
			publish(x.scripts, output.Script.Hash(), *output.Script, t)
		}
		if output.Datum != nil {
			publish(x.datums, cardano.Sum32(output.Datum), output.Datum, t)
		}
	}
	for _, script := range t.scripts {
		publish(x.scripts, script.Hash(), script, t)
	}
	for _, datum := range t.datums {
		publish(x.datums, cardano.Sum32(datum), datum, t)
	}
}

func publish[Hash comparable, T any](known map[Hash]published[T], hash Hash, content T, by *transaction) {
	if _, seen := known[hash]; !seen {
		known[hash] = published[T]{content, by.hash}
	}
}
