package backend

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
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
func (b *Backend) Submit(ctx context.Context, signed *tx.Tx) (Receipt, error) {
	// A caller that hangs up must not leave an accepted transaction unrecorded.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), submitTimeout)
	defer cancel()
	record, err := b.recordOf(ctx, signed.Body)
	if err != nil {
		return Receipt{}, err
	}
	err = b.Chain.Submit(ctx, signed.Raw)
	if fault.CodeOf(err) == chain.InputsSpent && b.resendAncestors(ctx, record) {
		err = b.Chain.Submit(ctx, signed.Raw)
	}
	if err != nil {
		return b.explain(ctx, record, err)
	}
	if signed.IsValid {
		if err := b.Pending.SaveSubmitted(ctx, record.Submitted(signed.Raw, signed.Body.Outputs)); err != nil {
			slog.WarnContext(ctx, "could not record a submitted transaction", "txHash", record.Hash, "error", err)
		}
	}
	return Receipt{Status: Pending}, nil
}

// recordOf finds the record of a transaction built here, or makes one for another,
// learning whose its inputs are if the node will say.
func (b *Backend) recordOf(ctx context.Context, body *tx.Body) (journal.Record, error) {
	if record, known, _ := b.Pending.Get(ctx, body.Hash); known { // a store that is down knows nothing
		return record, nil
	}
	record := journal.Record{Hash: body.Hash}
	if body.TTL != nil {
		record.ValidUntil = *body.TTL
	}
	ctx, cancel := context.WithTimeout(ctx, SideQuery)
	defer cancel()
	view, err := b.View(ctx, Query{Refs: body.Inputs})
	if fault.CodeOf(err) == CodeWrongNetwork {
		return record, err
	} else if err != nil {
		view = new(View)
	}
	record.SeenAt = view.Slot
	for _, ref := range body.Inputs {
		input := journal.Input{Ref: ref}
		if utxo, found := view.Get(ref); found {
			input = view.input(utxo)
		}
		record.Inputs = append(record.Inputs, input)
	}
	return record, nil
}

// resendAncestors restores the unconfirmed transactions that record builds on, which
// a node forgets when it restarts. It reports whether one was indeed missing.
func (b *Backend) resendAncestors(ctx context.Context, record journal.Record) (restored bool) {
	if !slices.ContainsFunc(record.Inputs, func(input journal.Input) bool { return input.Unconfirmed }) {
		return false
	}
	view, err := b.View(ctx, Query{Refs: inputRefs(record)})
	if err != nil {
		return false
	}
	line := b.lineageOf(ctx, record)
	for _, waiting := range view.Waiting {
		if !line.members[waiting.Hash] || waiting.Hash == record.Hash {
			continue
		}
		switch err := b.Chain.Submit(ctx, waiting.CBOR); fault.CodeOf(err) {
		case "":
			restored = true
		case chain.Rejected:
			b.settle(ctx, waiting)
		}
	}
	return restored
}

// explain finds out what a refusal means: a node answers a repeat of an accepted
// transaction as it would a double spend.
func (b *Backend) explain(ctx context.Context, record journal.Record, refusal error) (Receipt, error) {
	ctx, cancel := context.WithTimeout(ctx, SideQuery)
	defer cancel()
	status, _ := b.Status(ctx, record.Hash)
	switch status {
	case Confirmed:
		return Receipt{Status: Confirmed, Repeated: true}, nil
	case Expired:
		return Receipt{}, fault.New(CodeExpired, "transaction %s expired before it reached a block, so nothing was paid. Build it again.", record.Hash)
	case Conflicted:
		return Receipt{}, fault.New(CodeConflict, "transaction %s can never confirm, because another one in a block has spent an input that it needs. If that was not the same payment, build this one again.", record.Hash)
	}
	if fault.CodeOf(refusal) == chain.InputsSpent {
		if err := b.pendingRival(ctx, record); err != nil {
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
func (b *Backend) pendingRival(ctx context.Context, record journal.Record) error {
	if view, err := b.View(ctx, Query{Refs: inputRefs(record)}); err == nil {
		for _, input := range record.Inputs {
			if rival, spent := view.spentBy[input.Ref]; spent && rival != record.Hash {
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
