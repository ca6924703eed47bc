package backend

import (
	"context"
	"log/slog"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Query names the UTxOs that a tool needs.
type Query struct {
	// Addresses are exact: pass Address.Wallet() for a wallet.
	Addresses []cardano.Address
	Refs      []cardano.OutRef
}

// View is the chain's tip and a query's UTxOs, as they will be once the pending
// transactions confirm.
type View struct {
	ledger.Env
	// Confirmed is what the chain itself holds at the query's addresses.
	Confirmed []cardano.UTxO
	// Waiting lists the pending transactions that bear on the query, parents first.
	Waiting []journal.Record

	utxos   []cardano.UTxO // sorted, including those in spentBy
	spentBy map[cardano.OutRef]cardano.Hash32
}

// View answers a query in one round trip: its requests run side by side.
func (b *Backend) View(ctx context.Context, query Query) (*View, error) {
	overlay, err := journal.Load(ctx, b.Pending, query.Addresses, query.Refs)
	if err != nil {
		return nil, err
	}
	view := new(View)
	var byRef []cardano.UTxO
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { view.Env, err = b.Env(groupCtx); return err })
	if len(query.Addresses) > 0 {
		group.Go(func() (err error) { view.Confirmed, err = b.Chain.UTxOsAt(groupCtx, query.Addresses...); return err })
	}
	if refs := slices.Concat(query.Refs, overlay.Elsewhere()); len(refs) > 0 {
		slices.SortFunc(refs, cardano.OutRef.Compare)
		group.Go(func() (err error) { byRef, err = b.Chain.UTxOsByRef(groupCtx, slices.Compact(refs)...); return err })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	view.utxos = merge(view.Confirmed, byRef)
	if !overlay.IsEmpty() {
		effect := overlay.Apply(view.Slot, view.utxos)
		view.utxos, view.spentBy, view.Waiting = merge(view.utxos, effect.Created), effect.SpentBy, effect.Waiting
		b.settle(ctx, effect.Settled...)
	}
	return view, nil
}

// settle is housekeeping: a record that stays is judged again by the next view.
func (b *Backend) settle(ctx context.Context, records ...journal.Record) {
	if len(records) == 0 {
		return
	}
	if err := b.Pending.Settle(ctx, records); err != nil {
		slog.WarnContext(ctx, "could not settle pending transactions", "error", err)
	}
}

func merge(sorted, more []cardano.UTxO) []cardano.UTxO {
	if len(more) == 0 {
		return sorted
	}
	all := slices.Concat(sorted, more)
	cardano.SortUTxOs(all)
	return slices.CompactFunc(all, func(a, b cardano.UTxO) bool { return a.Ref == b.Ref })
}

// At lists, in order, the UTxOs at some of the query's addresses.
func (v *View) At(addresses ...cardano.Address) []cardano.UTxO {
	// A view can be megabytes, so the result is sized before any of it is copied.
	var places []int
	for i := range v.utxos {
		if _, spent := v.spentBy[v.utxos[i].Ref]; !spent && slices.Contains(addresses, v.utxos[i].Address) {
			places = append(places, i)
		}
	}
	found := make([]cardano.UTxO, len(places))
	for i, place := range places {
		found[i] = v.utxos[place]
	}
	return found
}

// Get finds a UTxO that the query named, or that is at one of its addresses.
func (v *View) Get(ref cardano.OutRef) (cardano.UTxO, bool) {
	return v.getFor(cardano.Hash32{}, ref)
}

// getFor is Get for a transaction that may itself be the pending spender.
func (v *View) getFor(spender cardano.Hash32, ref cardano.OutRef) (cardano.UTxO, bool) {
	i, found := search(v.utxos, ref)
	if by, spent := v.spentBy[ref]; !found || spent && by != spender {
		return cardano.UTxO{}, false
	}
	return v.utxos[i], true
}

func search(sorted []cardano.UTxO, ref cardano.OutRef) (int, bool) {
	return slices.BinarySearchFunc(sorted, ref, func(utxo cardano.UTxO, ref cardano.OutRef) int { return utxo.Ref.Compare(ref) })
}

// IsWaiting reports whether the transaction is submitted and not yet in a block.
func (v *View) IsWaiting(hash cardano.Hash32) bool {
	return slices.ContainsFunc(v.Waiting, func(record journal.Record) bool { return record.Hash == hash })
}
