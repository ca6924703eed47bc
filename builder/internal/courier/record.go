package courier

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// CodeKeyReused refuses an idempotency key that belongs to something else.
const CodeKeyReused fault.Code = "key_reused"

// errOvertaken means that another process has changed the step's record.
var errOvertaken = errors.New("another process has taken this step further")

// WalletKey puts a name among a wallet's own, since several wallets can share a journal.
func WalletKey(wallet cardano.Address, key string) string {
	owner, _ := wallet.PaymentKey()
	return owner.String() + "/" + key
}

// recorded gives the step's record, which has no attempts if nothing has been built.
func (c *Courier) recorded(ctx context.Context, wallet cardano.Address, step Step) (journal.Step, error) {
	record, _, err := c.steps.Get(ctx, WalletKey(wallet, step.Key))
	switch {
	case err != nil:
		return record, err
	case len(record.Attempts) == 0:
		return journal.Step{Revision: record.Revision, Hold: record.Hold, Details: step.Details, Began: time.Now(), Covers: step.Covers, Tool: step.Tool, Arguments: step.Arguments}, nil
	case record.Details != step.Details:
		return record, fault.New(CodeKeyReused, "this idempotency key was used at %s with other details, and nothing was done now. To see or finish that payment, repeat its details exactly. A new key pays all that it is given, whatever was paid before.",
			When(record.Began))
	}
	return record, nil
}

// load reads the step's record. One that Withdraw left with attempts and no arguments is
// built anew from the step's own.
func (r *run) load(ctx context.Context) (err error) {
	r.record, err = r.recorded(ctx, r.wallet, r.step)
	if r.replace = r.record.Arguments == nil && r.latest() != nil && !r.record.Confirmed; r.replace {
		r.record.Tool, r.record.Arguments = r.step.Tool, r.step.Arguments
	}
	return err
}

// save stores a changed record unless another process has changed it first. Of two
// processes with one key, only one therefore gets its transaction to the signer.
func (r *run) save(ctx context.Context, changed journal.Step) error {
	changed.Revision++
	_, err := r.steps.Update(ctx, WalletKey(r.wallet, r.step.Key), func(stored journal.Step, _ bool) (journal.Step, error) {
		if stored.Revision != r.record.Revision {
			return stored, errOvertaken
		}
		return changed, nil
	})
	if err == nil {
		r.record = changed
	}
	return err
}

func (r *run) latest() *journal.Attempt {
	if len(r.record.Attempts) == 0 {
		return nil
	}
	return &r.record.Attempts[len(r.record.Attempts)-1]
}

func (r *run) indexOf(hash cardano.Hash32) int {
	return slices.IndexFunc(r.record.Attempts, func(a journal.Attempt) bool { return a.Hash == hash })
}

// signed copies the attempts that may have reached a node.
func (r *run) signed() []journal.Attempt {
	return slices.DeleteFunc(slices.Clone(r.record.Attempts), func(a journal.Attempt) bool { return len(a.Witnesses) == 0 })
}

func (r *run) saveAttempts(ctx context.Context, attempts []journal.Attempt) error {
	changed := r.record
	changed.Attempts = attempts
	return r.save(ctx, changed)
}

// confirm keeps only what a repeated call reports. The hash is an attempt's, or that of
// a replacement which someone built by hand.
func (r *run) confirm(ctx context.Context, hash cardano.Hash32) error {
	kept := *r.latest()
	if i := r.indexOf(hash); i >= 0 {
		kept = r.record.Attempts[i]
	}
	changed := r.record
	changed.Confirmed, changed.Arguments = true, nil
	changed.Attempts = []journal.Attempt{{Hash: hash, Fee: kept.Fee, Result: kept.Result}}
	return r.save(ctx, changed)
}
