package courier

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const (
	maxKey = 200 // bytes
	// maxUnconfirmed bounds the chain of a list's transactions that await a block.
	maxUnconfirmed = 40
	// maxHolds lets the owner approve several parts of a list at one sitting, and stays
	// well under the number of holds that demotes a signer.
	maxHolds = 3
)

// Job is how an order or a sweep is to be carried out.
type Job struct {
	// Key makes it happen once, however often it is asked for.
	Key      string
	Deadline time.Time
	// Progress, if set, is told how many payments are submitted and how many confirmed.
	Progress func(submitted, confirmed int)
}

// CheckKey refuses an idempotency key that is empty or too long.
func CheckKey(key string) error {
	if key == "" || len(key) > maxKey {
		return fault.Invalid("idempotencyKey", "must have 1 to %d bytes. Name what is being paid for, such as the invoice's number.", maxKey)
	}
	return nil
}

// Pay makes an order's payments exactly once, in as many transactions as they need. It
// returns when all have confirmed, some are held, or the deadline has passed.
func (c *Courier) Pay(ctx context.Context, order Order, job Job) (Receipt, error) {
	p := &payout{Courier: c, order: order, job: job, Receipt: Receipt{Payments: len(order.Payments)}}
	err := CheckKey(job.Key)
	if err == nil {
		p.wallet, err = c.Wallet(ctx)
	}
	if err == nil {
		err = p.pay(ctx)
	}
	if err != nil && ctx.Err() != nil && len(p.Steps) > 0 {
		return p.Receipt, nil // Out of time: the receipt says how far it came.
	}
	return p.Receipt, err
}

// Begun reports when the key first built anything for an order or a sweep, or the zero time.
func (c *Courier) Begun(ctx context.Context, details cardano.Hash32, key string) (time.Time, error) {
	wallet, err := c.Wallet(ctx)
	if err != nil {
		return time.Time{}, err
	}
	record, err := c.recorded(ctx, wallet, partOf(details, key, 0))
	if len(record.Attempts) == 0 {
		return time.Time{}, err
	}
	return record.Began, err
}

// partOf names a step by its first payment. How many follow is in its record, so that
// a later run divides the list as the first did.
func partOf(details cardano.Hash32, key string, start int) Step {
	return Step{Key: fmt.Sprintf("pay/%d/%s", start, key), Details: details, Tool: outputsTool, Reason: "Payment " + key}
}

type payout struct {
	*Courier
	Receipt
	order  Order
	job    Job
	wallet cardano.Address
	// parts has the step of each of the receipt's outcomes. Those before awaited need no more waiting.
	parts   []Step
	awaited int
	// The counts are of payments, but for holds.
	submitted, confirmed, holds int
}

// pay submits each transaction on the change of the one before, without waiting for blocks.
func (p *payout) pay(ctx context.Context) error {
	for start := 0; start < p.Payments && p.holds < maxHolds; {
		outcome, err := p.send(ctx, start)
		if err != nil {
			return err
		}
		if outcome.Status == Pending && !outcome.Accepted {
			return nil
		}
		start += outcome.Covers
		if done, err := p.awaitUpTo(ctx, len(p.parts)-maxUnconfirmed); !done {
			return err
		}
	}
	_, err := p.awaitUpTo(ctx, len(p.parts))
	return err
}

// send submits the part that begins at start, making it smaller until its inputs fit too.
func (p *payout) send(ctx context.Context, start int) (Outcome, error) {
	step := partOf(p.order.Details, p.job.Key, start)
	record, err := p.recorded(ctx, p.wallet, step)
	if err != nil {
		return Outcome{}, err
	}
	isNew := len(record.Attempts) == 0
	step.Covers = p.order.fitting(start)
	if isNew && start == 0 && step.Covers < p.Payments {
		if err := p.Preflight(ctx, p.order); err != nil {
			return Outcome{}, err
		}
	}
	for ; ; step.Covers /= 2 {
		if isNew {
			request, err := p.request(ctx, p.order.Payments[start:start+step.Covers])
			if err == nil {
				step.Arguments, err = json.Marshal(request)
			}
			if err != nil {
				return Outcome{}, err
			}
		}
		sending := run{Courier: p.Courier, step: step, wallet: p.wallet, submitOnly: true}
		outcome, err := sending.until(ctx, p.job.Deadline)
		if fault.CodeOf(err) == fault.TooLarge && outcome.TxHash.IsZero() && step.Covers > 1 {
			continue
		}
		if !outcome.TxHash.IsZero() {
			p.parts, p.Steps = append(p.parts, step), append(p.Steps, Outcome{})
			p.note(len(p.parts)-1, outcome)
		}
		return outcome, p.blame(ctx, err, outcome)
	}
}

// blame names the payment that a refused build complains of.
func (p *payout) blame(ctx context.Context, err error, outcome Outcome) error {
	if fault.CodeOf(err) == "below_minimum" && outcome.TxHash.IsZero() && len(p.parts) == 0 && p.Payments > 1 {
		if named := p.Preflight(ctx, p.order); named != nil {
			return named
		}
	}
	return err
}

// awaitUpTo reports whether each of the first parts is now confirmed or held.
func (p *payout) awaitUpTo(ctx context.Context, parts int) (done bool, err error) {
	for ; p.awaited < parts; p.awaited++ {
		if p.Steps[p.awaited].Status == Pending && time.Now().Before(p.job.Deadline) {
			waiting := run{Courier: p.Courier, step: p.parts[p.awaited], wallet: p.wallet, justSent: true}
			outcome, err := waiting.until(ctx, p.job.Deadline)
			if !outcome.TxHash.IsZero() {
				p.note(p.awaited, outcome)
			}
			if err != nil {
				return false, err
			}
		}
		if p.Steps[p.awaited].Status == Pending {
			return false, nil
		}
	}
	return true, nil
}

func (p *payout) note(part int, outcome Outcome) {
	if outcome.Status == Held {
		p.holds++
	} else if p.Steps[part].Status == "" {
		p.submitted += outcome.Covers
	}
	if outcome.Status == Confirmed {
		p.confirmed += outcome.Covers
	}
	if p.Steps[part] = outcome; p.job.Progress != nil {
		p.job.Progress(p.submitted, p.confirmed)
	}
}
