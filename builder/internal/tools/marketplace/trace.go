package marketplace

import (
	"context"
	"errors"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// traceBack finds the post from which an output descends, and refuses one that was
// written in a later state. If Koios cannot say, the standing is left without an origin.
func (m *Market) traceBack(ctx context.Context, d deployment, s *standing, e escrow) error {
	asked := e.utxo.Ref
	for e.State != records.EscrowOpen {
		parent, isForged, err := m.parentOf(ctx, d, e)
		if isForged {
			return fault.New(CodeForged, "%s does not descend from a posted escrow: someone wrote it in state %s. Use the escrow_ref that posting gave.", asked, e.State)
		} else if err != nil {
			s.origin, s.evidence = cardano.OutRef{}, matched
			break
		}
		e = parent
	}
	if e.State == records.EscrowOpen {
		s.origin = e.utxo.Ref
	}
	return nil
}

var errNoRedeemer = errors.New("the index gave no redeemer")

// parentOf finds the output that a Claim or a Submit turned into this one.
func (m *Market) parentOf(ctx context.Context, d deployment, e escrow) (parent escrow, isForged bool, err error) {
	_, maker, err := m.pastOutput(ctx, "escrow", e.utxo.Ref)
	if err != nil {
		return parent, false, err
	}
	for _, spend := range maker.spendsAt(e.utxo.Address) {
		if spend.redeemer == nil {
			return parent, false, errNoRedeemer
		}
		utxo, _, err := m.pastOutput(ctx, "escrow", spend.ref)
		if err != nil {
			return parent, false, err
		}
		if parent, err := d.escrowOf(utxo); err == nil {
			if next, moved := d.successor(parent, maker, spend); moved && next.utxo.Ref == e.utxo.Ref {
				return parent, false, nil
			}
		}
	}
	return parent, true, nil
}

// successor finds where a spend left an escrow. Only Claim and Submit count: a
// settlement is free to write any datum at the escrow address.
func (d deployment) successor(e escrow, t *pastTx, spend pastSpend) (escrow, bool) {
	if action, known := spend.action(); !known || action > records.SubmitEscrow {
		return escrow{}, false
	}
	for _, output := range t.outputs {
		if next, err := d.escrowOf(output); err == nil && next.State == e.State+1 && next.terms() == e.terms() {
			return next, true
		}
	}
	return escrow{}, false
}

func (s pastSpend) action() (records.EscrowAction, bool) {
	redeemer, err := records.Decode[records.EscrowRedeemer](s.redeemer)
	return redeemer.Action, err == nil
}

// traceForward moves a standing through the history of its address, from the block
// that made it, until it is one of the unspent candidates or is settled. It returns the
// candidates that this history has not shown to be copies.
func (m *Market) traceForward(ctx context.Context, d deployment, s *standing, height uint64, candidates []escrow) ([]escrow, error) {
	address := s.utxo.Address
	history, err := m.kit.AddressTxs(ctx, chain.HistoryQuery{
		Addresses: []cardano.Address{address}, FromHeight: height, OldestFirst: true, Limit: maxHistory,
	})
	if err != nil {
		return candidates, err
	}
	if !slices.ContainsFunc(history.Txs, func(t chain.TxSummary) bool { return t.Hash == s.utxo.Ref.TxHash }) {
		m.transactions.Remove(s.utxo.Ref.TxHash) // a rollback has moved it, so the next call asks for its block again
	}
	var hashes []cardano.Hash32
	unknown := 0
	for _, t := range history.Txs {
		if !m.transactions.Contains(t.Hash) {
			unknown++
		}
		if unknown <= maxLookups {
			hashes = append(hashes, t.Hash)
		}
	}
	spenders := map[cardano.OutRef]*pastTx{}
	for batch := range slices.Chunk(hashes, historyBatch) {
		found, err := m.past(ctx, batch...)
		if err != nil {
			return candidates, err
		}
		for _, t := range found {
			spends := t.spendsAt(address)
			for _, spend := range spends {
				spenders[spend.ref] = t
			}
			if len(spends) == 0 {
				candidates = slices.DeleteFunc(candidates, func(e escrow) bool { return e.utxo.Ref.TxHash == t.hash && e.State != records.EscrowOpen })
			}
		}
		if d.advance(s, spenders, candidates) {
			break
		}
	}
	return candidates, nil
}

// advance follows known spends, and reports whether the standing is final.
func (d deployment) advance(s *standing, spenders map[cardano.OutRef]*pastTx, unspent []escrow) bool {
	for {
		ref := s.utxo.Ref
		if s.unspent = slices.ContainsFunc(unspent, func(e escrow) bool { return e.utxo.Ref == ref }); s.unspent {
			return true
		}
		spender := spenders[ref]
		if spender == nil {
			return false
		}
		spend := spender.spends[slices.IndexFunc(spender.spends, func(spend pastSpend) bool { return spend.ref == ref })]
		if action, known := spend.action(); known && action > records.SubmitEscrow {
			s.settledBy, s.settlement = spender.hash, action
			return true
		}
		next, moved := d.successor(s.escrow, spender, spend)
		if !moved {
			return false
		}
		s.escrow = next
	}
}
