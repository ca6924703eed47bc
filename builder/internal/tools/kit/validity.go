package kit

import (
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// Validity is embedded in the arguments of a build whose validator wants both
// validity bounds, at most an hour apart.
type Validity struct {
	Minutes int `json:"valid_minutes" default:"30" min:"1" max:"59"`
}

// Backdating is how long before the tip an interval opens, so that a node which is a
// few blocks behind accepts the transaction.
const Backdating = time.Minute

// Interval is a transaction's validity, as slots and as the times that validators see.
type Interval struct {
	From, Until uint64
	records.Span
}

// Interval lasts for the minutes that were asked for.
func (v Validity) Interval(env ledger.Env) Interval {
	return IntervalUntil(env, env.Now().Add(time.Duration(v.Minutes)*time.Minute))
}

// IntervalUntil opens just before the tip. Both ends are rounded down to their slots.
func IntervalUntil(env ledger.Env, until time.Time) Interval {
	first, end := env.Timeline.Slot(env.Now().Add(-Backdating)), env.Timeline.Slot(until)
	return Interval{first, end, records.Span{Lo: records.At(env.Timeline.Time(first)), Hi: records.At(env.Timeline.Time(end))}}
}

// Bound makes the interval an intent's.
func (i Interval) Bound(intent *txbuild.Intent) {
	intent.ValidFrom, intent.ValidUntil = i.From, i.Until
}
