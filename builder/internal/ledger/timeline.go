package ledger

import (
	"errors"
	"math"
	"time"
)

// Era is a stretch of the chain with one slot length and one epoch length.
type Era struct {
	StartSlot, StartEpoch uint64
	StartOffset           time.Duration // from the system start
	SlotLength            time.Duration
	EpochLength           uint64
	SafeZone              uint64 // slots past the tip whose time is certain; 0 if unbounded
}

// Timeline converts between slots, times and epochs.
type Timeline struct {
	start time.Time
	eras  []Era
}

// NewTimeline takes the system start and the eras, oldest first.
func NewTimeline(start time.Time, eras []Era) (Timeline, error) {
	if len(eras) == 0 {
		return Timeline{}, errors.New("the chain has no eras")
	}
	for _, era := range eras {
		if era.SlotLength < time.Millisecond || era.EpochLength == 0 {
			return Timeline{}, errors.New("an era has no slot length or no epoch length")
		}
	}
	return Timeline{start: start, eras: eras}, nil
}

// Start is the system start.
func (t Timeline) Start() time.Time { return t.start }

// Time is when the slot begins.
func (t Timeline) Time(slot uint64) time.Time {
	era := t.last(func(e Era) bool { return e.StartSlot <= slot })
	slots := min(slot-era.StartSlot, uint64(math.MaxInt64/era.SlotLength))
	return t.start.Add(era.StartOffset).Add(time.Duration(slots) * era.SlotLength)
}

// Slot is the slot that holds the moment, or the first if that is before the start.
func (t Timeline) Slot(moment time.Time) uint64 {
	elapsed := max(moment.Sub(t.start), t.eras[0].StartOffset)
	era := t.last(func(e Era) bool { return e.StartOffset <= elapsed })
	return era.StartSlot + uint64((elapsed-era.StartOffset)/era.SlotLength)
}

// SlotFrom is the first slot that begins at or after the moment.
func (t Timeline) SlotFrom(moment time.Time) uint64 { return t.Slot(moment.Add(-time.Nanosecond)) + 1 }

// Epoch is the epoch that holds the slot.
func (t Timeline) Epoch(slot uint64) uint64 {
	era := t.last(func(e Era) bool { return e.StartSlot <= slot })
	return era.StartEpoch + (slot-era.StartSlot)/era.EpochLength
}

// Horizon is the first slot whose time a node at tip will not forecast: the end of
// the epoch in which its safe zone ends. A transaction that runs scripts must have
// its validity bounds before it.
func (t Timeline) Horizon(tip uint64) uint64 {
	era := t.last(func(e Era) bool { return e.StartSlot <= tip })
	if era.SafeZone == 0 {
		return math.MaxUint64
	}
	return era.StartSlot + ((tip-era.StartSlot+era.SafeZone)/era.EpochLength+1)*era.EpochLength
}

func (t Timeline) last(hasBegun func(Era) bool) Era {
	i := len(t.eras) - 1
	for i > 0 && !hasBegun(t.eras[i]) {
		i--
	}
	return t.eras[i]
}
