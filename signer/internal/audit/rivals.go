package audit

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// rivals are signed transactions that all spend one input, so that at most one of them
// can confirm. Each takes over what the earlier ones were charged, and pays only the
// difference. Any window therefore holds the dearest of those that were signed in it.
type rivals struct {
	ID uint64 `json:"id"`
	// Inputs are those that every one of them spends.
	Inputs []cardano.OutRef `json:"inputs"`
	// Charges has the parts that can be taken over, oldest first, by their series in hex.
	Charges map[string][]charge `json:"charges"`
}

type charge struct {
	Millisecond int64  `json:"at"`
	Quantity    uint64 `json:"quantity"`
}

// A charge beyond these bounds stays where it is, which errs on the safe side and keeps signing quick.
const (
	maxRivalCharges = 4
	maxLaterTotals  = 1000
)

func inputKey(input cardano.OutRef) []byte {
	return binary.BigEndian.AppendUint32(input.TxHash[:], input.Index)
}

// rivalsOf gives the rivals with the most coin to take over, narrowed to the inputs
// that this transaction spends too. Without any, it starts a new set.
func (t *Tx) rivalsOf(inputs []cardano.OutRef) (rivals, error) {
	best, most := rivals{ID: t.Rivals + 1, Inputs: inputs}, uint64(0)
	seen := map[uint64]bool{}
	for _, input := range inputs {
		id, found, err := getJSON[uint64](t.inputs, inputKey(input))
		if err != nil {
			return best, err
		}
		if !found || id <= t.RivalsForgotten || seen[id] {
			continue
		}
		seen[id] = true
		r, _, err := getJSON[rivals](t.rivals, seqKey(id))
		if err != nil {
			return best, err
		}
		r.Inputs = slices.DeleteFunc(r.Inputs, func(shared cardano.OutRef) bool { return !slices.Contains(inputs, shared) })
		if coin := within(r.Charges[coinSeries.String()], t.Now, Window); len(r.Inputs) > 0 && coin >= most {
			best, most = r, coin
		}
	}
	return best, nil
}

func (s series) String() string { return hex.EncodeToString(s) }

// within adds up the charges that still count in a window.
func within(charges []charge, now time.Time, window time.Duration) (sum uint64) {
	for _, c := range charges {
		if c.Millisecond >= now.Add(-window).UnixMilli() {
			sum += c.Quantity // together they are one transaction's cost, which fits
		}
	}
	return sum
}

// splitCharges divides earlier charges into those that move to a new signature, newest first, and those that stay.
func (t *Tx) splitCharges(s series, earlier []charge, quantity uint64) (moved, staying []charge) {
	staying = slices.Clone(earlier)
	for quantity > 0 && len(staying) > 0 {
		last := &staying[len(staying)-1]
		if len(t.keysFrom(s, last.Millisecond)) > maxLaterTotals {
			return moved, nil
		}
		part := min(quantity, last.Quantity)
		moved, quantity = append(moved, charge{last.Millisecond, part}), quantity-part
		if last.Quantity -= part; last.Quantity == 0 {
			staying = staying[:len(staying)-1]
		}
	}
	return moved, staying[max(0, len(staying)-maxRivalCharges+1):]
}

func (t *Tx) putRivals(r rivals) error {
	if r.ID > t.Rivals {
		t.Rivals = r.ID
		for _, input := range r.Inputs {
			if err := putJSON(t.inputs, inputKey(input), r.ID); err != nil {
				return err
			}
		}
	}
	return putJSON(t.rivals, seqKey(r.ID), r)
}
