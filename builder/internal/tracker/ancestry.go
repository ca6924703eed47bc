package tracker

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	// maxAncestryInputs bounds the walk up a long chain of payments.
	maxAncestryInputs = 500
	// maxRivals bounds how many other spenders of those inputs are looked for in a block.
	maxRivals = 4
)

// ancestry is a transaction and those that were unconfirmed when it built on them.
type ancestry struct {
	members map[cardano.Hash32]bool
	// inputs are the transaction's own and then its ancestors'.
	inputs []cardano.OutRef
}

func (t *Tracker) ancestryOf(ctx context.Context, record journal.Record) ancestry {
	line := ancestry{members: map[cardano.Hash32]bool{record.Hash: true}}
	for inputs := slices.Clone(record.Inputs); len(inputs) > 0 && len(line.inputs) < maxAncestryInputs; inputs = inputs[1:] {
		input := inputs[0]
		line.inputs = append(line.inputs, input.Ref)
		if input.Unconfirmed && !line.members[input.Ref.TxHash] {
			line.members[input.Ref.TxHash] = true
			parent, _, _ := t.journal.Get(ctx, input.Ref.TxHash) // without it, there is only less proof
			inputs = append(inputs, parent.Inputs...)
		}
	}
	return line
}

// lostToRival reports whether another transaction that was submitted here is in a
// block with an input that the ancestry needs.
func (t *Tracker) lostToRival(ctx context.Context, line ancestry) bool {
	rivals, _ := journal.Claimants(ctx, t.journal, line.inputs) // a store that is down only gives less proof
	rivals = slices.DeleteFunc(rivals, func(claimant journal.Record) bool { return line.members[claimant.Hash] })
	return slices.ContainsFunc(rivals[:min(len(rivals), maxRivals)], func(rival journal.Record) bool {
		return t.isInBlock(ctx, rival.Hash)
	})
}

// lostAnInput reports whether something that the transaction needs, and that was in a
// block, is spent in a ledger which lacks the transaction. It could also be missing
// because that node is behind, or because its parent was rolled back.
func (t *Tracker) lostAnInput(ctx context.Context, record journal.Record, slot uint64, unspent []cardano.UTxO) bool {
	needed := slices.Clone(record.Reads)
	for _, input := range record.Inputs {
		if input.Holder != "" && !input.Unconfirmed {
			needed = append(needed, input.Ref)
		}
	}
	gone := slices.IndexFunc(needed, func(ref cardano.OutRef) bool { return !holds(unspent, ref) })
	return gone >= 0 && slot > record.SeenAt && t.isInBlock(ctx, needed[gone].TxHash)
}

func holds(sorted []cardano.UTxO, ref cardano.OutRef) bool {
	_, found := slices.BinarySearchFunc(sorted, ref, func(utxo cardano.UTxO, ref cardano.OutRef) int { return utxo.Ref.Compare(ref) })
	return found
}

func (t *Tracker) isInBlock(ctx context.Context, hash cardano.Hash32) bool {
	if t.hasOutputs(ctx, hash) {
		return true
	}
	status, _ := t.indexStatus(ctx, hash)
	return status == Confirmed
}
