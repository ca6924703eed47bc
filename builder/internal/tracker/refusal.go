package tracker

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Why a submission fails, beside the chain's own codes.
const (
	CodeMaybeSubmitted fault.Code = "maybe_submitted"
	CodeConflict       fault.Code = "input_conflict"
	CodeExpired        fault.Code = "expired"
)

// BuildAgain is the only advice to build again that is safe on any network.
func BuildAgain(hash cardano.Hash32) string {
	return "To try again, repeat the build with replaces set to " + hash.String() + ", so that only one of the two can confirm."
}

// explain finds out what a refusal means: a node answers a repeat of an accepted
// transaction as it would a double spend. The record is as it was before this submission.
func (t *Tracker) explain(ctx context.Context, record journal.Record, refusal error) (Receipt, error) {
	ctx, cancel := context.WithTimeout(ctx, SideQuery)
	defer cancel()
	hash, code := record.Hash, fault.CodeOf(refusal)
	verdict, _ := t.Await(ctx, hash, 0, 0) // without a verdict, the advice below is still safe
	switch {
	case verdict.Status == Confirmed:
		return Receipt{Status: Confirmed, Repeated: true}, nil
	case verdict.Status == Pending && verdict.Depth > 0:
		return Receipt{Status: Pending, Repeated: true}, nil
	case verdict.Rival.SameJob:
		return Receipt{}, alreadyConfirmed(verdict.Rival.Hash)
	case verdict.Status == Expired:
		return Receipt{}, fault.New(CodeExpired, "transaction %s expired before it reached a block, so nothing was paid. %s", hash, BuildAgain(hash))
	case verdict.Status == Conflicted:
		return Receipt{}, fault.New(CodeConflict, "transaction %s can never confirm, because %s has spent an input that it needs. If that was an earlier attempt at the same job, it is done. %s", hash, verdict.Rival.Hash, BuildAgain(hash))
	case code == chain.Rejected && record.IsSubmitted():
		return Receipt{}, fault.New(chain.Rejected, "%v. An earlier submission of this transaction may still confirm. %s", refusal, BuildAgain(hash))
	case code == chain.Rejected || verdict.Status == Failed:
		return Receipt{}, fault.New(chain.Rejected, "%v. %s", refusal, BuildAgain(hash))
	}
	if code == chain.InputsSpent {
		if err := t.pendingRival(ctx, record); err != nil {
			return Receipt{}, err
		}
	}
	if record.IsSubmitted() && !record.Unacknowledged {
		return Receipt{Status: Pending, Repeated: true}, nil
	}
	return Receipt{}, fault.New(CodeMaybeSubmitted, "%v Transaction %s may already be accepted, and counts as pending. Call vector_await_transaction with this hash, or submit the same transaction again, which is safe.",
		refusal, hash).Because(refusal)
}

// pendingRival refuses a transaction whose input is taken by one that awaits a block.
// The node may hold either: it can have dropped the rival, and taken an earlier attempt
// whose reply was lost.
func (t *Tracker) pendingRival(ctx context.Context, record journal.Record) error {
	snapshot, err := t.reader.View(ctx, view.Query{Refs: record.InputRefs()})
	if err != nil {
		return nil //nolint:nilerr // The caller then says that the outcome is not known.
	}
	for _, input := range record.Inputs {
		if rival, spent := snapshot.Spender(input.Ref); spent && rival != record.Hash {
			return fault.New(CodeConflict, "input %s is also spent by pending transaction %s, and only one of the two can confirm. Call vector_await_transaction with this one's hash, and do as it says.",
				input.Ref, rival)
		}
	}
	return nil
}
