package tracker

import (
	"context"
	"errors"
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

const submitTimeout = 18 * time.Second

// Receipt is the outcome of a submission that stands.
type Receipt struct {
	Status Status // Pending or Confirmed
	// Repeated marks a transaction that was submitted before.
	Repeated bool
}

// Submit sends a transaction whose witnesses the caller has verified. Sending one twice
// is safe.
func (t *Tracker) Submit(ctx context.Context, signed *tx.Tx) (Receipt, error) {
	// A caller that hangs up must not cut the submission off from its record.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), submitTimeout)
	defer cancel()
	before, err := t.recordOf(ctx, signed)
	if err != nil {
		return Receipt{}, err
	}
	// It is written down first, so that neither a crash nor a lost reply can hide it.
	sent := before.Submitted(signed.Raw, signed.Body.Outputs)
	recorded := !before.IsSubmitted() && isAuthorised(signed, before)
	if recorded {
		if err := t.journal.Save(ctx, sent); err != nil {
			return Receipt{}, err
		}
	}
	refusal := t.submitter.Submit(ctx, signed.Raw)
	if fault.CodeOf(refusal) == chain.InputsSpent && t.resendAncestors(ctx, before) {
		refusal = t.submitter.Submit(ctx, signed.Raw)
	}
	switch {
	case refusal == nil && (recorded || !signed.IsValid):
	case refusal == nil:
		t.save(ctx, sent)
	case recorded && fault.CodeOf(refusal) != chain.Rejected:
		sent.Unacknowledged = true
		t.save(ctx, sent)
	case recorded:
		t.save(ctx, before)
	}
	if refusal != nil {
		return t.explain(ctx, before, refusal)
	}
	return Receipt{Status: Pending}, nil
}

// save follows a submission, whose outcome matters more to the caller than this failure.
func (t *Tracker) save(ctx context.Context, record journal.Record) {
	if err := t.journal.Save(ctx, record); err != nil {
		slog.WarnContext(ctx, "could not record a submitted transaction", "txHash", record.Hash, "error", err)
	}
}

// isAuthorised reports whether the owners of the inputs have signed. Until a node accepts
// a transaction, only that keeps a stranger from hiding their UTxOs with it.
func isAuthorised(signed *tx.Tx, record journal.Record) bool {
	keys := slices.Clone(signed.Body.RequiredSigners)
	for _, input := range record.Inputs {
		address, known := input.Holder.Address()
		if !known {
			return false
		}
		if key, isKey := address.PaymentKey(); isKey {
			keys = append(keys, key)
		}
	}
	return signed.IsValid && len(keys) > 0 && !slices.ContainsFunc(keys, func(key cardano.Hash28) bool {
		return !slices.ContainsFunc(signed.Witnesses, func(witness tx.Witness) bool { return witness.KeyHash() == key })
	})
}

// recordOf finds the record of a transaction built here, or makes one for another,
// learning whose its inputs are if the node will say.
func (t *Tracker) recordOf(ctx context.Context, signed *tx.Tx) (journal.Record, error) {
	body := signed.Body
	record, known, _ := t.journal.Get(ctx, body.Hash) // a store that is down knows nothing
	if known && !slices.ContainsFunc(record.Inputs, func(input journal.Input) bool { return input.Holder == "" }) {
		return record, nil
	}
	viewCtx, cancel := context.WithTimeout(ctx, SideQuery)
	defer cancel()
	snapshot, err := t.reader.View(viewCtx, view.Query{Refs: body.Inputs})
	if fault.CodeOf(err) == view.CodeWrongNetwork {
		return record, err
	} else if err != nil {
		snapshot = new(view.Snapshot)
	}
	record.Hash, record.Inputs = body.Hash, nil
	for _, ref := range body.Inputs {
		input := journal.Input{Ref: ref}
		if utxo, found := snapshot.Get(ref); found {
			input = snapshot.Input(utxo)
		}
		record.Inputs = append(record.Inputs, input)
	}
	if !known {
		if record.CBOR, record.Foreign = signed.Raw, true; body.TTL != nil {
			record.ValidUntil = *body.TTL
		}
		// Whatever the node says, the transaction can then be awaited and replaced.
		if err := t.journal.Add(ctx, journal.NewBuild{Record: record}); err != nil && !errors.Is(err, journal.ErrHashTaken) {
			return record, err
		}
	}
	return record, nil
}

// resendAncestors restores the unconfirmed transactions that record builds on, which a
// node forgets when it restarts or rolls back. It reports whether one was indeed missing.
func (t *Tracker) resendAncestors(ctx context.Context, record journal.Record) (restored bool) {
	snapshot, err := t.reader.View(ctx, view.Query{Refs: t.ancestryOf(ctx, record, maxUndoneParents).inputs})
	if err != nil {
		return false
	}
	// Waiting has parents first, so one pass from its end finds every ancestor.
	needed, ancestors := record.InputRefs(), []journal.Record(nil)
	for _, waiting := range slices.Backward(snapshot.Waiting) {
		if slices.ContainsFunc(needed, func(ref cardano.OutRef) bool { return ref.TxHash == waiting.Hash }) {
			needed, ancestors = append(needed, waiting.InputRefs()...), append(ancestors, waiting)
		}
	}
	for _, ancestor := range slices.Backward(ancestors) {
		switch err := t.submitter.Submit(ctx, ancestor.CBOR); fault.CodeOf(err) {
		case "":
			restored = true
		case chain.Rejected:
			t.reader.Settle(ctx, ancestor)
		}
	}
	return restored
}
