package txbuild

import (
	"cmp"
	"container/heap"
	"iter"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// candidate is a UTxO with what it is worth to a selection.
type candidate struct {
	utxo  *cardano.UTxO
	worth uint64
}

// ranking is a heap, since a transaction takes a few of what may be 100,000 candidates.
type ranking []candidate

// best yields the candidates by falling worth, and among equals those with the fewest
// tokens first. It reorders them.
func (r ranking) best() iter.Seq[candidate] {
	return func(yield func(candidate) bool) {
		for heap.Init(&r); len(r) > 0; {
			if !yield(heap.Pop(&r).(candidate)) {
				return
			}
		}
	}
}

func (r *ranking) Less(i, j int) bool {
	a, b := (*r)[i], (*r)[j]
	if order := cmp.Or(cmp.Compare(b.worth, a.worth), cmp.Compare(len(a.utxo.Value.Tokens), len(b.utxo.Value.Tokens))); order != 0 {
		return order < 0
	}
	return a.utxo.Ref.Compare(b.utxo.Ref) < 0
}

func (r *ranking) Len() int      { return len(*r) }
func (r *ranking) Swap(i, j int) { (*r)[i], (*r)[j] = (*r)[j], (*r)[i] }
func (r *ranking) Push(c any)    { *r = append(*r, c.(candidate)) }

func (r *ranking) Pop() any {
	last := (*r)[len(*r)-1]
	*r = (*r)[:len(*r)-1]
	return last
}
