package journal

import (
	"context"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// MaxWait is how long a submitted transaction overlays, if it does not expire first.
const MaxWait = 3 * time.Hour

// Overlay holds the submitted transactions that bear on one UTxO query. Load it
// before asking the chain, so that what is settled meanwhile is in the answer.
type Overlay struct {
	records map[cardano.Hash32]Record
	asked   map[Key]bool
}

// Load finds what touches the addresses and references, and what that builds on.
func Load(ctx context.Context, store Store, addresses []cardano.Address, refs []cardano.OutRef) (Overlay, error) {
	o := Overlay{records: map[cardano.Hash32]Record{}, asked: map[Key]bool{}}
	var keys []Key
	for _, address := range addresses {
		keys = append(keys, AddressKey(address))
		o.asked[AddressKey(address)] = true
	}
	for _, ref := range refs {
		keys = append(keys, spenderKey(ref), hashKey(ref.TxHash))
	}
	// Parents are found by their address, which fetches a whole chain at once.
	for followed := map[Key]bool{}; len(keys) > 0; {
		records, err := store.Filed(ctx, keys)
		if err != nil {
			return o, err
		}
		keys = nil
		for _, record := range records {
			o.records[record.Hash] = record
			for _, input := range record.Inputs {
				if input.Unconfirmed && !o.asked[input.Holder] && !followed[input.Holder] {
					keys, followed[input.Holder] = append(keys, input.Holder), true
				}
			}
		}
	}
	return o, nil
}

// Without leaves some transactions out, and so also whatever builds on them.
func (o Overlay) Without(records []Record) Overlay {
	for _, record := range records {
		delete(o.records, record.Hash)
	}
	return o
}

// IsEmpty reports whether nothing is pending.
func (o Overlay) IsEmpty() bool { return len(o.records) == 0 }

// Elsewhere lists the records' inputs that the query's addresses do not cover.
// Apply must be told which of them are unspent.
func (o Overlay) Elsewhere() []cardano.OutRef {
	var refs []cardano.OutRef
	for _, record := range o.records {
		for _, input := range record.Inputs {
			if !o.asked[input.Holder] {
				refs = append(refs, input.Ref)
			}
		}
	}
	return refs
}

// Effect is what the pending transactions do to the UTxO set.
type Effect struct {
	// Waiting are those that can still confirm, parents first.
	Waiting []Record
	// Gone are those that have confirmed, expired or lost an input, as far as this one
	// answer shows. A rollback, or a node that was behind, can make one wait again.
	Gone    []Record
	SpentBy map[cardano.OutRef]cardano.Hash32
	// Created holds the outputs of Waiting, those in SpentBy included.
	Created []cardano.UTxO
}

// Apply works out the effect at a slot, given the chain's unspent outputs, sorted. A
// transaction is waiting exactly while all its inputs are there to be spent, so no
// index has to be asked whether it confirmed.
func (o Overlay) Apply(slot uint64, unspent []cardano.UTxO) Effect {
	walk := overlayWalk{
		Overlay: o, slot: slot, judged: map[cardano.Hash32]bool{}, unspent: unspent, changed: map[cardano.OutRef]bool{},
		effect: Effect{SpentBy: map[cardano.OutRef]cardano.Hash32{}},
	}
	records := make([]Record, 0, len(o.records))
	for _, record := range o.records {
		records = append(records, record)
	}
	// Of two that spend one input, the node has dropped the first to accept the second.
	slices.SortFunc(records, func(a, b Record) int {
		switch {
		case a.Unacknowledged == b.Unacknowledged:
			return b.SubmittedAt.Compare(a.SubmittedAt)
		case a.Unacknowledged:
			return 1
		default:
			return -1
		}
	})
	for _, record := range records {
		walk.judge(record)
	}
	return walk.effect
}

type overlayWalk struct {
	Overlay
	slot    uint64
	judged  map[cardano.Hash32]bool
	unspent []cardano.UTxO // sorted
	// changed says whether an output that a judged transaction makes or spends is available.
	changed map[cardano.OutRef]bool
	effect  Effect
}

func (w *overlayWalk) judge(record Record) {
	if w.judged[record.Hash] {
		return
	}
	w.judged[record.Hash] = true
	for _, input := range record.Inputs {
		if parent, ok := w.records[input.Ref.TxHash]; ok {
			w.judge(parent)
		}
	}
	expired := record.IsExpired(w.slot) || time.Since(record.SubmittedAt) > MaxWait
	if expired || slices.ContainsFunc(record.Inputs, func(input Input) bool { return !w.isAvailable(input.Ref) }) {
		w.effect.Gone = append(w.effect.Gone, record)
		return
	}
	decoded, err := tx.Decode(record.CBOR)
	if err != nil {
		return
	}
	w.effect.Waiting = append(w.effect.Waiting, record)
	for _, input := range record.Inputs {
		w.changed[input.Ref], w.effect.SpentBy[input.Ref] = false, record.Hash
	}
	for i, output := range decoded.Body.Outputs {
		if ref := (cardano.OutRef{TxHash: record.Hash, Index: uint32(i)}); !w.isAvailable(ref) {
			w.changed[ref] = true
			w.effect.Created = append(w.effect.Created, cardano.UTxO{Ref: ref, Output: output})
		}
	}
}

func (w *overlayWalk) isAvailable(ref cardano.OutRef) bool {
	available, changed := w.changed[ref]
	if !changed {
		_, available = cardano.SearchUTxOs(w.unspent, ref)
	}
	return available
}
