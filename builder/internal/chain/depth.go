package chain

import (
	"context"
	"encoding/json/v2"
	"errors"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/koios"
	"github.com/vectormcp/vector-mcp/builder/internal/chain/ogmios"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Block is a point with its height.
type Block struct {
	Point
	Height uint64
}

// Locate says, from one reply of one node, whether a block is on its chain and what
// its tip is. The zero Point is on every chain. A server that does not offer this gives Refused.
func (c *Client) Locate(ctx context.Context, point Point) (tip Block, onChain bool, err error) {
	params, err := json.Marshal(ogmios.IntersectionQuery{Points: []Point{point}})
	if err != nil {
		return tip, false, err
	}
	err = c.call(ctx, c.ogmios, ogmios.FindIntersection, func(ctx context.Context, e *endpoint) error {
		found, err := rpc[ogmios.Intersection](ctx, c, e, ogmios.FindIntersection, params)
		if refusal, ok := errors.AsType[*ogmios.Error](err); ok && refusal.Code == ogmios.IntersectionNotFound {
			found, err = decode[ogmios.Intersection](refusal.Data)
		}
		if err != nil {
			return err
		} else if found.Tip == nil {
			return errors.New("it has no tip")
		}
		tip, onChain = Block{Point{Slot: found.Tip.Slot, ID: found.Tip.ID}, found.Tip.Height}, found.Point != nil && *found.Point == point
		return nil
	})
	return tip, onChain, err
}

// IndexTip is the newest block that an index has.
type IndexTip struct {
	Height, Slot uint64
	Time         time.Time
}

// IndexTip says how far the index has come.
func (c *Client) IndexTip(ctx context.Context) (tip IndexTip, err error) {
	err = c.call(ctx, c.koios, "tip", func(ctx context.Context, e *endpoint) (err error) {
		tip, err = c.indexTipOf(ctx, e)
		return err
	})
	return tip, err
}

func (c *Client) indexTipOf(ctx context.Context, e *endpoint) (IndexTip, error) {
	found, err := fetch[koios.Tip](ctx, c, e, lookup{name: "tip"})
	if err != nil {
		return IndexTip{}, err
	} else if len(found.rows) == 0 {
		return IndexTip{}, errors.New("it has no tip")
	}
	tip := found.rows[0]
	return IndexTip{tip.Height, tip.Slot, time.Unix(tip.Time, 0).UTC()}, nil
}

// Confirmations gives the number of blocks on top of each transaction that the index
// has: 0 for one in its newest block. Up to 12 hashes go in one request, so that their
// answers are of one state of one index.
func (c *Client) Confirmations(ctx context.Context, hashes ...cardano.Hash32) (map[cardano.Hash32]uint64, error) {
	rows, err := inBatches(ctx, c, hashes, hashBatches, func(ctx context.Context, batch []cardano.Hash32) ([]koios.TxStatus, error) {
		found, err := ask[koios.TxStatus](ctx, c, lookup{name: "tx_status", body: koios.TxQuery{Hashes: batch}})
		return found.rows, err
	})
	if err != nil {
		return nil, err
	}
	confirmations := make(map[cardano.Hash32]uint64, len(rows))
	for _, row := range rows {
		if row.Confirmations != nil {
			confirmations[row.Hash] = uint64(max(*row.Confirmations, 0))
		}
	}
	return confirmations, nil
}
