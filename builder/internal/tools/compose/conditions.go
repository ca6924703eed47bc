package compose

import (
	"fmt"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// Conditions is the arguments that a script may look at besides inputs and outputs.
type Conditions struct {
	ValidFrom  *moment   `json:"validFrom,omitzero" doc:"ISO time, POSIX ms or now"`
	ValidUntil *moment   `json:"validUntil,omitzero"`
	Signers    []kit.Key `json:"requiredSigners,omitzero" max:"32" doc:"Key hashes or addresses"`
}

// IsZero reports whether none is given.
func (c Conditions) IsZero() bool {
	return c.ValidFrom == nil && c.ValidUntil == nil && len(c.Signers) == 0
}

// AddTo rounds inwards to whole slots, so that a script sees an interval within the one
// asked for. A Plutus script needs an end whose time the node is sure of.
func (c Conditions) AddTo(intent *txbuild.Intent, env ledger.Env, runsPlutus bool, prefix string) error {
	for _, key := range c.Signers {
		intent.Signers = append(intent.Signers, cardano.Hash28(key))
	}
	now := tool.Time(env.Now())
	if c.ValidFrom != nil {
		start := c.ValidFrom.at(env)
		if !start.After(env.Timeline.Start()) {
			return fault.Invalid(prefix+"validFrom", "is %s, before the chain began. A number is POSIX milliseconds, not seconds or a slot.", tool.Time(start))
		}
		if intent.ValidFrom = env.Timeline.SlotFrom(start); intent.ValidFrom > env.Slot {
			return fault.Invalid(prefix+"validFrom", "is %s, and the chain's tip is only at %s. Build this once the chain has passed it.", tool.Time(start), now)
		}
	}
	if c.ValidUntil != nil {
		end, horizon := c.ValidUntil.at(env), env.Timeline.Horizon(env.Slot)
		if intent.ValidUntil = env.Timeline.Slot(end); intent.ValidUntil <= env.Slot {
			return fault.Invalid(prefix+"validUntil", "is %s, and the chain's tip is already at %s. A number is POSIX milliseconds.", tool.Time(end), now)
		}
		if runsPlutus && intent.ValidUntil >= horizon {
			return fault.Invalid(prefix+"validUntil", "must be before %s: the node can give scripts no later time.", tool.Time(env.Timeline.Time(horizon)))
		}
	}
	return nil
}

// moment is a bound of the validity interval.
type moment struct {
	time tool.Time
	now  bool
}

// UnmarshalText also reads "now", for the chain's tip.
func (m *moment) UnmarshalText(text []byte) error {
	if m.now = strings.EqualFold(string(text), "now"); m.now {
		return nil
	}
	if err := m.time.UnmarshalText(text); err != nil {
		return fmt.Errorf(`%w, or "now"`, err)
	}
	return nil
}

func (m *moment) at(env ledger.Env) time.Time {
	if m.now {
		return env.Now()
	}
	return time.Time(m.time)
}
