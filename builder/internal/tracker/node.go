package tracker

import (
	"context"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const (
	// nodePause keeps an answer within half a second of its block. Most rounds ask only
	// for the tip.
	nodePause = 150 * time.Millisecond
	// recheck is how often the UTxOs are read while the tip stands still, since the two
	// answers may come from different nodes, and how often relatives are looked for.
	recheck = 2 * time.Second
	// freshnessCheck is how often the node is compared with the others.
	freshnessCheck = 10 * time.Second
)

type nodeNotes struct {
	tip                               chain.Point
	readAt, checkedAt, relativesFound time.Time
	descendants                       []target
}

// askNode looks for every awaited transaction in one UTxO query.
func (t *Tracker) askNode(ctx context.Context, watches []*watch) time.Duration {
	readTip := t.node.Tip
	if slices.ContainsFunc(watches, func(w *watch) bool { return time.Since(w.nodeNotes.checkedAt) > freshnessCheck }) {
		readTip = t.freshTip
		for _, w := range watches {
			w.nodeNotes.checkedAt = time.Now()
		}
	}
	tip, err := readTip(ctx)
	if err == nil {
		watches = slices.DeleteFunc(watches, func(w *watch) bool {
			return w.nodeNotes.tip == tip && time.Since(w.nodeNotes.readAt) < recheck
		})
		err = t.readLedger(ctx, tip, watches)
	}
	for _, w := range watches {
		w.update(func() {
			if err != nil && w.evidence.NodeErr != nil {
				w.evidence.NodeErr, w.suspicion = err, suspicion{lostInput: true, overdue: true}
			}
			if !w.hasAskedNode() {
				close(w.nodeAsked)
			}
		})
	}
	if err != nil {
		return recheck / 2
	}
	return nodePause
}

// freshTip moves to a better node if there is one. Even a stale one has evidence to give.
func (t *Tracker) freshTip(ctx context.Context) (chain.Point, error) {
	tip, err := t.node.FreshTip(ctx)
	if fault.CodeOf(err) == chain.Stale {
		return t.node.Tip(ctx)
	}
	return tip, err
}

func (t *Tracker) readLedger(ctx context.Context, tip chain.Point, watches []*watch) error {
	answer, err := t.unspent(ctx, probesOf(watches))
	if err != nil {
		return err
	}
	// A transaction that is neither found nor plainly waiting may be explained by a relative.
	hasNewRelatives := false
	for _, w := range watches {
		hasNewRelatives = t.findRelatives(ctx, w, answer) || hasNewRelatives
	}
	if hasNewRelatives {
		if answer, err = t.unspent(ctx, probesOf(watches)); err != nil {
			return err
		}
	}
	deep := t.measureDepths(ctx, watches, answer)
	place := func(target target) Placement {
		if placement, measured := deep[target.hash]; measured {
			return placement
		}
		return target.place(answer)
	}
	for _, w := range watches {
		own := place(w.subject)
		for _, descendant := range w.nodeNotes.descendants {
			if placement := place(descendant); placement.Depth > own.Depth && placement.Scripts == ScriptsPassed {
				own = placement
			}
		}
		w.nodeNotes.tip, w.nodeNotes.readAt = tip, time.Now()
		w.update(func() {
			w.evidence.Node, w.evidence.NodeErr, w.nodeRival = own, nil, w.deepestRival(w.rivals, place)
			w.suspicion = suspicion{lostInput: own.Depth == 0 && !w.isWaiting(answer), overdue: w.record.IsExpired(tip.Slot)}
		})
	}
	return nil
}

// targets lists all that the node is asked about for one watch.
func (w *watch) targets() []target {
	rivals, _ := w.leads()
	return slices.Concat([]target{w.subject}, rivals, w.nodeNotes.descendants)
}

func probesOf(watches []*watch) (refs []cardano.OutRef) {
	for _, w := range watches {
		refs = append(append(refs, w.ancestry.Load().inputs...), w.record.Reads...)
		for _, target := range w.targets() {
			refs = append(refs, target.probes...)
		}
	}
	slices.SortFunc(refs, cardano.OutRef.Compare)
	return slices.Compact(refs)
}

func (t *Tracker) unspent(ctx context.Context, refs []cardano.OutRef) (unspent, error) {
	utxos, err := t.node.UTxOsByRef(ctx, refs...)
	answer := make(unspent, len(utxos))
	for _, utxo := range utxos {
		answer[utxo.Ref] = true
	}
	return answer, err
}

// isWaiting reports whether the node has all that the transaction needs from blocks.
func (w *watch) isWaiting(answer unspent) bool {
	hasInputs := !slices.ContainsFunc(w.record.Inputs, func(input journal.Input) bool { return !input.Unconfirmed && !answer[input.Ref] })
	hasReads := !slices.ContainsFunc(w.record.Reads, func(ref cardano.OutRef) bool { return !answer[ref] })
	// Of a chain too long to follow to its start, nothing may show.
	hasStart := len(w.ancestry.Load().inputs) >= maxAncestryInputs || slices.ContainsFunc(w.ancestry.Load().inputs, answer.has)
	return hasInputs && hasReads && hasStart
}

// findRelatives reports whether it found any that the node has not been asked about.
func (t *Tracker) findRelatives(ctx context.Context, w *watch, answer unspent) bool {
	hasAllInputs := !slices.ContainsFunc(w.record.Inputs, func(input journal.Input) bool { return !answer[input.Ref] })
	if hasAllInputs || w.subject.place(answer).Depth > 0 || time.Since(w.nodeNotes.relativesFound) < recheck {
		return false
	}
	w.nodeNotes.relativesFound = time.Now()
	before := len(w.targets())
	if !w.isWaiting(answer) {
		w.ancestry.Store(t.ancestryOf(ctx, w.record, maxUndoneParents))
		w.nodeNotes.descendants = t.descendantsOf(ctx, w.subject)
	}
	rivals := t.rivalsOf(ctx, w.ancestry.Load())
	w.update(func() { w.rivals = rivals })
	return len(w.targets()) > before
}
