package view

import (
	"slices"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// Calls that share one read of a large wallet lay the same pending transactions over
// it. Each would then hold copies of its own, 15 MB for 100,000 UTxOs, so they share
// those too.
const (
	largeList    = 4096
	copyLifetime = time.Second
	maxCopies    = 3
)

// edit names a list that never changes, by its place in memory, and what is done to it.
type edit struct {
	first  *cardano.UTxO
	length int
	change cardano.Hash32
}

var recentCopies = struct {
	sync.Mutex
	byEdit map[edit][]cardano.UTxO
}{byEdit: map[edit][]cardano.UTxO{}}

// stretch is the part list[start:end] of a list.
type stretch struct{ start, end int }

// edited gives some stretches of a sorted list, in rising order, with some UTxOs that it
// lacks. A large result may be shared, or the list itself.
func edited(list []cardano.UTxO, kept []stretch, added []cardano.UTxO) []cardano.UTxO {
	length := 0
	for _, part := range kept {
		length += part.end - part.start
	}
	if length < largeList {
		return editedCopy(list, kept, length, added)
	} else if length == len(list) && len(added) == 0 {
		return slices.Clip(list)
	}
	var change []byte
	for _, part := range kept {
		change = wire.Uint(wire.Uint(change, uint64(part.start)), uint64(part.end))
	}
	for _, utxo := range added {
		change = utxo.Ref.AppendCBOR(change)
	}
	key := edit{&list[0], len(list), cardano.Sum32(change)}
	recentCopies.Lock()
	defer recentCopies.Unlock()
	if recentCopies.byEdit[key] == nil {
		if len(recentCopies.byEdit) == maxCopies {
			clear(recentCopies.byEdit)
		}
		recentCopies.byEdit[key] = editedCopy(list, kept, length, added)
		time.AfterFunc(copyLifetime, func() {
			recentCopies.Lock()
			defer recentCopies.Unlock()
			delete(recentCopies.byEdit, key)
		})
	}
	return recentCopies.byEdit[key]
}

func editedCopy(list []cardano.UTxO, kept []stretch, length int, added []cardano.UTxO) []cardano.UTxO {
	result := make([]cardano.UTxO, 0, length+len(added))
	for _, part := range kept {
		result = append(result, list[part.start:part.end]...)
	}
	if result = append(result, added...); len(added) > 0 {
		cardano.SortUTxOs(result)
	}
	return result
}

// merge adds to a sorted list those of some distinct UTxOs that it lacks.
func merge(sorted, more []cardano.UTxO) []cardano.UTxO {
	return edited(sorted, []stretch{{0, len(sorted)}}, slices.DeleteFunc(slices.Clone(more), func(utxo cardano.UTxO) bool {
		_, found := cardano.SearchUTxOs(sorted, utxo.Ref)
		return found
	}))
}
