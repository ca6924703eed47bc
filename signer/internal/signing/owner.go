package signing

import (
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
)

// Pause stops all signing. Anyone may, since it loosens nothing.
func Pause(log *audit.Log, by audit.Actor, reason string) error {
	return log.Restrict(audit.Restriction{By: by, Reason: reason})
}

// Owner is what only the command line can do. It needs no key, but a sealed wallet's log
// takes these acts only from a process that has the key.
type Owner struct{ Log *audit.Log }

// Act is something that loosens the signer.
type Act struct {
	Approve *Shown `json:"approve,omitzero"`
	// Resume ends a pause and a demotion. TrustClock first takes the owner's word that the
	// clock is right, and was once ahead.
	Resume     bool `json:"resume,omitzero"`
	TrustClock bool `json:"trustClock,omitzero"`
	// Accept puts a sealed wallet's policy in force, in place of the one whose digest is Replaces.
	Accept   *audit.Accepted `json:"accept,omitzero"`
	Replaces cardano.Hash32  `json:"replaces,omitzero"`
}

// Shown is a hold as the owner saw it. They read it from the file, which may have been changed.
type Shown struct {
	audit.Subject
	Digest cardano.Hash32 `json:"digest"`
}

// Do carries out an act.
func (o Owner) Do(act Act) error {
	if act.Resume {
		// The pause may be that of a failed check.
		if _, err := o.Log.Verify(nil); err != nil {
			return err
		}
	}
	return o.Log.Update(func(t *audit.Tx) error {
		switch {
		case act.Approve != nil:
			return approve(t, *act.Approve)
		case act.Accept != nil:
			return accept(t, *act.Accept, act.Replaces)
		case act.Resume:
			return resume(t, act.TrustClock)
		}
		return nil
	})
}

func approve(t *audit.Tx, shown Shown) error {
	hold, err := t.WaitingHold(shown.Subject)
	if err != nil {
		return err
	}
	held := heldTransaction{Hold: *hold}
	if err := held.read(t); err != nil {
		return err
	}
	if shownDigest(*hold, held.effects) != shown.Digest {
		return fault.New(audit.Unavailable, "%s was not approved: what you were shown is not what the signer holds. If that happens again, another program is changing the log.", hold.TxHash)
	}
	hold.Approved = true
	if err := t.StartHold(hold); err != nil {
		return err
	}
	records := []audit.Record{{Event: audit.Approved, By: audit.ByOwner, TxHash: hold.TxHash, Outflow: hold.Outflow}}
	if t.Unstrike(hold.TxHash) && t.Demoted && !t.Paused {
		records = append(records, audit.Record{Event: audit.Resumed, By: audit.BySigner, Note: "The owner approved every hold that led to the demotion."})
	}
	return t.Append(records...)
}

func accept(t *audit.Tx, next audit.Accepted, replaces cardano.Hash32) error {
	current, err := t.Accepted()
	if err != nil {
		return err
	}
	if current.Digest() != replaces {
		return fault.New(audit.Unavailable, "nothing was accepted: the changes that you were shown are not from the policy in force. If that happens again, another program is changing the log.")
	}
	return t.Accept(next)
}

func resume(t *audit.Tx, trustClock bool) error {
	if trustClock {
		note := "The log's clock was at " + t.Clock.Format(time.RFC3339) + "."
		if err := t.TrustClock(); err != nil {
			return err
		}
		if err := t.Append(audit.Record{Event: audit.ClockTrusted, By: audit.ByOwner, Note: note}); err != nil {
			return err
		}
	}
	return t.Append(audit.Record{Event: audit.Resumed, By: audit.ByOwner})
}

// Unlock records that a sealed wallet signs again. Approvals from before go back to waiting:
// an older copy of the log, put in place while the wallet was locked, could bring back used ones.
func (o Owner) Unlock() error {
	return o.Log.Update(func(t *audit.Tx) error {
		holds, err := t.Holds()
		for _, hold := range holds {
			if err == nil && hold.Approved {
				hold.Approved = false
				err = t.PutHold(hold)
			}
		}
		if err != nil {
			return err
		}
		return t.Append(audit.Record{Event: audit.Unlocked, By: audit.ByOwner})
	})
}
