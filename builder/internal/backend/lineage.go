package backend

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	// maxLineageInputs bounds the walk up a long chain of payments.
	maxLineageInputs = 500
	// maxRivals bounds how many other spenders of those inputs are looked for in a block.
	maxRivals = 4
)

// lineage is a transaction and those that were unconfirmed when it built on them.
type lineage struct {
	members map[cardano.Hash32]bool
	// inputs are the transaction's own and then its ancestors'.
	inputs []cardano.OutRef
}

func (b *Backend) lineageOf(ctx context.Context, record journal.Record) lineage {
	line := lineage{members: map[cardano.Hash32]bool{record.Hash: true}}
	for inputs := slices.Clone(record.Inputs); len(inputs) > 0 && len(line.inputs) < maxLineageInputs; inputs = inputs[1:] {
		input := inputs[0]
		line.inputs = append(line.inputs, input.Ref)
		if input.Unconfirmed && !line.members[input.Ref.TxHash] {
			line.members[input.Ref.TxHash] = true
			parent, _, _ := b.Pending.Get(ctx, input.Ref.TxHash) // without it, there is only less proof
			inputs = append(inputs, parent.Inputs...)
		}
	}
	return line
}

// lostToRival reports whether another transaction that was submitted here is in a
// block with an input that the lineage needs.
func (b *Backend) lostToRival(ctx context.Context, line lineage) bool {
	rivals, _ := journal.Claimants(ctx, b.Pending, line.inputs) // a store that is down only gives less proof
	rivals = slices.DeleteFunc(rivals, func(claimant journal.Record) bool { return line.members[claimant.Hash] })
	return slices.ContainsFunc(rivals[:min(len(rivals), maxRivals)], func(rival journal.Record) bool {
		return b.isInBlock(ctx, rival.Hash)
	})
}

// lostAnInput reports whether something that the transaction needs, and that was in a
// block, is spent in a ledger which lacks the transaction. It could also be missing
// because that node is behind, or because its parent was rolled back.
func (b *Backend) lostAnInput(ctx context.Context, record journal.Record, slot uint64, unspent []cardano.UTxO) bool {
	needed := slices.Clone(record.Reads)
	for _, input := range record.Inputs {
		if input.Holder != "" && !input.Unconfirmed {
			needed = append(needed, input.Ref)
		}
	}
	gone := slices.IndexFunc(needed, func(ref cardano.OutRef) bool { return !holds(unspent, ref) })
	return gone >= 0 && slot > record.SeenAt && b.isInBlock(ctx, needed[gone].TxHash)
}

func holds(sorted []cardano.UTxO, ref cardano.OutRef) bool {
	_, found := search(sorted, ref)
	return found
}

func (b *Backend) isInBlock(ctx context.Context, hash cardano.Hash32) bool {
	if b.hasOutputs(ctx, hash) {
		return true
	}
	status, _ := b.indexStatus(ctx, hash)
	return status == Confirmed
}
