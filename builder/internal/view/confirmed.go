package view

import (
	"context"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// The reads in this file leave pending transactions out. A build uses View instead.

// StartTime is the moment of the chain's first slot.
func (r *Reader) StartTime(ctx context.Context) (time.Time, error) { return r.node.StartTime(ctx) }

// Tip is a fresh node's newest block.
func (r *Reader) Tip(ctx context.Context) (chain.Point, error) { return r.node.FreshTip(ctx) }

// Confirmed gives a fresh node's tip, what blocks have left at the addresses, and those of the
// outputs that they have left unspent. Both lists are in order. The first is shared, so no
// caller may change it.
func (r *Reader) Confirmed(ctx context.Context, addresses []cardano.Address, refs []cardano.OutRef) (env ledger.Env, atAddresses, byRef []cardano.UTxO, err error) {
	env, err = r.envBeside(ctx, func(ctx context.Context) (err error) {
		atAddresses, err = r.node.UTxOsAt(ctx, addresses...)
		return err
	}, func(ctx context.Context) (err error) {
		byRef, err = r.node.UTxOsByRef(ctx, refs...)
		return err
	})
	return env, atAddresses, byRef, err
}

// ConfirmedAt is Confirmed for addresses alone.
func (r *Reader) ConfirmedAt(ctx context.Context, addresses ...cardano.Address) ([]cardano.UTxO, error) {
	_, utxos, _, err := r.Confirmed(ctx, addresses, nil)
	return utxos, err
}

// ConfirmedByRef is Confirmed for outputs alone.
func (r *Reader) ConfirmedByRef(ctx context.Context, refs ...cardano.OutRef) ([]cardano.UTxO, error) {
	_, _, utxos, err := r.Confirmed(ctx, nil, refs)
	return utxos, err
}

// AddressTxs gives a page of the addresses' history.
func (r *Reader) AddressTxs(ctx context.Context, q chain.HistoryQuery) (chain.History, error) {
	return r.index.AddressTxs(ctx, q)
}

// TxInfo describes those of the transactions that the index has, in the order given.
func (r *Reader) TxInfo(ctx context.Context, detail chain.Detail, hashes ...cardano.Hash32) ([]chain.TxInfo, error) {
	return r.index.TxInfo(ctx, detail, hashes...)
}

// AssetUTxOs says where the index last saw the assets. Ask the node before spending one.
func (r *Reader) AssetUTxOs(ctx context.Context, assets ...cardano.Asset) ([]cardano.UTxO, error) {
	return r.index.AssetUTxOs(ctx, assets...)
}

// Script finds a Plutus script by its hash.
func (r *Reader) Script(ctx context.Context, hash cardano.Hash28) (cardano.Script, error) {
	return r.index.Script(ctx, hash)
}

// Datum finds a datum by its hash.
func (r *Reader) Datum(ctx context.Context, hash cardano.Hash32) ([]byte, error) {
	return r.index.Datum(ctx, hash)
}

// Health probes every configured URL.
func (r *Reader) Health(ctx context.Context) chain.Health { return r.prober.Health(ctx) }

// IndexTip is the newest block that the index has.
func (r *Reader) IndexTip(ctx context.Context) (chain.IndexTip, error) { return r.index.IndexTip(ctx) }

// Height is the number of the node's newest block.
func (r *Reader) Height(ctx context.Context) (uint64, error) { return r.node.Height(ctx) }

// Newest gives the time and the height of a fresh node's newest block.
func (r *Reader) Newest(ctx context.Context) (moment time.Time, height uint64, err error) {
	env, err := r.envBeside(ctx, func(ctx context.Context) (err error) { height, err = r.node.Height(ctx); return err })
	if err != nil {
		return moment, 0, err
	}
	return env.Now(), height, nil
}
