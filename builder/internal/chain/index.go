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

	"github.com/vectormcp/vector-mcp/builder/internal/chain/koios"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// AssetUTxOs returns the outputs that hold any of the assets, sorted. The index
// trails the node, so confirm one with UTxOsByRef before spending it.
func (c *Client) AssetUTxOs(ctx context.Context, assets ...cardano.Asset) ([]cardano.UTxO, error) {
	rows, err := inBatches(ctx, c, assets, assetBatches, func(ctx context.Context, batch []cardano.Asset) ([]koios.AssetUTxO, error) {
		body := koios.AssetUTxOsQuery{Extended: true}
		for _, asset := range batch {
			body.Assets = append(body.Assets, [2]cardano.Hex{asset.Policy[:], cardano.Hex(asset.Name)})
		}
		found, err := list[koios.AssetUTxO](ctx, c, lookup{name: "asset_utxos", body: body, query: "order=tx_hash.asc,tx_index.asc"}, 0, 0)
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

// Script returns the script that has this hash.
func (c *Client) Script(ctx context.Context, hash cardano.Hash28) (cardano.Script, error) {
	found, err := ask[koios.ScriptInfo](ctx, c, lookup{name: "script_info", body: koios.ScriptQuery{Hashes: []cardano.Hash28{hash}}})
	if err != nil {
		return cardano.Script{}, err
	}
	for _, row := range found.rows {
		if script := row.Any(); script != nil && script.Hash() == hash {
			return *script, nil
		}
	}
	return cardano.Script{}, fault.New(fault.NotFound, "Koios has no script whose hash is %s", hash)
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

// identifyKoios accepts a server that does not give its genesis, for whatever reason:
// if it is down, the request that follows says so.
func (c *Client) identifyKoios(ctx context.Context, e *endpoint) (time.Time, error) {
	deadline, _ := ctx.Deadline() // every attempt has one
	half, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
	defer cancel()
	found, err := fetch[koios.Genesis](half, c, e, lookup{name: "genesis"})
	switch {
	case errors.Is(err, errRateLimited) || ctx.Err() != nil:
		return time.Time{}, err
	case len(found.rows) > 0 && found.rows[0].SystemStart != 0:
		return time.Unix(found.rows[0].SystemStart, 0), nil
	default:
		return time.Time{}, nil
	}
}

// lookup is one request to Koios.
type lookup struct {
	name    string
	body    koios.Query // nil for a GET
	oldBody koios.Query // for a server that refuses body's flags
	query   string
	counted bool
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
	url := strings.Replace(e.at(koios.Prefix+l.name, l.query), "/api/v1"+koios.Prefix, koios.Prefix, 1)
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
		case http.StatusTooManyRequests:
			e.pausedUntil.Store(new(time.Now().Add(ratePause)))
			return rateLimited()
		case http.StatusRequestEntityTooLarge:
			c.refusedBody(len(m.body))
			return &problem{Refused, "would not take a request of this size", errBodyTooLarge}
		default:
			return koiosProblem(r, l)
		}
	})
	return found, err
}

func rateLimited() *problem {
	return unavailable(fmt.Sprintf("is limiting this server's requests, HTTP 429, and is left alone for %s", ratePause), errRateLimited)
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
	case r.status == http.StatusBadRequest && refusal.Code != "":
		failure.code = Refused
	}
	return failure
}
