package view

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Query names the UTxOs that a tool needs.
type Query struct {
	// Addresses are exact: pass Address.Wallet() for a wallet.
	Addresses []cardano.Address
	Refs      []cardano.OutRef
	// Replaces names a transaction to leave out, with the other attempts at its job.
	Replaces cardano.Hash32
}

// Snapshot is the chain's tip and a query's UTxOs, as they will be once the pending
// transactions confirm. Its lists of UTxOs are shared with other calls: never change one.
type Snapshot struct {
	ledger.Env
	// Confirmed is what the chain itself holds at the query's addresses.
	Confirmed []cardano.UTxO
	// Waiting lists the pending transactions that bear on the query, parents first.
	Waiting []journal.Record
	// Replaces is the query's, and Replaced the attempts that it left out.
	Replaces cardano.Hash32
	Replaced []journal.Record

	utxos   []cardano.UTxO // sorted, including those in spentBy
	named   []cardano.UTxO // sorted: the query's Refs, where merging them would only copy a large wallet
	spentBy map[cardano.OutRef]cardano.Hash32
}

// View answers a query in one round trip: its requests run side by side.
func (r *Reader) View(ctx context.Context, query Query) (*Snapshot, error) {
	snapshot := &Snapshot{Replaces: query.Replaces}
	if !query.Replaces.IsZero() {
		var err error
		if snapshot.Replaced, err = journal.Attempts(ctx, r.journal, query.Replaces); err != nil {
			return nil, err
		}
		for _, attempt := range snapshot.Replaced {
			query.Refs = slices.Concat(query.Refs, attempt.InputRefs())
		}
	}
	overlay, err := journal.Load(ctx, r.journal, query.Addresses, query.Refs)
	if err != nil {
		return nil, err
	}
	overlay = overlay.Without(snapshot.Replaced)
	var byRef []cardano.UTxO
	refs := slices.Concat(query.Refs, overlay.Elsewhere())
	slices.SortFunc(refs, cardano.OutRef.Compare)
	snapshot.Env, snapshot.Confirmed, byRef, err = r.Confirmed(ctx, query.Addresses, slices.Compact(refs))
	if err != nil {
		return nil, err
	}
	if overlay.IsEmpty() {
		snapshot.utxos, snapshot.named = snapshot.Confirmed, byRef
		return snapshot, nil
	}
	unspent := merge(snapshot.Confirmed, byRef)
	effect := overlay.Apply(snapshot.Slot, unspent)
	snapshot.utxos, snapshot.spentBy, snapshot.Waiting = merge(unspent, effect.Created), effect.SpentBy, effect.Waiting
	r.retire(ctx, snapshot.Slot, effect)
	return snapshot, nil
}

// At lists, in order, the UTxOs at some of the query's addresses.
func (s *Snapshot) At(addresses ...cardano.Address) []cardano.UTxO {
	var kept []stretch
	for i := range s.utxos {
		if !slices.Contains(addresses, s.utxos[i].Address) {
			continue
		} else if _, spent := s.spentBy[s.utxos[i].Ref]; spent {
			continue
		}
		if len(kept) == 0 || kept[len(kept)-1].end != i {
			kept = append(kept, stretch{start: i})
		}
		kept[len(kept)-1].end = i + 1
	}
	var added []cardano.UTxO
	for _, utxo := range s.named {
		if !slices.Contains(addresses, utxo.Address) {
			continue
		} else if _, listed := cardano.SearchUTxOs(s.utxos, utxo.Ref); !listed {
			added = append(added, utxo)
		}
	}
	return edited(s.utxos, kept, added)
}

// Get finds a UTxO that the query named, or that is at one of its addresses.
func (s *Snapshot) Get(ref cardano.OutRef) (cardano.UTxO, bool) {
	return s.getFor(cardano.Hash32{}, ref)
}

// getFor is Get for a transaction that may itself be the pending spender.
func (s *Snapshot) getFor(spender cardano.Hash32, ref cardano.OutRef) (cardano.UTxO, bool) {
	if i, found := cardano.SearchUTxOs(s.named, ref); found {
		return s.named[i], true
	}
	i, found := cardano.SearchUTxOs(s.utxos, ref)
	if by, spent := s.spentBy[ref]; !found || spent && by != spender {
		return cardano.UTxO{}, false
	}
	return s.utxos[i], true
}

// IsWaiting reports whether the transaction is submitted and not yet in a block.
func (s *Snapshot) IsWaiting(hash cardano.Hash32) bool {
	return slices.ContainsFunc(s.Waiting, func(record journal.Record) bool { return record.Hash == hash })
}

// Incoming lists those of a wallet's UTxOs that others' pending transactions pay it.
// The sender can still take one back, and with it whatever was built on it.
func (s *Snapshot) Incoming(address cardano.Address, utxos []cardano.UTxO) (refs []cardano.OutRef) {
	if len(s.Waiting) == 0 {
		return nil
	}
	own, foreign := map[journal.Key]bool{}, map[cardano.Hash32]bool{}
	for _, part := range address.Wallet() {
		own[journal.AddressKey(part)] = true
	}
	for _, record := range s.Waiting {
		foreign[record.Hash] = !slices.ContainsFunc(record.Inputs, func(input journal.Input) bool { return own[input.Holder] })
	}
	for _, utxo := range utxos {
		if foreign[utxo.Ref.TxHash] {
			refs = append(refs, utxo.Ref)
		}
	}
	return refs
}

// Input describes a UTxO for the record of a transaction that spends it.
func (s *Snapshot) Input(utxo cardano.UTxO) journal.Input {
	return journal.Input{Ref: utxo.Ref, Holder: journal.AddressKey(utxo.Address), Unconfirmed: s.IsWaiting(utxo.Ref.TxHash)}
}

// Spender names the pending transaction that spends an output, if one does.
func (s *Snapshot) Spender(ref cardano.OutRef) (cardano.Hash32, bool) {
	hash, spent := s.spentBy[ref]
	return hash, spent
}
