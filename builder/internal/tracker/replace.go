package tracker

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Why a transaction cannot be replaced.
const (
	CodeAlreadyConfirmed fault.Code = "already_confirmed"
	CodeStillOpen        fault.Code = "still_open"
)

// Replacement is what makes a new transaction and a job's earlier ones exclude each other.
type Replacement struct {
	// Inputs must all be spent. There is none if every earlier attempt is proved dead.
	Inputs []cardano.UTxO
	// Rivals are the transactions that killed the dead attempts. Spending an output of
	// one keeps the attempts dead even if its block is rolled back.
	Rivals []cardano.Hash32
}

// Replace works from a snapshot whose query named the transaction to replace. It needs
// no upstream to be right while the earlier attempts' inputs are still there: the ledger
// takes only one of two transactions that spend the same input.
func (t *Tracker) Replace(ctx context.Context, snapshot *view.Snapshot, hash cardano.Hash32) (Replacement, error) {
	var replacement Replacement
	if len(snapshot.Replaced) == 0 {
		if verdict, _ := t.Await(ctx, hash, 0, 0); verdict.Status == Confirmed { // any other answer leaves it unknown
			return replacement, alreadyConfirmed(hash)
		}
		return replacement, fault.New(fault.NotFound, "replaces: this builder has no record of transaction %s, so it cannot rule out paying twice. "+
			"Check the hash. If it is right, submit that transaction again as signedTxCbor, which is safe, and then repeat this build.", hash)
	}
	for _, attempt := range snapshot.Replaced {
		if shared, unspent := snapshot.Get(sharedInput(attempt)); unspent {
			if !slices.ContainsFunc(replacement.Inputs, func(utxo cardano.UTxO) bool { return utxo.Ref == shared.Ref }) {
				replacement.Inputs = append(replacement.Inputs, shared)
			}
			continue
		}
		switch verdict, err := t.Await(ctx, attempt.Hash, 0, 0); {
		case err != nil:
			return replacement, err
		case verdict.Status == Confirmed:
			return replacement, alreadyConfirmed(attempt.Hash)
		case verdict.Rival.SameJob:
			return replacement, alreadyConfirmed(verdict.Rival.Hash)
		case !verdict.Status.IsDead():
			return replacement, fault.New(CodeStillOpen, "transaction %s may be in a block: its input is gone, and nothing is proved yet. "+
				"Call vector_await_transaction with that hash, and repeat this build only if it says so.", attempt.Hash)
		default:
			replacement.Rivals = append(replacement.Rivals, verdict.Rival.Hash)
		}
	}
	return replacement, nil
}

// sharedInput is the same for every replacement of one attempt, so that they also
// exclude one another.
func sharedInput(attempt journal.Record) cardano.OutRef {
	if attempt.SharedInput == (cardano.OutRef{}) && len(attempt.Inputs) > 0 {
		return attempt.Inputs[0].Ref
	}
	return attempt.SharedInput
}

func alreadyConfirmed(hash cardano.Hash32) error {
	return fault.New(CodeAlreadyConfirmed, "transaction %s has confirmed, so this is done. Do not build it again.", hash)
}
