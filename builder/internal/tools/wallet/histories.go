package wallet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

const (
	// maxBlockTxs is more than fit in a block of Vector's 180,224 bytes. Only a devnet's
	// faucet makes larger ones, which stay in the order of their hashes.
	maxBlockTxs = 950
	// usualBlockTxs is how far a listing first looks past a page for the ends of its blocks.
	usualBlockTxs = 12

	rememberedTransfers  = 16_384
	rememberedTokenKinds = 20 // in one of them
	rememberedBlocks     = 256
)

// histories reads wallets' histories. It remembers what a transaction did, which never
// changes, under its block, which a rollback can.
type histories struct {
	*kit.Kit
	transfers       *lru.Cache[walletTx, *transferDetails]
	oversizedBlocks *lru.Cache[walletTx, struct{}] // by their time and height
	watching        watchers
}

type walletTx struct {
	wallet cardano.Address
	chain.TxSummary
}

func blockOf(wallet cardano.Address, tx chain.TxSummary) walletTx {
	return walletTx{wallet, chain.TxSummary{Height: tx.Height, Time: tx.Time}}
}

func newHistories(k *kit.Kit) *histories {
	return &histories{
		Kit:             k,
		transfers:       kit.NewCache[walletTx, *transferDetails](rememberedTransfers),
		oversizedBlocks: kit.NewCache[walletTx, struct{}](rememberedBlocks),
	}
}

// read gives a page of the wallet's history in the chain's own order, newest first, and
// the listing that counts the rest. The index knows that order only from each transaction's details,
// so the blocks at the page's ends are read whole.
func (h *histories) read(ctx context.Context, wallet cardano.Address, q chain.HistoryQuery) ([]transfer, chain.History, error) {
	q.Addresses = wallet.Wallet()
	blocks, skipped, listed, err := h.listWholeBlocks(ctx, wallet, q)
	if err != nil {
		return nil, listed, err
	}
	transfers, err := h.describe(ctx, wallet, slices.Concat(blocks...))
	if err != nil {
		return nil, listed, err
	}
	rest := transfers
	for _, block := range blocks {
		described := rest[:len(block)]
		if !h.oversizedBlocks.Contains(blockOf(wallet, block[0])) && !slices.ContainsFunc(described, transfer.lacksDetails) {
			slices.SortFunc(described, func(x, y transfer) int { return y.compare(x) })
		}
		rest = rest[len(block):]
	}
	page := transfers[skipped:]
	return page[:min(len(page), q.Limit)], listed, nil
}

// listWholeBlocks lists the blocks that the page touches, and counts their transactions
// that come before it. Of an oversized block it lists only what is on the page.
func (h *histories) listWholeBlocks(ctx context.Context, wallet cardano.Address, page chain.HistoryQuery) (blocks [][]chain.TxSummary, skipped int, listed chain.History, err error) {
	for _, margin := range []int{usualBlockTxs, maxBlockTxs} {
		wider := page
		wider.Offset = max(page.Offset-margin, 0)
		first := page.Offset - wider.Offset
		last := first + page.Limit
		wider.Limit = last + margin
		if listed, err = h.AddressTxs(ctx, wider); err != nil {
			return nil, 0, listed, err
		}
		txs, whole := listed.Txs, true
		blocks, skipped = nil, 0
		for start, end := 0, 0; start < min(last, len(txs)); start = end {
			for end < len(txs) && txs[end].Height == txs[start].Height {
				end++
			}
			key := blockOf(wallet, txs[start])
			if end-start > maxBlockTxs {
				h.oversizedBlocks.Add(key, struct{}{})
			}
			switch {
			case end <= first:
			case h.oversizedBlocks.Contains(key):
				blocks = append(blocks, txs[max(start, first):min(end, last)])
			default:
				blocks, skipped = append(blocks, txs[start:end]), max(skipped, first-start)
				whole = whole && (start > 0 || wider.Offset == 0) && end < wider.Limit
			}
		}
		if whole {
			break
		}
	}
	return blocks, skipped, listed, nil
}

// describe asks the index only about transactions that it has not read before.
func (h *histories) describe(ctx context.Context, wallet cardano.Address, listed []chain.TxSummary) ([]transfer, error) {
	transfers := make([]transfer, len(listed))
	var unread []cardano.Hash32
	for i, tx := range listed {
		details, known := h.transfers.Get(walletTx{wallet, tx})
		if transfers[i] = (transfer{tx, details}); !known {
			unread = append(unread, tx.Hash)
		}
	}
	infos, err := h.TxInfo(ctx, chain.Transfers, unread...)
	found, own := make(map[cardano.Hash32]*transferDetails, len(infos)), wallet.Wallet()
	for _, info := range infos {
		found[info.Hash] = detailsOf(info, own)
		if len(found[info.Hash].change.Assets()) <= rememberedTokenKinds {
			h.transfers.Add(walletTx{wallet, info.TxSummary}, found[info.Hash])
		}
	}
	for i, t := range transfers {
		transfers[i].transferDetails = cmp.Or(t.transferDetails, found[t.Hash])
	}
	return transfers, err
}

// indexProgress is how far the index has come. What is newer is in no history yet.
type indexProgress struct {
	Block  uint64    `json:"block"`
	Time   tool.Time `json:"time"`
	Behind *uint64   `json:"blocksBehind,omitzero" doc:"Absent if no node answered"`
}

// askProgress starts to ask, and returns a function that waits a little for the answer,
// which is nil if the index gave none. History does not need the node, so it must not
// hang with it.
func (h *histories) askProgress(ctx context.Context) func() *indexProgress {
	const patience = 2 * time.Second
	ctx, cancel := context.WithCancel(ctx)
	var (
		asking            sync.WaitGroup
		tip               chain.IndexTip
		height            uint64
		indexErr, nodeErr error
	)
	asking.Go(func() { tip, indexErr = h.IndexTip(ctx) })
	asking.Go(func() { height, nodeErr = h.Height(ctx) })
	return func() *indexProgress {
		defer cancel()
		defer time.AfterFunc(patience, cancel).Stop()
		if asking.Wait(); indexErr != nil {
			return nil
		}
		progress := &indexProgress{Block: tip.Height, Time: tool.Time(tip.Time)}
		if nodeErr == nil {
			progress.Behind = new(height - min(height, tip.Height))
		}
		return progress
	}
}

func (p *indexProgress) line() string {
	switch {
	case p == nil:
		return "The index did not say how far it has come, so newer transactions may be missing.\n"
	case p.Behind == nil:
		return fmt.Sprintf("The index is at block %d, of %s. No node said how far that trails.\n", p.Block, p.Time)
	case *p.Behind > 0:
		return fmt.Sprintf("The index is at block %d, of %s: %d block(s) behind the node, whose transactions it cannot show yet.\n", p.Block, p.Time, *p.Behind)
	default:
		return fmt.Sprintf("The index is level with the node, at block %d.\n", p.Block)
	}
}
