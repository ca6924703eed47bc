package courier

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
)

// Withdrawn is a step none of whose transactions can confirm.
const Withdrawn Status = "withdrawn"

// Withdraw finds what became of a step, and builds nothing. It is Confirmed, Pending while a
// signed transaction could still confirm, or else Withdrawn. The next Run of a withdrawn
// step builds from the arguments that it is then given. With a hosted builder, whose word is
// no proof, that transaction must still share an input with those that were signed.
func (c *Courier) Withdraw(ctx context.Context, step Step) (Outcome, error) {
	wallet, err := c.Wallet(ctx)
	if err != nil {
		return Outcome{}, err
	}
	r := &run{Courier: c, step: step, wallet: wallet}
	if r.record, err = c.recorded(ctx, wallet, step); err != nil {
		return Outcome{}, err
	}
	for _, attempt := range r.signed() {
		if attempt.Dead {
			continue
		}
		found, err := r.look(ctx, &attempt, 0)
		if found.Status == tracker.Unknown {
			_, _ = r.submitOnce(ctx, attempt) // even a refusal makes the builder track it
		}
		if err != nil || !found.Status.IsDead() || r.record.Confirmed {
			return r.outcome(), err
		}
	}
	if r.record.Confirmed {
		return r.outcome(), nil
	}
	withdrawn := r.record
	withdrawn.Arguments, withdrawn.Attempts = nil, nil
	if c.Hosted {
		withdrawn.Attempts = r.signed()
	}
	withdrawn.Withdrawn = len(withdrawn.Attempts)
	if err := r.save(ctx, withdrawn); err != nil {
		return r.outcome(), err
	}
	return Outcome{Status: Withdrawn}, nil
}
