package kit

import (
	"context"
	"errors"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Rehearsal is what a transaction that locks coin would leave. No script checks a
// payment to a script, so a tool tries the way out before it builds one.
type Rehearsal struct {
	// Lock is the transaction's first output.
	Lock   cardano.UTxO
	wallet txbuild.Wallet
}

// Rehearse balances a lock, and keeps nothing.
func (k *Kit) Rehearse(ctx context.Context, snapshot *view.Snapshot, payer Payer, lock txbuild.Intent) (Rehearsal, error) {
	tx, err := k.Draft(ctx, snapshot, payer, lock)
	if err != nil {
		return Rehearsal{}, err
	}
	left := slices.DeleteFunc(slices.Clone(snapshot.At(payer.ChangeAddress.Wallet()...)), func(utxo cardano.UTxO) bool {
		return slices.ContainsFunc(tx.Inputs, func(input cardano.UTxO) bool { return input.Ref == utxo.Ref })
	})
	for i := len(lock.Outputs); i < len(tx.Outputs); i++ {
		left = append(left, cardano.UTxO{Ref: cardano.OutRef{TxHash: tx.Hash, Index: uint32(i)}, Output: tx.Outputs[i]})
	}
	return Rehearsal{
		Lock:   cardano.UTxO{Ref: cardano.OutRef{TxHash: tx.Hash}, Output: tx.Outputs[0]},
		wallet: txbuild.Wallet{Address: payer.ChangeAddress, UTxOs: left},
	}, nil
}

// Try builds a later step, such as "withdrawing it", from what the lock leaves in the wallet.
func (r Rehearsal) Try(ctx context.Context, step string, env ledger.Env, intent txbuild.Intent) (*txbuild.Tx, error) {
	tx, err := txbuild.Build(ctx, env, intent, r.wallet)
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return nil, fault.New(failure.Code, "nothing was locked, because %s would then fail: %s", step, failure.Message).Because(err)
	}
	return tx, err
}
