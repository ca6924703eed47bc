package wallet

import (
	"context"
	"math/big"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// expected is what a payment must bring. What is zero does not matter.
type expected struct {
	value  cardano.Value
	orMore bool
	memo   string // as plainMemo gives it
}

// isIncoming is false for the wallet's own change, and for a failed transaction's collateral return.
func (t transfer) isIncoming() bool { return !t.spends && !t.failed }

// hasMemo wants the whole memo, or one payment could settle every invoice that it names.
func (e expected) hasMemo(t transfer) bool { return e.memo == "" || plainMemo(t.memo) == e.memo }

func (e expected) hasValue(t transfer) bool {
	fits := func(paid *big.Int, wanted amount.Quantity) bool {
		order := paid.Cmp(new(big.Int).SetUint64(uint64(wanted)))
		return order == 0 || order > 0 && e.orMore
	}
	return (e.value.Coin == 0 || fits(&t.change.Coin, amount.Quantity(e.value.Coin))) &&
		!slices.ContainsFunc(e.value.Tokens, func(token cardano.Token) bool { return !fits(t.change.Quantity(token.Asset), token.Quantity) })
}

// paymentSearch looks for the first expected payment after a position.
type paymentSearch struct {
	*histories
	wallet cardano.Address
	expected
	since position
	// refuted holds what the index lists though the tracker has proved that it paid nothing.
	refuted []cardano.Hash32

	// Of the latest look: the payment, and the newest one with the memo but another value.
	match, mismatch *transfer
}

// look reads the history from since. It is incomplete if it stopped at a transaction
// that the index does not describe yet, which may be the payment.
func (s *paymentSearch) look(ctx context.Context) (complete bool, err error) {
	unread, more, err := s.nextBlocks(ctx)
	if err != nil {
		return false, err
	}
	s.match, s.mismatch = nil, nil
	for len(unread) > 0 {
		transfers, err := s.describe(ctx, s.wallet, unread)
		if err != nil || slices.ContainsFunc(transfers, transfer.lacksDetails) {
			return false, err
		}
		slices.SortFunc(transfers, transfer.compare)
		for _, t := range transfers {
			switch {
			case !s.since.precedes(t) || !t.isIncoming() || !s.hasMemo(t):
			case s.hasValue(t):
				s.match = &t
				return true, nil
			case s.memo != "":
				s.mismatch = &t
			}
		}
		if !more {
			break
		}
		// A long history may take several calls, which must not each begin again.
		last := unread[len(unread)-1]
		s.since = afterBlock(last.Time, last.Height)
		if unread, more, err = s.nextBlocks(ctx); err != nil {
			return false, err
		}
	}
	return true, nil
}

// nextBlocks lists the first new transactions, in whole blocks: only their details tell
// the order within a block. With more, there is at least one, and others may follow.
func (s *paymentSearch) nextBlocks(ctx context.Context) (txs []chain.TxSummary, more bool, err error) {
	query := s.since.query()
	query.Addresses = s.wallet.Wallet()
	for query.Limit = searchedPerCall; ; query.Limit *= 4 {
		listed, err := s.AddressTxs(ctx, query)
		if err != nil {
			return nil, false, err
		}
		if txs, more = listed.Txs, len(listed.Txs) == query.Limit; more {
			cutShort := txs[len(txs)-1].Height
			txs = slices.DeleteFunc(txs, func(tx chain.TxSummary) bool { return tx.Height == cutShort })
		}
		txs = slices.DeleteFunc(txs, func(tx chain.TxSummary) bool { return !s.since.mayPrecede(tx) || slices.Contains(s.refuted, tx.Hash) })
		if len(txs) > 0 || !more {
			return txs, more, nil
		}
	}
}
