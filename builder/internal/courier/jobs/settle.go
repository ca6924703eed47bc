package jobs

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// settler ends escrows for one side.
type settler struct {
	client
	// takes reports whether this side takes the next action now. Accepting needs the keys.
	takes func(standing) bool
	keys  []string
	// mayPay is the outputRule of each action.
	mayPay func(action, int, cardano.Output) bool
	// record applies an edit to the job's escrow in the journal.
	record func(func(*escrow)) error
}

func (s settler) step(ctx context.Context, e escrow, a action) courier.Step {
	step := courier.Step{
		Key: fmt.Sprintf("escrow/%s/%d/%s", a, e.Settlements, e.Ref), Tool: buildTool + string(a),
		Reason: fmt.Sprintf("To %s escrow %s", a, e.Ref), Settles: true,
		Check: s.paysOnly(ctx, func(index int, output cardano.Output) bool { return s.mayPay(a, index, output) }),
	}
	if a == accept {
		step.Keys = s.keys
	}
	return step
}

// follow looks at an escrow once, and settles it if that is due.
func (s settler) follow(ctx context.Context, e escrow) error {
	now, unseen := s.look(ctx, e)
	if noted := e.noting(now); unseen == nil && noted != e {
		if err := s.record(func(e *escrow) { *e = e.noting(now) }); err != nil {
			return err
		}
	}
	return cmp.Or(s.settle(ctx, e, now), unseen)
}

// settle does what an escrow's standing calls for. That is zero if it could not be read,
// and a settlement that was begun earlier may be why.
func (s settler) settle(ctx context.Context, e escrow, now standing) error {
	if s.takes(now) {
		return s.take(ctx, e, now)
	}
	if e.Settling != "" {
		out, err := s.Withdraw(ctx, s.step(ctx, e, e.Settling))
		if out.Status == courier.Confirmed {
			return s.confirmed(e, out, now.isSpent())
		}
		// Our own is awaited, unless the chain shows that someone else's came first.
		if out.Status != courier.Withdrawn && now.SettledBy.IsZero() || out.TxHash == now.SettledBy {
			return err
		}
	}
	if now.SettledBy.IsZero() {
		return nil
	}
	// A fork could still undo the other side's settlement, and leave the escrow to us.
	verdict, err := courier.Ask[struct {
		Status courier.Status `json:"status"`
	}](ctx, s.Builder, "vector_await_transaction", struct {
		TxHash  cardano.Hash32 `json:"txHash"`
		Timeout int            `json:"timeoutSeconds"`
	}{now.SettledBy, 1})
	if verdict.Status != courier.Confirmed {
		return err
	}
	return s.record(func(e *escrow) { e.end(now.State) })
}

func (s settler) take(ctx context.Context, e escrow, now standing) error {
	if e.Settling != now.Next {
		if err := s.record(func(e *escrow) { e.Settling = now.Next }); err != nil {
			return err
		}
		e.Settling = now.Next
	}
	// A hosted builder can ask for another settlement by claiming that the last one spent a
	// stranger's copy of the escrow. Each could really be paid from the wallet, so only the first
	// may be an Accept, which pays the supplier. The others cost only a fee.
	const maxHostedSettlements = 3
	if s.Hosted && (e.Settlements >= maxHostedSettlements || e.Settlements > 0 && e.Settling == accept) {
		return mismatch("it would settle an escrow that was reported as settled")
	}
	step := s.step(ctx, e, e.Settling)
	out, err := run(ctx, s.client, step, e.locator, stepWait)
	if out.Status == courier.Confirmed {
		return s.confirmed(e, out, now.Evidence != "ambiguous" && !out.Repeated)
	}
	if fault.CodeOf(err) == courier.CodeCannotConfirm {
		_, _ = s.Withdraw(ctx, step) // a local builder then forgets the dead transactions, and may sign more
	}
	return cmp.Or(err, out.Trouble)
}

// confirmed records this side's settlement. Unless it is the last, it may have spent a
// stranger's copy, so the escrow is looked at again.
func (s settler) confirmed(before escrow, out courier.Outcome, isLast bool) error {
	return s.record(func(e *escrow) {
		if e.Settlements == before.Settlements {
			e.Settlements, e.Fees, e.Settling = e.Settlements+1, e.Fees+out.Fee, ""
		}
		if isLast {
			e.end(endings[before.Settling])
		}
	})
}

func (e *escrow) end(state State) {
	if e.Ended.IsZero() {
		e.State, e.Ended = state, time.Now()
	}
}

// noting leaves out an ending, since that needs confirming.
func (e escrow) noting(now standing) escrow {
	if e.isLive() && !now.isSpent() {
		e.State, e.Lock = now.State, now.Lock
	}
	return e
}
