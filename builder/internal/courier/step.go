package courier

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Step is one transaction that is to reach the chain exactly once.
type Step struct {
	// Key names the step among those of the signer's wallet.
	Key string
	// Details is a digest of what was asked. The same Key with others is refused.
	Details cardano.Hash32
	// Tool builds the transaction from Arguments and the signer's changeAddress. Both are
	// recorded with the first transaction, and any replacement is built from the record.
	Tool      string
	Arguments jsontext.Value
	// Covers is recorded likewise, for a job that divides a list among its steps.
	Covers int
	// Check, if set, can refuse a transaction before the signer sees it.
	Check func(*tx.Tx) error
	// Keys names the signer's keys that must sign. None means the wallet's.
	Keys []string
	// Reason is what the owner reads in the signer's log.
	Reason string
	// Settles marks a step that takes an escrow towards its end, which the Guard never stops.
	Settles bool

	// built is a transaction that the caller has seen, and that no other may replace.
	built *journal.Attempt
}

// Status is where a step or a job stands.
type Status string

// After Pending and Held, the same call goes on from there.
const (
	Confirmed Status = "confirmed"
	Pending   Status = "pending"
	Held      Status = "held"
)

// Outcome is how far a step has come.
type Outcome struct {
	Status Status
	// TxHash is zero if nothing has been built.
	TxHash cardano.Hash32
	Fee    amount.Lovelace
	// Built is the build tool's result, without the transaction's bytes.
	Built  jsontext.Value
	Covers int
	Began  time.Time
	// Repeated marks a step that had confirmed before this call.
	Repeated bool
	// Signed marks a step that may confirm, and Accepted one that a node has taken.
	Signed, Accepted bool
	// Trouble is the last failure that a pending step met, if it has not got past it.
	Trouble error
	Hold    Hold
}

// Pauses after a failure start short and double.
const (
	firstPause   = 250 * time.Millisecond
	longestPause = 4 * time.Second
)

// passing lists the failures after which the same call may well succeed.
var passing = []fault.Code{
	"upstream_unavailable", "remote_unavailable", "rate_limited", "too_many_calls", "server_busy", "shutting_down", CodeTimedOut,
	"still_open", "already_confirmed", codeStale,
}

// run is one call's work on a step.
type run struct {
	*Courier
	step   Step
	wallet cardano.Address
	record journal.Step
	// submitOnly ends the run as soon as a node has taken the transaction, and justSent
	// begins it at that point.
	submitOnly, justSent bool
	// replace is set once the latest attempt is not worth sending again.
	replace    bool
	rejections int
	accepted   bool
	trouble    error
}

// Run takes a step as far as it can go by the deadline. With a deadline that has passed,
// it still builds, signs and submits, but does not wait for a block.
//
// Whatever happens, running the same step again is safe: at most one of its transactions
// can confirm. With an error, the Outcome still says whether one was built.
func (c *Courier) Run(ctx context.Context, step Step, deadline time.Time) (Outcome, error) {
	wallet, err := c.Wallet(ctx)
	if err != nil {
		return Outcome{}, err
	}
	return (&run{Courier: c, step: step, wallet: wallet}).until(ctx, deadline)
}

func (r *run) until(ctx context.Context, deadline time.Time) (Outcome, error) {
	err := r.load(ctx)
	if err != nil {
		return Outcome{}, err
	}
	repeated := r.record.Confirmed
	if !repeated {
		err = r.persist(ctx, deadline)
	}
	out := r.outcome()
	if out.Repeated = repeated; out.Status != Confirmed && fault.CodeOf(err) == CodeHeld {
		out.Status, out.Hold = Held, HoldOf(err)
		return out, nil
	}
	return out, err
}

func (r *run) outcome() Outcome {
	out := Outcome{
		Status: Pending, Covers: r.record.Covers, Began: r.record.Began,
		Signed: r.record.Confirmed || len(r.signed()) > r.record.Withdrawn, Accepted: r.accepted, Trouble: r.trouble,
	}
	if latest := r.latest(); latest != nil {
		out.TxHash, out.Fee, out.Built = latest.Hash, latest.Fee, latest.Result
	}
	if r.record.Confirmed {
		out.Status, out.Trouble = Confirmed, nil
	}
	return out
}

// persist repeats a round of sending and waiting. Once something is signed, a failure
// that may pass is no error: the payment could confirm regardless.
func (r *run) persist(ctx context.Context, deadline time.Time) error {
	for pause := firstPause; !r.record.Confirmed; {
		r.trouble = nil
		err := r.round(ctx, deadline)
		if errors.Is(err, errOvertaken) {
			if err := r.load(ctx); err != nil {
				return err
			}
			continue
		}
		if err != nil && ctx.Err() == nil && !slices.Contains(passing, fault.CodeOf(err)) {
			return err
		}
		switch {
		case err != nil:
			r.trouble = err
		case r.record.Confirmed || r.replace:
			continue
		case r.accepted && r.submitOnly:
			return nil
		case r.accepted:
			pause = firstPause
		}
		// With nothing signed, the caller is better served by the failure than by a long wait.
		unsigned := len(r.signed()) == 0
		if unsigned && pause == longestPause || time.Until(deadline) < pause || !sleep(ctx, pause) {
			if unsigned {
				return err
			}
			return nil
		}
		pause = min(2*pause, longestPause)
	}
	return nil
}

// round looks at a transaction that no node took even past the deadline, since only
// that can show that it must be replaced.
func (r *run) round(ctx context.Context, deadline time.Time) error {
	if r.justSent && len(r.latest().Witnesses) > 0 {
		r.justSent, r.accepted = false, true
	} else if err := r.send(ctx); err != nil || r.record.Confirmed || r.replace {
		return err
	}
	if r.accepted && (r.submitOnly || !time.Now().Before(deadline)) {
		return nil
	}
	return r.await(ctx, deadline)
}

func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}
