package devnet

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/ogmios"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// ogmiosVersion is the release whose schema the replies follow.
const ogmiosVersion = "v6.14.0"

// parts is JSON in pieces, which are sent as they are.
type parts [][]byte

type rpcMethod func(d *Devnet, ctx context.Context, params jsontext.Value) (parts, *ogmios.Error)

var rpcMethods = map[string]rpcMethod{
	ogmios.QueryStartTime:    atTip(func(d *Devnet, _ *block) string { return d.timeline.Start().UTC().Format(time.RFC3339) }),
	ogmios.QueryTip:          atTip((*Devnet).point),
	"queryLedgerState/tip":   atTip((*Devnet).point),
	ogmios.QueryHeight:       atTip(func(_ *Devnet, tip *block) uint64 { return tip.height }),
	"queryLedgerState/epoch": atTip(func(d *Devnet, tip *block) uint64 { return d.timeline.Epoch(tip.slot) }),
	ogmios.QueryEras:         atTip((*Devnet).eraSummaries),
	ogmios.QueryParams:       atTip(func(*Devnet, *block) jsontext.Value { return paramsJSON }),
	ogmios.QueryUTxO:         (*Devnet).queryUTxO,
	ogmios.FindIntersection:  (*Devnet).findIntersection,
	ogmios.Evaluate:          (*Devnet).evaluate,
	ogmios.Submit:            (*Devnet).submitRPC,
	// Over HTTP each request is a new connection, which has acquired nothing.
	"hasTransaction": func(*Devnet, context.Context, jsontext.Value) (parts, *ogmios.Error) {
		return nil, &ogmios.Error{Code: 4000, Message: "You must acquire a mempool snapshot prior to accessing it."}
	},
}

func atTip[T any](answer func(*Devnet, *block) T) rpcMethod {
	return func(d *Devnet, _ context.Context, _ jsontext.Value) (parts, *ogmios.Error) {
		return parts{encode(answer(d, d.newest()))}, nil
	}
}

// encode is for values of this package's own making, which always have a JSON form.
func encode(value any) jsontext.Value {
	text, _ := json.Marshal(value, tolerant, json.Deterministic(true))
	return text
}

func (d *Devnet) serveOgmios(w http.ResponseWriter, r *http.Request) {
	body, ok := readPost(w, r, maxBody)
	if !ok {
		return
	}
	var (
		request ogmios.Request
		result  parts
		refusal *ogmios.Error
	)
	err := json.Unmarshal(body, &request)
	switch method := rpcMethods[request.Method]; {
	case err != nil || request.Version != "2.0":
		refusal = invalidRequest("it is not one JSON-RPC 2.0 call")
	case method == nil:
		refusal = invalidRequest("the devnet does not serve the method %.80q", request.Method)
	default:
		d.requests.count(request.Method)
		result, refusal = method(d, r.Context(), request.Params)
	}
	if refusal != nil {
		response := ogmios.Response[struct{}]{Version: "2.0", Error: refusal, ID: request.ID}
		if refusal.Code != ogmios.InvalidRequest {
			response.Method = request.Method
		}
		writeJSON(w, http.StatusBadRequest, response)
		return
	}
	head := fmt.Appendf(nil, `{"jsonrpc":"2.0","method":%q,"result":`, request.Method)
	tail := fmt.Appendf(nil, `,"id":%s}`, cmp.Or(string(request.ID), "null"))
	writeParts(w, http.StatusOK, append(append(parts{head}, result...), tail)...)
}

func invalidRequest(format string, args ...any) *ogmios.Error {
	return &ogmios.Error{Code: ogmios.InvalidRequest, Message: "Invalid request: " + fmt.Sprintf(format, args...) + "."}
}

func (d *Devnet) serveHealth(w http.ResponseWriter, _ *http.Request) {
	d.requests.count("health")
	writeJSON(w, http.StatusOK, ogmios.Health{
		StartTime: d.started, ConnectionStatus: "connected", Synchronization: 1, CurrentEra: "conway", Version: ogmiosVersion + " (devnet)",
		LastKnownTip: d.newest().asTip(),
	})
}

func (*Devnet) point(tip *block) ogmios.Point { return ogmios.Point{Slot: tip.slot, ID: tip.hash} }

func (b *block) asTip() ogmios.Tip { return ogmios.Tip{Slot: b.slot, ID: b.hash, Height: b.height} }

func (d *Devnet) findIntersection(_ context.Context, params jsontext.Value) (parts, *ogmios.Error) {
	var query ogmios.IntersectionQuery
	if err := json.Unmarshal(params, &query); err != nil {
		return nil, invalidRequest("%v", err)
	}
	tip := d.newest()
	found := ogmios.Intersection{Tip: new(tip.asTip())}
	for _, point := range query.Points {
		// The first block's parent is the origin.
		for b := tip; b != nil && b.slot >= point.Slot; b = b.parent {
			if d.point(b) == point {
				found.Point = &point
				return parts{encode(found)}, nil
			}
		}
	}
	return nil, &ogmios.Error{Code: ogmios.IntersectionNotFound, Message: "No intersection found.", Data: encode(found)}
}

func (d *Devnet) eraSummaries(tip *block) []ogmios.EraSummary {
	horizon := d.timeline.Horizon(tip.slot)
	summary := ogmios.EraSummary{End: &ogmios.Bound{Slot: horizon, Epoch: d.timeline.Epoch(horizon)}}
	summary.End.Time.Seconds = int64(d.timeline.Time(horizon).Sub(d.timeline.Start()) / time.Second)
	summary.Parameters.EpochLength, summary.Parameters.SafeZone = era.EpochLength, era.SafeZone
	summary.Parameters.SlotLength.Milliseconds = era.SlotLength.Milliseconds()
	return []ogmios.EraSummary{summary}
}

func (d *Devnet) queryUTxO(_ context.Context, params jsontext.Value) (parts, *ogmios.Error) {
	var query ogmios.UTxOQuery
	if len(params) > 0 {
		if err := json.Unmarshal(params, &query); err != nil {
			return nil, invalidRequest("%v", err)
		}
	}
	addresses, err := parseAddresses(query.Addresses)
	if err != nil {
		return nil, invalidRequest("%v", err)
	}
	d.mu.RLock()
	defer d.mu.RUnlock()
	list := parts{[]byte("[")}
	add := func(entries []byte) {
		if len(entries) > 0 && len(list) > 1 {
			list = append(list, []byte(","), entries)
		} else if len(entries) > 0 {
			list = append(list, entries)
		}
	}
	switch {
	case query.Addresses != nil:
		for _, address := range addresses {
			add(d.utxos.entriesAt(address))
		}
	case query.References != nil:
		found := utxoMap{}
		for _, reference := range query.References {
			if utxo := d.utxos.byRef[reference.OutRef()]; utxo != nil {
				found[utxo.Ref] = utxo
			}
		}
		add(entriesOf(found))
	default:
		add(entriesOf(d.utxos.byRef))
	}
	return append(list, []byte("]")), nil
}

// parseAddresses drops repeats, and returns the good ones even beside an error.
func parseAddresses(texts []string) (addresses []cardano.Address, err error) {
	for _, text := range distinct(texts) {
		if address, parseErr := cardano.ParseAddress(text); parseErr != nil {
			err = fmt.Errorf("an address %w", parseErr)
		} else {
			addresses = append(addresses, address)
		}
	}
	return addresses, err
}

func distinct[T comparable](items []T) (kept []T) {
	seen := make(map[T]bool, len(items))
	for _, item := range items {
		if !seen[item] {
			seen[item], kept = true, append(kept, item)
		}
	}
	return kept
}
