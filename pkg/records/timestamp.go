package records

import "time"

// Timestamp is a moment in a datum, in POSIX milliseconds.
type Timestamp int64

const (
	// slotsBelow is 1973 as milliseconds, and 3,000 years of a chain as slots.
	slotsBelow = 100_000_000_000
	// year10000 is the first moment that ISO 8601 cannot write.
	year10000 = 253_402_300_800_000
)

// At converts a time.
func At(t time.Time) Timestamp { return Timestamp(t.UnixMilli()) }

// Time converts for display. Some builders record a slot, so a small value is read
// as seconds since systemStart. An absurd value gives the zero time.
func (t Timestamp) Time(systemStart time.Time) time.Time {
	switch {
	case t <= 0 || t >= year10000:
		return time.Time{}
	case t < slotsBelow:
		return time.Unix(systemStart.Unix()+int64(t), 0).UTC()
	default:
		return time.UnixMilli(int64(t)).UTC()
	}
}

func (t *Timestamp) visit(c codec) { c.integer((*int64)(t)) }
