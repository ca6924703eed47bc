package backend

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/pending"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Status is where a transaction stands.
type Status string

// Only Expired and Failed are proof that a payment will never be made.
const (
	Confirmed Status = "confirmed"
	// Failed is in a block, but a script failed and only the collateral was taken.
	Failed  Status = "failed"
	Expired Status = "expired"
	Pending Status = "pending"
	// Unsubmitted was built here, and is not known to have reached a node.
	Unsubmitted Status = "unsubmitted"
	Unknown     Status = "unknown"
)

// IsFinal reports whether waiting can change nothing.
func (s Status) IsFinal() bool { return s == Confirmed || s == Failed || s == Expired }

// probedOutputs is how many of a transaction's outputs are looked for on the node.
const probedOutputs = 32

// Status asks the node first, since the index trails it and may be down.
func (b *Backend) Status(ctx context.Context, hash cardano.Hash32) (Status, error) {
	record, known, err := b.Pending.Get(ctx, hash)
	if err != nil || !known {
		return b.strangersStatus(ctx, hash)
	}
	status, nodeErr := b.nodeStatus(ctx, record)
	if status == Unknown {
		if status, err = b.indexStatus(ctx, hash); status == Unknown {
			return Unknown, nodeErr
		}
	}
	return status, err
}

func (b *Backend) strangersStatus(ctx context.Context, hash cardano.Hash32) (Status, error) {
	indexCtx, cancel := context.WithTimeout(ctx, SideQuery)
	defer cancel()
	status, err := b.indexStatus(indexCtx, hash)
	if err == nil {
		return status, nil
	}
	if outputs, _ := b.Chain.UTxOsByRef(ctx, outputRefs(hash, probedOutputs)...); len(outputs) > 0 {
		return Confirmed, nil
	}
	return Unknown, err
}

func (b *Backend) indexStatus(ctx context.Context, hash cardano.Hash32) (Status, error) {
	if inBlock, err := b.Chain.InBlock(ctx, hash); err != nil || !inBlock {
		return Unknown, err
	}
	if infos, _ := b.Chain.TxInfo(ctx, hash); len(infos) == 1 && infos[0].ScriptsFailed {
		return Failed, nil
	}
	return Confirmed, nil
}

// nodeStatus reads the UTxO set. An output proves that the transaction is in a block,
// and an unspent input, its own or an ancestor's, that it is not.
func (b *Backend) nodeStatus(ctx context.Context, record pending.Record) (Status, error) {
	decoded, err := tx.Decode(record.CBOR)
	if err != nil {
		return Unknown, err
	}
	// The tip comes first, so that an input found unspent was so past that slot.
	tip, err := b.Chain.Tip(ctx)
	if err != nil {
		return Unknown, err
	}
	refs := slices.Concat(outputRefs(record.Hash, min(len(decoded.Body.Outputs), probedOutputs)), b.ancestralInputs(ctx, record))
	unspent, err := b.Chain.UTxOsByRef(ctx, refs...)
	switch {
	case len(unspent) == 0:
		return Unknown, err
	case slices.ContainsFunc(unspent, func(utxo cardano.UTxO) bool { return utxo.Ref.TxHash == record.Hash }):
		return Confirmed, nil
	case record.ValidUntil != 0 && tip.Slot >= record.ValidUntil:
		return Expired, nil
	case record.SubmittedAt.IsZero():
		return Unsubmitted, nil
	default:
		return Pending, nil
	}
}

// maxAncestralInputs bounds the walk up a long chain of payments.
const maxAncestralInputs = 500

func (b *Backend) ancestralInputs(ctx context.Context, record pending.Record) []cardano.OutRef {
	var refs []cardano.OutRef
	visited := map[cardano.Hash32]bool{}
	for inputs := slices.Clone(record.Inputs); len(inputs) > 0 && len(refs) < maxAncestralInputs; inputs = inputs[1:] {
		input := inputs[0]
		refs = append(refs, input.Ref)
		if input.Unconfirmed && !visited[input.Ref.TxHash] {
			visited[input.Ref.TxHash] = true
			parent, _, _ := b.Pending.Get(ctx, input.Ref.TxHash) // without it, there is only less proof
			inputs = append(inputs, parent.Inputs...)
		}
	}
	return refs
}

func outputRefs(hash cardano.Hash32, count int) []cardano.OutRef {
	refs := make([]cardano.OutRef, count)
	for i := range refs {
		refs[i] = cardano.OutRef{TxHash: hash, Index: uint32(i)}
	}
	return refs
}
