package tracker

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Past these bounds there is only less proof, and the index or expiry decides.
const (
	probedOutputs     = 32
	maxAncestryInputs = 500
	maxUndoneParents  = 32
	maxRivals         = 8
	maxGenerations    = 64
)

// target is a transaction to look for on the node, by its outputs.
type target struct {
	hash, job cardano.Hash32
	probes    []cardano.OutRef
	// outputs is how many its body has; -1 for a stranger's transaction.
	outputs int
	// mayFail is false for one that is known to run no Plutus script.
	mayFail bool
}

func strangersTarget(hash cardano.Hash32) target {
	return target{hash: hash, job: hash, probes: outputRefs(hash, 0, probedOutputs), outputs: -1, mayFail: true}
}

// targetOf probes the last outputs, where the change is, and the collateral's return.
func targetOf(record journal.Record) target {
	decoded, err := tx.Decode(record.CBOR)
	if err != nil {
		return strangersTarget(record.Hash)
	}
	outputs, mayFail := len(decoded.Body.Outputs), len(decoded.Body.Collateral) > 0
	end := outputs
	if mayFail {
		end++
	}
	return target{record.Hash, record.Job(), outputRefs(record.Hash, max(end-probedOutputs, 0), end), outputs, mayFail}
}

// ownOutputs are the probes that exist only if the scripts passed.
func (t target) ownOutputs() []cardano.OutRef {
	return slices.DeleteFunc(slices.Clone(t.probes), func(ref cardano.OutRef) bool { return int(ref.Index) >= t.outputs })
}

func outputRefs(hash cardano.Hash32, first, end int) (refs []cardano.OutRef) {
	for index := first; index < end; index++ {
		refs = append(refs, cardano.OutRef{TxHash: hash, Index: uint32(index)})
	}
	return refs
}

// unspent is one answer of the node.
type unspent map[cardano.OutRef]bool

func (u unspent) has(ref cardano.OutRef) bool { return u[ref] }

// place reads an answer. A transaction whose scripts failed leaves one output, numbered
// after those of its body, so a lone output of a stranger's could be either kind.
func (t target) place(answer unspent) Placement {
	found := slices.DeleteFunc(slices.Clone(t.probes), func(ref cardano.OutRef) bool { return !answer[ref] })
	switch {
	case len(found) == 0:
		return Placement{}
	case len(found) > 1 || int(found[0].Index) < t.outputs:
		return Placement{1, ScriptsPassed}
	case t.outputs >= 0:
		return Placement{1, ScriptsFailed}
	default:
		return Placement{1, ScriptsUnknown}
	}
}

// ancestry is a transaction and some of those that it builds on.
type ancestry struct {
	members map[cardano.Hash32]bool
	// inputs are the transaction's own and then its ancestors'.
	inputs  []cardano.OutRef
	holders []journal.Key
}

// ancestryOf follows the parents that were pending at the build, and up to inBlocks of
// those that were in a block, which a rollback can have undone since.
func (t *Tracker) ancestryOf(ctx context.Context, record journal.Record, inBlocks int) *ancestry {
	a := &ancestry{members: map[cardano.Hash32]bool{record.Hash: true}}
	for inputs := slices.Clone(record.Inputs); len(inputs) > 0 && len(a.inputs) < maxAncestryInputs; inputs = inputs[1:] {
		input := inputs[0]
		a.inputs = append(a.inputs, input.Ref)
		if !slices.Contains(a.holders, input.Holder) {
			a.holders = append(a.holders, input.Holder)
		}
		if !a.members[input.Ref.TxHash] && (input.Unconfirmed || inBlocks > 0) {
			if !input.Unconfirmed {
				inBlocks--
			}
			a.members[input.Ref.TxHash] = true
			parent, _, _ := t.journal.Get(ctx, input.Ref.TxHash) // without it, there is only less proof
			inputs = append(inputs, parent.Inputs...)
		}
	}
	return a
}

// rivalsOf lists the other transactions, submitted here, that spend an input of the ancestry.
func (t *Tracker) rivalsOf(ctx context.Context, a *ancestry) (rivals []target) {
	claimants, _ := journal.Claimants(ctx, t.journal, a.inputs) // a store that is down only gives less proof
	slices.SortFunc(claimants, func(a, b journal.Record) int { return b.SubmittedAt.Compare(a.SubmittedAt) })
	for _, claimant := range claimants {
		if !a.members[claimant.Hash] && len(rivals) < maxRivals {
			rivals = append(rivals, targetOf(claimant))
		}
	}
	return rivals
}

// descendantsOf follows a transaction's outputs through those submitted here. Any of
// them in a block proves it there too, after its own outputs are all spent.
func (t *Tracker) descendantsOf(ctx context.Context, parent target) (descendants []target) {
	for refs := parent.ownOutputs(); len(refs) > 0 && len(descendants) < maxGenerations; {
		children, _ := journal.Claimants(ctx, t.journal, refs) // likewise
		refs = nil
		for _, child := range children {
			descendant := targetOf(child)
			descendants, refs = append(descendants, descendant), append(refs, descendant.ownOutputs()...)
		}
	}
	return descendants
}
