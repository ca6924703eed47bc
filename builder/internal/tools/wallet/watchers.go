package wallet

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	// watchPause is the time between two looks at one wallet.
	watchPause = time.Second
	// watchSpacing is the time between looks at any two, which keeps them all within
	// half of the 100 requests in 10 s that a public Koios allows.
	watchSpacing = 200 * time.Millisecond
)

// watchers lets all the awaits of one wallet share their polling.
type watchers struct {
	polls singleflight.Group

	mu       sync.Mutex
	lastTurn time.Time
}

// historyMark changes whenever a wallet's history does.
type historyMark struct {
	count  int
	newest chain.TxSummary
}

// nextMark pauses, and then asks the index about the wallet's recent blocks.
func (h *histories) nextMark(ctx context.Context, wallet cardano.Address, fromHeight uint64) (historyMark, error) {
	const sharedHeights = 1000 // awaits that began within so many blocks ask alike
	query := chain.HistoryQuery{Addresses: wallet.Wallet(), FromHeight: fromHeight - fromHeight%sharedHeights, Limit: 1}
	poll := h.watching.polls.DoChan(fmt.Sprint(wallet, query.FromHeight), func() (any, error) {
		time.Sleep(time.Until(h.watching.nextTurn()))
		listed, err := h.AddressTxs(context.WithoutCancel(ctx), query)
		if len(listed.Txs) == 0 {
			return historyMark{}, err
		}
		return historyMark{listed.Total, listed.Txs[0]}, err
	})
	select {
	case result := <-poll:
		return result.Val.(historyMark), result.Err
	case <-ctx.Done():
		return historyMark{}, ctx.Err()
	}
}

func (w *watchers) nextTurn() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lastTurn = time.Now().Add(max(watchPause, time.Until(w.lastTurn.Add(watchSpacing))))
	return w.lastTurn
}
