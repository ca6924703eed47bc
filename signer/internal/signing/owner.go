package signing

import (
	"time"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/preview"
)

// Pause stops all signing. Anyone may, since it loosens nothing.
func Pause(log *audit.Log, by audit.Actor, reason string) error {
	return log.Update(func(t *audit.Tx) error {
		return t.Append(audit.Record{Event: audit.Paused, By: by, Reason: preview.Line(reason, MaxReason)})
	})
}

// Owner is what only the command line can do. It needs no key.
type Owner struct{ Log *audit.Log }

// Approve lets the agent's next request for this one transaction succeed.
func (o Owner) Approve(w Waiting) error {
	return o.answer(w, audit.Approved, func(t *audit.Tx, hold audit.Hold) error {
		hold.Approved = true
		if t.Unstrike(hold.TxHash) && t.Demoted && !t.Paused {
			if err := t.Append(audit.Record{Event: audit.Resumed, By: audit.BySigner, Note: "The owner approved every hold that led to the demotion."}); err != nil {
				return err
			}
		}
		return t.StartHold(&hold)
	})
}

// Deny refuses this one transaction for good, even if it had been approved.
func (o Owner) Deny(w Waiting) error {
	return o.answer(w, audit.Denied, func(t *audit.Tx, hold audit.Hold) error { return t.Settle(hold.Subject, audit.Denied) })
}

func (o Owner) answer(w Waiting, event audit.Event, apply func(*audit.Tx, audit.Hold) error) error {
	return o.Log.Update(func(t *audit.Tx) error {
		hold, err := t.Hold(audit.Subject{TxHash: w.Effects.Body.Hash, Wallet: w.Wallet})
		if err != nil {
			return err
		}
		if hold == nil {
			return fault.New(fault.NotFound, "%s no longer waits: it has expired, or been signed or denied.", w.Effects.Body.Hash)
		}
		if err := apply(t, *hold); err != nil {
			return err
		}
		return t.Append(audit.Record{Event: event, By: audit.ByOwner, TxHash: w.Effects.Body.Hash, Outflow: hold.Outflow})
	})
}

// Resume ends a pause and a demotion, and reports whether there was either.
func (o Owner) Resume() (wasStopped bool, err error) {
	err = o.Log.Update(func(t *audit.Tx) error {
		wasStopped = t.Paused || t.Demoted
		return t.Append(audit.Record{Event: audit.Resumed, By: audit.ByOwner})
	})
	return wasStopped, err
}

// TrustClock takes the owner's word that the clock is right, and was once ahead.
func (o Owner) TrustClock() error {
	return o.Log.Update(func(t *audit.Tx) error {
		note := "The log's clock was at " + t.Clock.Format(time.RFC3339) + "."
		if err := t.TrustClock(); err != nil {
			return err
		}
		return t.Append(audit.Record{Event: audit.ClockTrusted, By: audit.ByOwner, Note: note})
	})
}
