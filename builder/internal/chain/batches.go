package chain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/koios"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const (
	// ratePause is how long a Koios that answered 429 is left alone. Vector's counts
	// over 10 s, and goes on refusing everyone until they stop asking.
	ratePause = 10 * time.Second
	// parallelBatches stays well within Koios's 100 requests in 10 s.
	parallelBatches = 5
	// maxPages ends a listing whose server ignores offsets.
	maxPages = 200
	// bodyOverhead is the most that a request's body has beside its list.
	bodyOverhead = 128
)

// bodyLimits are the requests that a Koios may take, largest first: Vector's, a public
// one's with a token, and without.
var bodyLimits = []int{128 << 10, 5 << 10, koios.MaxBody}

var (
	errRateLimited  = errors.New("HTTP 429")
	errBodyTooLarge = errors.New("HTTP 413")
)

// batching says how a query's list is cut.
type batching struct{ bytesPerItem, mostItems int }

var (
	hashBatches  = batching{bytesPerItem: 67, mostItems: 100} // more would make a slow query of tx_info
	assetBatches = batching{bytesPerItem: 128, mostItems: 1000}
)

func (c *Client) batchSize(b batching) int {
	return min(b.mostItems, (bodyLimits[c.bodyLimit.Load()]-bodyOverhead)/b.bytesPerItem)
}

// refusedBody makes later requests smaller than one that Koios would not take.
func (c *Client) refusedBody(size int) {
	smaller := slices.IndexFunc(bodyLimits, func(limit int) bool { return limit < size })
	if smaller > int(c.bodyLimit.Load()) {
		c.bodyLimit.Store(int32(smaller))
	}
}

// inBatches joins, in no order, the rows of several requests made a few at a time.
// Nothing that was read is asked for twice, and it is returned even beside an error.
func inBatches[Item, Row any](ctx context.Context, c *Client, items []Item, b batching, get func(context.Context, []Item) ([]Row, error)) (rows []Row, err error) {
	for unread := items; ; {
		var (
			mu     sync.Mutex
			group  errgroup.Group
			failed []Item
		)
		group.SetLimit(parallelBatches)
		size := c.batchSize(b)
		for batch := range slices.Chunk(unread, size) {
			group.Go(func() (err error) {
				mu.Lock()
				skipped := len(failed) > 0
				mu.Unlock()
				var got []Row
				if !skipped {
					got, err = get(ctx, batch)
				}
				mu.Lock()
				defer mu.Unlock()
				if rows = append(rows, got...); skipped || err != nil {
					failed = append(failed, batch...)
				}
				return err
			})
		}
		switch err = group.Wait(); {
		case errors.Is(err, errBodyTooLarge) && c.batchSize(b) < size:
		case IsTooLarge(err) && min(size, len(unread)) > 1:
			b.mostItems = max(min(size, len(unread))/4, 1)
		case len(failed) < len(unread) && outwaited(ctx, err):
		default:
			return rows, err
		}
		unread = failed
	}
}

// outwaited sits out Koios's pause if that is the error and the call has the time. It
// is for a read that is partly done: one that has nothing to lose fails at once.
func outwaited(ctx context.Context, err error) bool {
	const timeToFinish = 2 * time.Second
	if deadline, set := ctx.Deadline(); !errors.Is(err, errRateLimited) || set && time.Until(deadline) < ratePause+timeToFinish {
		return false
	}
	select {
	case <-time.After(ratePause):
		return true
	case <-ctx.Done():
		return false
	}
}

// page is some rows, and how many there are in all: -1 if the server did not say.
type page[Row any] struct {
	rows  []Row
	total int
}

// list reads limit rows from offset, or all of them if limit is 0. The lookup's query
// must give an order.
func list[Row any](ctx context.Context, c *Client, l lookup, offset, limit int) (all page[Row], err error) {
	query := l.query
	for range maxPages {
		wanted := koios.MaxRows
		if limit > 0 {
			wanted = min(wanted, limit-len(all.rows))
		}
		l.query = fmt.Sprintf("%s&limit=%d&offset=%d", query, wanted, offset+len(all.rows))
		next, err := ask[Row](ctx, c, l)
		if len(all.rows) > 0 && outwaited(ctx, err) {
			next, err = ask[Row](ctx, c, l)
		}
		if err != nil {
			return page[Row]{}, err
		}
		all = page[Row]{append(all.rows, next.rows...), next.total}
		if len(next.rows) < wanted || len(all.rows) == limit {
			return all, nil
		}
	}
	return page[Row]{}, fault.New(fault.TooLarge, "Koios has more than %d rows for this query (%s)", maxPages*koios.MaxRows, l.name)
}
