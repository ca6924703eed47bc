package chain

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/koios"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const (
	// These many fit in a body of koios.MaxBody bytes.
	hashesPerBody = 12
	assetsPerBody = 7
	// parallelBatches stays well within Koios's 100 requests in 10 s.
	parallelBatches = 5
	// maxPages ends a listing whose server ignores offsets.
	maxPages = 200
)

// AssetUTxOs returns the outputs that hold any of the assets, sorted. The index
// trails the node, so confirm one with UTxOsByRef before spending it.
func (c *Client) AssetUTxOs(ctx context.Context, assets ...cardano.Asset) ([]cardano.UTxO, error) {
	rows, err := inBatches(ctx, assets, assetsPerBody, func(ctx context.Context, batch []cardano.Asset) ([]koios.AssetUTxO, error) {
		body := koios.AssetUTxOsQuery{Extended: true}
		for _, asset := range batch {
			body.Assets = append(body.Assets, [2]cardano.Hex{asset.Policy[:], cardano.Hex(asset.Name)})
		}
		found, err := list[koios.AssetUTxO](ctx, c, lookup{name: "asset_utxos", body: body}, "tx_hash.asc,tx_index.asc", 0, 0)
		return found.rows, err
	})
	if err != nil {
		return nil, err
	}
	utxos := make([]cardano.UTxO, len(rows))
	for i, row := range rows {
		utxos[i] = row.UTxO(row.Address)
	}
	return slices.CompactFunc(sorted(utxos), func(a, b cardano.UTxO) bool { return a.Ref == b.Ref }), nil
}

// Script returns the Plutus script that has this hash.
func (c *Client) Script(ctx context.Context, hash cardano.Hash28) (cardano.Script, error) {
	found, err := ask[koios.ScriptInfo](ctx, c, lookup{name: "script_info", body: koios.ScriptQuery{Hashes: []cardano.Hash28{hash}}})
	if err != nil {
		return cardano.Script{}, err
	}
	for _, row := range found.rows {
		if script := row.Plutus(); script != nil && script.Hash() == hash {
			return *script, nil
		}
	}
	return cardano.Script{}, fault.New(fault.NotFound, "Koios has no Plutus script whose hash is %s", hash)
}

// Datum returns the CBOR that has this hash.
func (c *Client) Datum(ctx context.Context, hash cardano.Hash32) ([]byte, error) {
	found, err := ask[koios.DatumInfo](ctx, c, lookup{name: "datum_info", body: koios.DatumQuery{Hashes: []cardano.Hash32{hash}}})
	if err != nil {
		return nil, err
	}
	for _, row := range found.rows {
		if row.Bytes != nil && cardano.Sum32(*row.Bytes) == hash {
			return *row.Bytes, nil
		}
	}
	return nil, fault.New(fault.NotFound, "Koios has no datum whose hash is %s", hash)
}

// identifyKoios accepts a server that does not offer its genesis.
func (c *Client) identifyKoios(ctx context.Context, e *endpoint) (time.Time, error) {
	found, err := fetch[koios.Genesis](ctx, c, e, lookup{name: "genesis"})
	switch {
	case err == nil && len(found.rows) > 0 && found.rows[0].SystemStart != 0:
		return time.Unix(found.rows[0].SystemStart, 0), nil
	case err == nil || problemOf(err).code == Refused:
		return time.Time{}, nil
	default:
		return time.Time{}, err
	}
}

// lookup is one request to Koios.
type lookup struct {
	name    string
	body    koios.Query // nil for a GET
	oldBody koios.Query // for a server that refuses body's flags
	// arguments are a GET's, each followed by &. They come before query in the URL.
	arguments string
	query     string
	counted   bool
}

// page is some rows, and how many there are in all: -1 if the server did not say.
type page[Row any] struct {
	rows  []Row
	total int
}

// list reads limit rows from offset, or all of them if limit is 0.
func list[Row any](ctx context.Context, c *Client, l lookup, order string, offset, limit int) (all page[Row], err error) {
	for range maxPages {
		wanted := koios.MaxRows
		if limit > 0 {
			wanted = min(wanted, limit-len(all.rows))
		}
		l.query = fmt.Sprintf("order=%s&limit=%d&offset=%d", order, wanted, offset+len(all.rows))
		next, err := ask[Row](ctx, c, l)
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

// inBatches joins the rows of several requests, made a few at a time.
func inBatches[Item, Row any](ctx context.Context, items []Item, size int, get func(context.Context, []Item) ([]Row, error)) ([]Row, error) {
	batches := slices.Collect(slices.Chunk(items, size))
	rows := make([][]Row, len(batches))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelBatches)
	for i, batch := range batches {
		group.Go(func() (err error) {
			rows[i], err = get(ctx, batch)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(rows...), nil
}

// ask sends a lookup to the first Koios that answers.
func ask[Row any](ctx context.Context, c *Client, l lookup) (found page[Row], err error) {
	err = c.call(ctx, c.koios, l.name, func(ctx context.Context, e *endpoint) (err error) {
		if l.oldBody == nil || !e.refusesFlags.Load() {
			if found, err = fetch[Row](ctx, c, e, l); l.oldBody == nil || !errors.Is(err, errUnknownArgument) {
				return err
			}
			e.refusesFlags.Store(true)
		}
		old := l
		old.body = l.oldBody
		found, err = fetch[Row](ctx, c, e, old)
		return err
	})
	return found, err
}

var errUnknownArgument = errors.New("unknown function or argument, " + koios.UnknownArgument)

func fetch[Row any](ctx context.Context, c *Client, e *endpoint, l lookup) (found page[Row], err error) {
	// People give the URL both with the API's prefix and without.
	url := strings.Replace(e.at(koios.Prefix+l.name, l.arguments+l.query), "/api/v1"+koios.Prefix, koios.Prefix, 1)
	m := message{url: url, contentType: jsonType}
	if l.counted {
		m.prefer = "count=exact"
	}
	if l.body != nil {
		if m.body, err = json.Marshal(l.body); err != nil {
			return found, err
		}
	}
	err = c.exchange(ctx, m, func(r reply) (err error) {
		found.total = totalOf(r.header)
		switch r.status {
		case http.StatusOK, http.StatusPartialContent:
			if found.rows, err = decode[[]Row](r.body); err == nil && found.rows == nil {
				return errors.New("it has no list")
			}
			return err
		case http.StatusRequestedRangeNotSatisfiable: // an offset past the counted rows
			return nil
		default:
			return koiosProblem(r, l)
		}
	})
	return found, err
}

// totalOf reads a Content-Range such as "0-49/120" or "0-49/*".
func totalOf(header http.Header) int {
	_, count, _ := strings.Cut(header.Get("Content-Range"), "/")
	if total, err := strconv.Atoi(count); err == nil {
		return total
	}
	return -1
}

func koiosProblem(r reply, l lookup) *problem {
	failure := r.unexpected()
	refusal, _ := decode[koios.Error](r.body) // a proxy's page leaves it empty
	switch {
	case refusal.Code == koios.UnknownArgument && l.body != nil:
		failure.cause = errUnknownArgument
	case r.status == http.StatusBadRequest && refusal.Code != "",
		r.status == http.StatusRequestEntityTooLarge,
		r.status == http.StatusNotFound && l.name == "genesis":
		failure.code = Refused
	}
	return failure
}
