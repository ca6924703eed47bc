package tracker

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Status is where a transaction stands.
type Status string

// Only Expired, Conflicted and Failed are proof that a payment will never be made.
const (
	Confirmed Status = "confirmed"
	// Failed is in a block, but a script failed and only the collateral was taken.
	Failed  Status = "failed"
	Expired Status = "expired"
	// Conflicted has lost an input to another transaction, which is in a block.
	Conflicted Status = "conflicted"
	Pending    Status = "pending"
	// Unsubmitted was built here, and is not known to have reached a node.
	Unsubmitted Status = "unsubmitted"
	Unknown     Status = "unknown"
)

// IsFinal reports whether waiting can change nothing.
func (s Status) IsFinal() bool {
	return s == Confirmed || s == Failed || s == Expired || s == Conflicted
}

// probedOutputs is how many of a transaction's outputs are looked for on the node.
const probedOutputs = 32

// Status asks the node first, since the index trails it and may be down.
func (t *Tracker) Status(ctx context.Context, hash cardano.Hash32) (Status, error) {
	record, known, err := t.journal.Get(ctx, hash)
	if err != nil || !known {
		return t.strangersStatus(ctx, hash)
	}
	line := t.ancestryOf(ctx, record)
	status, slot, nodeErr := t.nodeStatus(ctx, record, line)
	if !status.IsFinal() && t.lostToRival(ctx, line) {
		status = Conflicted
	}
	if status == Confirmed || status == Pending || status == Unsubmitted {
		return status, nil
	}
	// A wrong "never paid" leads to paying twice, so the index gets a say in each.
	ctx, cancel := context.WithTimeout(ctx, SideQuery)
	defer cancel()
	if indexed, _ := t.indexStatus(ctx, hash); indexed != Unknown {
		return indexed, nil
	}
	if status != Unknown {
		return status, nil
	}
	if record.IsExpired(slot) {
		if absent, _ := t.index.AbsentAt(ctx, hash, record.ValidUntil); absent {
			return Expired, nil
		}
	}
	return Unknown, nodeErr
}

func (t *Tracker) strangersStatus(ctx context.Context, hash cardano.Hash32) (Status, error) {
	status, err := t.indexStatus(ctx, hash)
	if err == nil {
		return status, nil
	}
	if t.hasOutputs(ctx, hash) {
		return Confirmed, nil
	}
	return Unknown, err
}

func (t *Tracker) hasOutputs(ctx context.Context, hash cardano.Hash32) bool {
	outputs, _ := t.node.UTxOsByRef(ctx, outputRefs(hash, probedOutputs)...)
	return len(outputs) > 0
}

func (t *Tracker) indexStatus(ctx context.Context, hash cardano.Hash32) (Status, error) {
	ctx, cancel := context.WithTimeout(ctx, SideQuery)
	defer cancel()
	if inBlock, err := t.index.InBlock(ctx, hash); err != nil || !inBlock {
		return Unknown, err
	}
	if infos, _ := t.index.TxInfo(ctx, chain.Outline, hash); len(infos) == 1 && infos[0].ScriptsFailed {
		return Failed, nil
	}
	return Confirmed, nil
}

// nodeStatus reads the UTxO set, and gives the slot that it is from. An output proves
// that the transaction is in a block, and an unspent input, its own or an ancestor's,
// that it is not.
func (t *Tracker) nodeStatus(ctx context.Context, record journal.Record, line ancestry) (Status, uint64, error) {
	decoded, err := tx.Decode(record.CBOR)
	if err != nil {
		return Unknown, 0, err
	}
	tip, unspent, err := t.node.UTxOsAfterTip(ctx, slices.Concat(outputRefs(record.Hash, min(len(decoded.Body.Outputs), probedOutputs)), line.inputs, record.Reads)...)
	status := Pending
	switch {
	case slices.ContainsFunc(unspent, func(utxo cardano.UTxO) bool { return utxo.Ref.TxHash == record.Hash }):
		status = Confirmed
	case !slices.ContainsFunc(line.inputs, func(ref cardano.OutRef) bool { return holds(unspent, ref) }):
		status = Unknown
	case record.IsExpired(tip.Slot):
		status = Expired
	case t.lostAnInput(ctx, record, tip.Slot, unspent):
		status = Conflicted
	case record.SubmittedAt.IsZero():
		status = Unsubmitted
	}
	return status, tip.Slot, err
}

func outputRefs(hash cardano.Hash32, count int) []cardano.OutRef {
	refs := make([]cardano.OutRef, count)
	for i := range refs {
		refs[i] = cardano.OutRef{TxHash: hash, Index: uint32(i)}
	}
	return refs
}
