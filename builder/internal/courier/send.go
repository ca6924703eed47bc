package courier

import (
	"context"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Why a step ends without confirming.
const (
	CodeCannotConfirm fault.Code = "cannot_confirm"
	CodeScriptFailed  fault.Code = "script_failed"
)

const (
	// How long one wait lasts, for a transaction that a node has taken and one that none has.
	waitAccepted = 50 * time.Second
	waitRefused  = 2 * time.Second
	// resendEvery is how often a waiting transaction is sent again, since a node that
	// restarts forgets it.
	resendEvery = 15 * time.Second
)

// send gets a signed transaction to the builder, making one first if need be.
func (r *run) send(ctx context.Context) error {
	if latest := r.latest(); latest != nil && len(latest.Witnesses) > 0 && !r.replace {
		// A repeated vector_execute may name a key that the first call left out.
		if len(r.unusedKeys()) > 0 {
			if err := r.sign(ctx); err != nil {
				return err
			}
		}
		return r.submit(ctx)
	}
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return fault.New(CodeTimedOut, "other payments were being sent for as long as this one could wait. Repeat the call.").Because(ctx.Err())
	}
	r.accepted = false
	if err := r.prepare(ctx); err != nil || r.record.Confirmed {
		return err
	}
	if err := r.sign(ctx); err != nil {
		return err
	}
	return r.submit(ctx)
}

// submission holds the whole transaction, which a builder may have forgotten.
type submission struct {
	CBOR      cardano.Hex  `json:"signedTxCbor"`
	Witnesses []tx.Witness `json:"witness"`
}

func (c *Courier) submitOnce(ctx context.Context, attempt journal.Attempt) (standing, error) {
	return Ask[standing](ctx, c.Builder, "vector_submit_transaction", submission{attempt.CBOR, attempt.Witnesses})
}

func (r *run) submit(ctx context.Context) error {
	latest := r.latest()
	receipt, err := r.submitOnce(ctx, *latest)
	if r.accepted = err == nil; receipt.Status == tracker.Confirmed {
		return r.confirm(ctx, latest.Hash)
	}
	switch fault.CodeOf(err) {
	case "maybe_submitted", "input_conflict", "already_confirmed":
		r.trouble = err // Only the chain can say what became of it.
		return nil
	case "expired":
		return r.giveUp("it has expired.")
	case "tx_rejected":
		// A replacement mends what a change of fees broke. A second refusal has another cause.
		if r.rejections++; r.rejections == 1 && r.step.built == nil {
			r.replace = true
			return nil
		}
	}
	return err
}

// giveUp has the latest attempt replaced, unless the caller chose that very transaction.
func (r *run) giveUp(why string) error {
	if built := r.step.built; built != nil {
		return fault.New(CodeCannotConfirm, "transaction %s cannot confirm: %s To try again, repeat the build with this hash as replaces, and execute that.", built.Hash, why)
	}
	r.replace = true
	return nil
}

type awaitQuery struct {
	TxHash  cardano.Hash32 `json:"txHash"`
	Timeout int            `json:"timeoutSeconds"`
}

type standing struct {
	Status tracker.Status `json:"status"`
	// ConfirmedAs is the transaction that took this one's place.
	ConfirmedAs cardano.Hash32 `json:"confirmedAs"`
	// Rival has spent one of its inputs.
	Rival cardano.Hash32 `json:"rival"`
}

// look asks where an attempt stands, and records the step as confirmed if it is.
func (r *run) look(ctx context.Context, attempt *journal.Attempt, wait time.Duration) (standing, error) {
	found, err := askWithin[standing](ctx, wait+callTimeout, r.Builder, "vector_await_transaction", awaitQuery{attempt.Hash, max(1, int(wait.Round(time.Second).Seconds()))})
	switch {
	case err != nil:
	case found.Status == tracker.Confirmed:
		err = r.confirm(ctx, attempt.Hash)
	case !found.ConfirmedAs.IsZero():
		err = r.confirm(ctx, found.ConfirmedAs)
	case found.Status == tracker.Conflicted && r.indexOf(found.Rival) >= 0:
		// A builder that has restarted no longer knows that the two belong together.
		err = r.confirm(ctx, found.Rival)
	case found.Status == tracker.Failed:
		err = fault.New(CodeScriptFailed, "transaction %s is in a block, but a script failed: it did nothing, and forfeited its collateral.", attempt.Hash)
	}
	return found, err
}

func (r *run) await(ctx context.Context, deadline time.Time) error {
	wait := waitRefused
	if r.accepted {
		wait = waitAccepted
	}
	// Sending goes on beside the wait, so that it never delays the news of a block.
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	go func(attempt journal.Attempt) {
		for sleep(waiting, resendEvery) {
			_, _ = r.submitOnce(waiting, attempt) // the next round acts on a refusal
		}
	}(*r.latest())
	found, err := r.look(ctx, r.latest(), min(wait, time.Until(deadline)))
	if err != nil || r.record.Confirmed || !found.Status.IsDead() {
		return err
	}
	return r.giveUp("it is " + string(found.Status) + ".")
}
