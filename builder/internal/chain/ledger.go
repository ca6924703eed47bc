package chain

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/ogmios"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const jsonType = "application/json"

// Point is a block: its Slot and its ID. Both are zero before the first block.
type Point = ogmios.Point

// StartTime tells which chain this is. It is asked for once.
func (c *Client) StartTime(ctx context.Context) (time.Time, error) {
	if c.start.Load() == nil {
		// Every attempt begins by identifying its endpoint.
		err := c.call(ctx, c.ogmios, ogmios.QueryStartTime, func(context.Context, *endpoint) error { return nil })
		if err != nil {
			return time.Time{}, err
		}
	}
	return *c.start.Load(), nil
}

func (c *Client) identifyOgmios(ctx context.Context, e *endpoint) (time.Time, error) {
	return rpc[time.Time](ctx, c, e, ogmios.QueryStartTime, nil)
}

// Tip returns the newest block.
func (c *Client) Tip(ctx context.Context) (Point, error) {
	return query[Point](ctx, c, ogmios.QueryTip, nil)
}

// Height returns the number of the newest block.
func (c *Client) Height(ctx context.Context) (uint64, error) {
	height, err := query[ogmios.Height](ctx, c, ogmios.QueryHeight, nil)
	return uint64(height), err
}

// Params returns the current protocol parameters, and fails if one is missing.
func (c *Client) Params(ctx context.Context) (params *ledger.Params, err error) {
	err = c.call(ctx, c.ogmios, ogmios.QueryParams, func(ctx context.Context, e *endpoint) error {
		written, err := rpc[ogmios.Parameters](ctx, c, e, ogmios.QueryParams, nil)
		if err != nil {
			return err
		}
		settings, err := written.Settings()
		if err == nil {
			params, err = ledger.NewParams(settings)
		}
		if err != nil {
			return unavailable("gave unusable protocol parameters: "+err.Error(), nil)
		}
		return nil
	})
	return params, err
}

// Eras returns the chain's eras, oldest first.
func (c *Client) Eras(ctx context.Context) ([]ledger.Era, error) {
	summaries, err := query[[]ogmios.EraSummary](ctx, c, ogmios.QueryEras, nil)
	if err != nil {
		return nil, err
	}
	eras := make([]ledger.Era, len(summaries))
	for i, summary := range summaries {
		eras[i] = summary.Era()
	}
	return eras, nil
}

// UTxOsAt returns what the addresses hold, sorted. It does not see the mempool. Equal
// reads may share their result, so no caller may change it.
func (c *Client) UTxOsAt(ctx context.Context, addresses ...cardano.Address) ([]cardano.UTxO, error) {
	selection := ogmios.UTxOQuery{Addresses: texts(addresses)}
	utxos, err := c.addressReads.do(ctx, strings.Join(selection.Addresses, " "), func() ([]cardano.UTxO, error) { return c.utxos(ctx, selection) })
	if IsTooLarge(err) {
		return nil, fault.New(Refused, "%v Anyone can send outputs to an address, and this one has too many to list. A payment that names its inputs still works: "+
			"vector_get_transaction_history and vector_get_transaction show them.", err).Because(err)
	}
	return slices.Clip(utxos), err
}

// UTxOsByRef returns those of the outputs that are unspent, sorted. It does not see
// the mempool.
func (c *Client) UTxOsByRef(ctx context.Context, refs ...cardano.OutRef) ([]cardano.UTxO, error) {
	return c.utxos(ctx, ogmios.UTxOQuery{References: ogmios.ReferencesOf(refs)})
}

func (c *Client) utxos(ctx context.Context, selection ogmios.UTxOQuery) ([]cardano.UTxO, error) {
	if len(selection.Addresses)+len(selection.References) == 0 {
		return nil, nil // Ogmios would send the whole ledger
	}
	params, err := json.Marshal(selection)
	if err != nil {
		return nil, err
	}
	utxos, err := query[ogmios.UTxOs](ctx, c, ogmios.QueryUTxO, params)
	return sorted(utxos), err
}

func sorted(utxos []cardano.UTxO) []cardano.UTxO {
	cardano.SortUTxOs(utxos)
	return utxos
}

func texts(addresses []cardano.Address) (written []string) {
	for _, address := range addresses {
		written = append(written, address.String())
	}
	return written
}

// query calls a method on the first Ogmios that answers.
func query[T any](ctx context.Context, c *Client, method string, params []byte) (result T, err error) {
	err = c.call(ctx, c.ogmios, method, func(ctx context.Context, e *endpoint) (err error) {
		result, err = rpc[T](ctx, c, e, method, params)
		return err
	})
	return result, err
}

func rpc[T any](ctx context.Context, c *Client, e *endpoint, method string, params []byte) (result T, err error) {
	body, err := json.Marshal(ogmios.Request{Version: "2.0", Method: method, Params: params})
	if err != nil {
		return result, err
	}
	err = c.exchange(ctx, message{url: e.url, contentType: jsonType, body: body}, func(r reply) error {
		response, err := decode[ogmios.Response[T]](r.body)
		switch {
		case err == nil && response.Error != nil:
			return rpcProblem(response.Error)
		case method == ogmios.FindIntersection && r.status/100 == 4 && r.status != http.StatusTooManyRequests:
			return &problem{Refused, "does not offer this method", r.excerpt()} // a proxy may pass only queries
		case r.status != http.StatusOK:
			return r.unexpected()
		case err != nil:
			return err
		case response.Result == nil:
			return errors.New("it has no result")
		}
		result = *response.Result
		return nil
	})
	return result, err
}

func rpcProblem(refusal *ogmios.Error) *problem {
	if slices.Contains([]int{ogmios.InvalidRequest, ogmios.MethodNotFound, ogmios.InvalidParams}, refusal.Code) {
		return &problem{Refused, fmt.Sprintf("refused the query with error %d", refusal.Code), refusal}
	}
	return unavailable(fmt.Sprintf("answered with error %d", refusal.Code), refusal)
}
