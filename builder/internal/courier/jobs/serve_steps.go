package jobs

import (
	"cmp"
	"context"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
)

type claimArguments struct {
	Escrow     cardano.OutRef  `json:"escrow_ref"`
	Advert     cardano.OutRef  `json:"advert_ref"`
	PromptHash cardano.Hash32  `json:"prompt_hash"`
	WorkMS     int64           `json:"work_ms"`
	Payer      cardano.Address `json:"changeAddress,omitzero"`
}

func (s *Supplier) claimArguments(j served) claimArguments {
	return claimArguments{Escrow: j.Receipt.Escrow, Advert: j.Advert, PromptHash: j.Receipt.PromptHash, WorkMS: s.offer.Timeout.Milliseconds()}
}

func (s *Supplier) step(ctx context.Context, j served, name string) courier.Step {
	ref := j.Receipt.Escrow.String()
	return courier.Step{Key: "escrow/" + name + "/" + ref, Tool: buildTool + name, Reason: "To " + name + " escrow " + ref, Settles: true, Check: s.paysOnly(ctx, j.mayMove)}
}

func (s *Supplier) claim(ctx context.Context, key string, j served) error {
	step := s.step(ctx, j, "claim")
	out, err := run(ctx, s.client, step, s.claimArguments(j), stepWait)
	if err != nil && ctx.Err() == nil {
		out, _ = s.Withdraw(ctx, step) // the next round tries again
	}
	switch out.Status {
	case courier.Withdrawn:
		return s.move(ctx, key, j, declined, func(j *served) { j.Failure = failureOf(err) })
	case courier.Confirmed:
		built, err := builtBy[escrow](out)
		if err != nil {
			return err
		}
		return s.move(ctx, key, j, working, func(j *served) {
			j.Output = cardano.OutRef{TxHash: out.TxHash}
			j.Escrow = escrow{locator: locator{j.Receipt.Escrow, built.Terms}, State: Claimed, DeliverBy: built.DeliverBy, Cost: built.Cost, Fees: out.Fee}
		})
	default:
		return cmp.Or(err, out.Trouble)
	}
}

// doWork runs again if a restart cut it short, but not once its output is stored.
func (s *Supplier) doWork(ctx context.Context, key string, j served) error {
	out, done, err := s.outputOf(ctx, j)
	if err != nil {
		return err
	}
	if !done {
		now, err := s.look(ctx, j.Escrow)
		if err != nil && time.Now().Before(j.Escrow.DeliverBy) {
			return err
		}
		left := j.Escrow.DeliverBy.Sub(cmp.Or(now.Now, time.Now())) - submitTime
		if out, err = s.workWithin(ctx, j, min(left, s.offer.Timeout)); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return s.move(ctx, key, j, failed, func(j *served) { j.Failure = failureOf(err) })
		}
		// Each write prunes the 256th of the outputs whose ids begin as this one does.
		if err := s.outputs.PutAndPrune(ctx, j.ID+"/"+out.hash().String(), out, j.ID[:2], func(old output) bool { return time.Since(old.Made) > keptResult }); err != nil {
			return err
		}
	}
	return s.move(ctx, key, j, submitting, func(j *served) {
		j.Receipt.ResponseHash, j.Receipt.WallclockMS = out.hash(), out.WallclockMS
	})
}

// outputOf gives the output that a job's receipt names, or any if it names none yet. Two
// processes may each have done the work, with different results.
func (s *Supplier) outputOf(ctx context.Context, j served) (output, bool, error) {
	stored, err := s.outputs.Prefixed(ctx, j.ID)
	for _, out := range stored {
		if named := j.Receipt.ResponseHash; named.IsZero() || named == out.hash() {
			return out, true, err
		}
	}
	return output{}, false, err
}

func (s *Supplier) workWithin(ctx context.Context, j served, limit time.Duration) (output, error) {
	if limit <= 0 {
		return output{}, fault.New(supplier.PastDeliverBy, "the escrow's deadline leaves no time for the work.")
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	began := time.Now()
	content, err := s.work(ctx, j.Receipt.Escrow, j.Payload)
	if err != nil && ctx.Err() != nil {
		err = fault.New(CodeWorkFailed, "the work did not end within %s.", limit.Round(time.Millisecond))
	}
	return output{content, receipt.Count(time.Since(began).Milliseconds()), time.Now()}, err
}

// submit goes on trying until the chain shows that it is too late.
func (s *Supplier) submit(ctx context.Context, key string, j served) error {
	step := s.step(ctx, j, "submit")
	out, err := s.runSubmit(ctx, key, j, step)
	isTooLate := false
	if err != nil && ctx.Err() == nil {
		now, _ := s.look(ctx, j.Escrow) // the next round looks again
		if isTooLate = !now.SettledBy.IsZero() || now.Now.After(j.Escrow.DeliverBy); isTooLate || fault.CodeOf(err) == courier.CodeCannotConfirm {
			out, _ = s.Withdraw(ctx, step)
		}
	}
	switch {
	case out.Status == courier.Confirmed:
		return s.move(ctx, key, j, delivered, func(j *served) {
			j.Output, j.Escrow.State, j.Escrow.Fees = cardano.OutRef{TxHash: out.TxHash}, Submitted, j.Escrow.Fees+out.Fee
		})
	case out.Status == courier.Withdrawn && isTooLate:
		return s.move(ctx, key, j, failed, func(j *served) { j.Failure = failureOf(err) })
	default:
		return cmp.Or(err, out.Trouble)
	}
}

func (s *Supplier) runSubmit(ctx context.Context, key string, j served, step courier.Step) (out courier.Outcome, err error) {
	if j.Signature == "" {
		signed, err := courier.Ask[struct {
			Signature string `json:"signature"`
		}](ctx, s.Signer, "vector_signer_sign_receipt", struct {
			Receipt receipt.Receipt `json:"receipt"`
		}{j.Receipt})
		if err != nil {
			return out, err
		}
		return out, s.jobs.update(ctx, key, func(j *served) { j.Signature = signed.Signature })
	}
	return run(ctx, s.client, step, struct {
		locator
		Receipt   receipt.Receipt `json:"receipt"`
		Signature string          `json:"receipt_signature"`
	}{locator{j.Output, j.Escrow.Terms}, j.Receipt, j.Signature}, stepWait)
}

// collect waits for the buyer to accept, and releases the escrow if it does not.
func (s *Supplier) collect(ctx context.Context, key string, j served) error {
	record := func(edit func(*escrow)) error {
		after, changed, err := s.jobs.Change(ctx, key, func(j *served) { edit(&j.Escrow) })
		if changed {
			s.jobs.wake(key)
		}
		if changed && !after.IsOpen() {
			s.log.Info("a job is settled", "escrow", j.Escrow.Ref, "state", after.Escrow.State, "earned", after.Escrow.paid().String())
		}
		return err
	}
	isSilent := func(now standing) bool { return now.Next == release }
	return settler{client: s.client, takes: isSilent, mayPay: mayRelease, record: record}.follow(ctx, j.Escrow)
}
