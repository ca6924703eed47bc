package tracker

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// watch is one await: what it asks about, and the evidence so far.
type watch struct {
	// These do not change.
	subject target
	record  journal.Record // zero for a stranger's transaction
	depth   uint64

	// ancestry reaches further back once an input goes missing.
	ancestry atomic.Pointer[ancestry]

	// Each loop keeps its own notes.
	nodeNotes  nodeNotes
	indexNotes indexNotes

	// nodeAsked is closed once the node has answered or failed for the first time.
	nodeAsked chan struct{}
	// changed wakes the await.
	changed chan struct{}

	mu         sync.Mutex
	evidence   Evidence
	heardIndex bool
	// rivals were submitted here with an input that the subject needs.
	rivals []target
	// nodeRival and indexRival are the deepest that each source has in a block.
	nodeRival, indexRival Rival
	suspicion             suspicion
}

// suspicion is what the node hints at. It proves nothing, since the node may be
// behind, but it tells the index where proof is worth looking for.
type suspicion struct{ lostInput, overdue bool }

// newWatch takes a transaction that the journal cannot give for a stranger's.
func (t *Tracker) newWatch(ctx context.Context, hash cardano.Hash32, depth uint64) *watch {
	w := &watch{subject: strangersTarget(hash), depth: depth, nodeAsked: make(chan struct{}), changed: make(chan struct{}, 1)}
	w.evidence.NodeErr, w.evidence.IndexErr = silent(chain.Ogmios), silent(chain.Koios)
	if record, known, _ := t.journal.Get(ctx, hash); known {
		w.subject, w.record = targetOf(record), record
		w.evidence.Built, w.evidence.Submitted = true, record.IsSubmitted()
	}
	w.ancestry.Store(t.ancestryOf(ctx, w.record, 0))
	return w
}

// update changes what mu guards, and wakes the await.
func (w *watch) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

func (w *watch) read() (evidence Evidence, heardNode, heardIndex bool) {
	heardNode = w.hasAskedNode()
	w.mu.Lock()
	defer w.mu.Unlock()
	evidence = w.evidence
	evidence.Rival = deeper(w.nodeRival, w.indexRival)
	return evidence, heardNode, w.heardIndex
}

func (w *watch) hasAskedNode() bool {
	select {
	case <-w.nodeAsked:
		return true
	default:
		return false
	}
}

func (w *watch) leads() ([]target, suspicion) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.rivals, w.suspicion
}

// deepestRival picks among the rivals that a source has placed. One whose scripts
// failed spent only its collateral, and is no rival.
func (w *watch) deepestRival(rivals []target, place func(target) Placement) (deepest Rival) {
	for _, rival := range rivals {
		if placement := place(rival); placement.Scripts == ScriptsPassed {
			deepest = deeper(deepest, Rival{Hash: rival.hash, Depth: placement.Depth, SameJob: rival.job == w.subject.job})
		}
	}
	return deepest
}

// deeper prefers, of two that are equally deep, the one that did the same job.
func deeper(a, b Rival) Rival {
	if b.Depth > a.Depth || b.Depth == a.Depth && b.SameJob {
		return b
	}
	return a
}

// needs reports whether the subject cannot enter a block once ref is spent.
func (w *watch) needs(ref cardano.OutRef) bool {
	return slices.Contains(w.ancestry.Load().inputs, ref) || slices.Contains(w.record.Reads, ref)
}
