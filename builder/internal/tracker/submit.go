package tracker

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Why a submission fails, beside the chain's own codes.
const (
	CodeMaybeSubmitted fault.Code = "maybe_submitted"
	CodeConflict       fault.Code = "input_conflict"
	CodeExpired        fault.Code = "expired"
)

const (
	submitTimeout = 18 * time.Second
	// SideQuery bounds a question that the call can do without.
	SideQuery = 3 * time.Second
)

// Receipt is the outcome of a submission that stands.
type Receipt struct {
	Status Status // Pending or Confirmed
	// Repeated marks a transaction that the chain already had.
	Repeated bool
}

// Submit sends a signed transaction. Sending one twice is safe, and an error advises
// building again only when this one cannot be on its way.
func (t *Tracker) Submit(ctx context.Context, signed *tx.Tx) (Receipt, error) {
	// A caller that hangs up must not leave an accepted transaction unrecorded.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), submitTimeout)
	defer cancel()
	record, err := t.recordOf(ctx, signed.Body)
	if err != nil {
		return Receipt{}, err
	}
	err = t.submitter.Submit(ctx, signed.Raw)
	if fault.CodeOf(err) == chain.InputsSpent && t.resendAncestors(ctx, record) {
		err = t.submitter.Submit(ctx, signed.Raw)
	}
	if err != nil {
		return t.explain(ctx, record, err)
	}
	if signed.IsValid {
		if err := t.journal.SaveSubmitted(ctx, record.Submitted(signed.Raw, signed.Body.Outputs)); err != nil {
			slog.WarnContext(ctx, "could not record a submitted transaction", "txHash", record.Hash, "error", err)
		}
	}
	return Receipt{Status: Pending}, nil
}

// recordOf finds the record of a transaction built here, or makes one for another,
// learning whose its inputs are if the node will say.
func (t *Tracker) recordOf(ctx context.Context, body *tx.Body) (journal.Record, error) {
	if record, known, _ := t.journal.Get(ctx, body.Hash); known { // a store that is down knows nothing
		return record, nil
	}
	record := journal.Record{Hash: body.Hash}
	if body.TTL != nil {
		record.ValidUntil = *body.TTL
	}
	ctx, cancel := context.WithTimeout(ctx, SideQuery)
	defer cancel()
	snapshot, err := t.reader.View(ctx, view.Query{Refs: body.Inputs})
	if fault.CodeOf(err) == view.CodeWrongNetwork {
		return record, err
	} else if err != nil {
		snapshot = new(view.Snapshot)
	}
	record.SeenAt = snapshot.Slot
	for _, ref := range body.Inputs {
		input := journal.Input{Ref: ref}
		if utxo, found := snapshot.Get(ref); found {
			input = snapshot.Input(utxo)
		}
		record.Inputs = append(record.Inputs, input)
	}
	return record, nil
}

// resendAncestors restores the unconfirmed transactions that record builds on, which
// a node forgets when it restarts. It reports whether one was indeed missing.
func (t *Tracker) resendAncestors(ctx context.Context, record journal.Record) (restored bool) {
	if !slices.ContainsFunc(record.Inputs, func(input journal.Input) bool { return input.Unconfirmed }) {
		return false
	}
	snapshot, err := t.reader.View(ctx, view.Query{Refs: inputRefs(record)})
	if err != nil {
		return false
	}
	line := t.ancestryOf(ctx, record)
	for _, waiting := range snapshot.Waiting {
		if !line.members[waiting.Hash] || waiting.Hash == record.Hash {
			continue
		}
		switch err := t.submitter.Submit(ctx, waiting.CBOR); fault.CodeOf(err) {
		case "":
			restored = true
		case chain.Rejected:
			t.reader.Settle(ctx, waiting)
		}
	}
	return restored
}

// explain finds out what a refusal means: a node answers a repeat of an accepted
// transaction as it would a double spend.
func (t *Tracker) explain(ctx context.Context, record journal.Record, refusal error) (Receipt, error) {
	ctx, cancel := context.WithTimeout(ctx, SideQuery)
	defer cancel()
	status, _ := t.Status(ctx, record.Hash)
	switch status {
	case Confirmed:
		return Receipt{Status: Confirmed, Repeated: true}, nil
	case Expired:
		return Receipt{}, fault.New(CodeExpired, "transaction %s expired before it reached a block, so nothing was paid. Build it again.", record.Hash)
	case Conflicted:
		return Receipt{}, fault.New(CodeConflict, "transaction %s can never confirm, because another one in a block has spent an input that it needs. If that was not the same payment, build this one again.", record.Hash)
	}
	if fault.CodeOf(refusal) == chain.InputsSpent {
		if err := t.pendingRival(ctx, record); err != nil {
			return Receipt{}, err
		}
	}
	switch {
	case status == Pending && fault.CodeOf(refusal) == chain.Rejected:
		return Receipt{}, fault.New(chain.Rejected, "%v. An earlier submission of transaction %s was accepted and can still confirm, so do not build it again.", refusal, record.Hash)
	case status == Pending:
		return Receipt{Status: Pending, Repeated: true}, nil
	case fault.CodeOf(refusal) == chain.Rejected:
		return Receipt{}, refusal
	}
	return Receipt{}, fault.New(CodeMaybeSubmitted, "%v Transaction %s may already be accepted. Building it again could pay twice: call vector_await_transaction with this hash, or submit the same transaction again, which is safe.",
		refusal, record.Hash).Because(refusal)
}

// pendingRival refuses a transaction whose input is taken by one that awaits a block.
// The node may hold either: it can have dropped the rival, and taken an earlier attempt
// whose reply was lost.
func (t *Tracker) pendingRival(ctx context.Context, record journal.Record) error {
	if snapshot, err := t.reader.View(ctx, view.Query{Refs: inputRefs(record)}); err == nil {
		for _, input := range record.Inputs {
			if rival, spent := snapshot.Spender(input.Ref); spent && rival != record.Hash {
				return fault.New(CodeConflict, "input %s is also spent by pending transaction %s, and only one of the two can confirm. Call vector_await_transaction with this one's hash, and build it again only once that says it cannot confirm.",
					input.Ref, rival)
			}
		}
	}
	return nil
}

func inputRefs(record journal.Record) []cardano.OutRef {
	refs := make([]cardano.OutRef, len(record.Inputs))
	for i, input := range record.Inputs {
		refs[i] = input.Ref
	}
	return refs
}
