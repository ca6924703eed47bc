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
		hasAll := true
		for _, ref := range attempt.SharedInputs() {
			if shared, unspent := snapshot.Get(ref); !unspent {
				hasAll = false
			} else if !slices.ContainsFunc(replacement.Inputs, func(utxo cardano.UTxO) bool { return utxo.Ref == ref }) {
				replacement.Inputs = append(replacement.Inputs, shared)
			}
		}
		if !hasAll {
			rival, err := t.proveDead(ctx, attempt)
			if err != nil {
				return replacement, err
			}
			replacement.Rivals = append(replacement.Rivals, rival)
		}
	}
	return replacement, nil
}

// proveDead returns the attempt's rival, or zero if it has failed or expired.
func (t *Tracker) proveDead(ctx context.Context, attempt journal.Record) (cardano.Hash32, error) {
	verdict, err := t.Await(ctx, attempt.Hash, 0, 0)
	rival := verdict.Rival.Hash
	switch {
	case err != nil:
	case verdict.Status == Confirmed:
		err = alreadyConfirmed(attempt.Hash)
	case verdict.Rival.SameJob:
		err = alreadyConfirmed(rival)
	case !verdict.Status.IsDead():
		err = fault.New(CodeStillOpen, "transaction %s may be in a block: its input is gone, and nothing is proved yet. "+
			"Call vector_await_transaction with that hash, and repeat this build only if it says so.", attempt.Hash)
	case attempt.Foreign && verdict.Status == Conflicted:
		// Only the caller can know, so it is asked once.
		if asked, _ := t.askedAbout.ContainsOrAdd(attempt.Hash, struct{}{}); !asked {
			err = fault.New(CodeStillOpen, "transaction %s lost an input to %s, and was not built here. If that was an earlier attempt at the same job, it is done. Otherwise repeat this build.",
				attempt.Hash, rival)
		}
	}
	return rival, err
}

func alreadyConfirmed(hash cardano.Hash32) error {
	return fault.New(CodeAlreadyConfirmed, "transaction %s has confirmed, so this is done. Do not build it again.", hash)
}
