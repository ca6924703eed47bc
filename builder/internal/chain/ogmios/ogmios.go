// Package ogmios holds the JSON that Ogmios 6 and 7 speak, and its conversion to
// and from the ledger's values. The chain client and the devnet share it.
package ogmios

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// The methods in use.
const (
	QueryStartTime   = "queryNetwork/startTime"
	QueryTip         = "queryNetwork/tip"
	QueryHeight      = "queryNetwork/blockHeight"
	QueryParams      = "queryLedgerState/protocolParameters"
	QueryEras        = "queryLedgerState/eraSummaries"
	QueryUTxO        = "queryLedgerState/utxo"
	FindIntersection = "findIntersection"
	Evaluate         = "evaluateTransaction"
	Submit           = "submitTransaction"
)

// JSON-RPC's own codes for a request that no server would accept.
const (
	InvalidRequest = -32600
	MethodNotFound = -32601
	InvalidParams  = -32602
)

// IntersectionNotFound is the code of an error whose data is an Intersection with only a tip.
const IntersectionNotFound = 1000

// IntersectionQuery is the params of findIntersection.
type IntersectionQuery struct {
	Points []Point `json:"points"`
}

// Intersection is the first of the points that is on a node's chain, and that chain's tip.
type Intersection struct {
	Point *Point `json:"intersection,omitzero"`
	Tip   *Tip   `json:"tip"`
}

// Request is a JSON-RPC call.
type Request struct {
	Version string         `json:"jsonrpc"`
	Method  string         `json:"method"`
	Params  jsontext.Value `json:"params,omitzero"`
	ID      jsontext.Value `json:"id,omitzero"`
}

// Response has either a result or an error.
type Response[T any] struct {
	Version string         `json:"jsonrpc"`
	Method  string         `json:"method,omitzero"`
	Result  *T             `json:"result,omitzero"`
	Error   *Error         `json:"error,omitzero"`
	ID      jsontext.Value `json:"id"`
}

// Error is a refusal. Its code decides the shape of its data.
type Error struct {
	Code    int            `json:"code"`
	Message string         `json:"message"`
	Data    jsontext.Value `json:"data,omitzero"`
}

func (e *Error) Error() string { return e.Message }

const origin = `"origin"`

// Point is a block. The zero Point is the origin, before any block.
type Point struct {
	Slot uint64         `json:"slot"`
	ID   cardano.Hash32 `json:"id"`
}

// MarshalJSON writes the zero Point as "origin".
func (p Point) MarshalJSON() ([]byte, error) {
	if p == (Point{}) {
		return []byte(origin), nil
	}
	type plain Point
	return json.Marshal(plain(p))
}

// UnmarshalJSON also reads "origin".
func (p *Point) UnmarshalJSON(text []byte) error {
	if string(text) == origin {
		return nil
	}
	type plain Point
	if err := json.Unmarshal(text, (*plain)(p)); err != nil || !p.ID.IsZero() {
		return err
	}
	return errors.New("a point has no block id")
}

// Height is the number of a block. The origin's is 0.
type Height uint64

// UnmarshalJSON also reads "origin".
func (h *Height) UnmarshalJSON(text []byte) error {
	if string(text) == origin {
		return nil
	}
	return json.Unmarshal(text, (*uint64)(h))
}

// Health is the reply to GET /health.
type Health struct {
	StartTime        time.Time `json:"startTime"` // of the server, not of the chain
	ConnectionStatus string    `json:"connectionStatus"`
	Synchronization  float64   `json:"networkSynchronization"`
	LastKnownTip     Tip       `json:"lastKnownTip"`
	CurrentEra       string    `json:"currentEra"`
	Version          string    `json:"version"`
}

// Tip is a point with its height.
type Tip struct {
	Slot   uint64         `json:"slot"`
	ID     cardano.Hash32 `json:"id"`
	Height uint64         `json:"height"`
}

// UnmarshalJSON also reads "origin".
func (t *Tip) UnmarshalJSON(text []byte) error {
	if string(text) == origin {
		return nil
	}
	type plain Tip
	return json.Unmarshal(text, (*plain)(t))
}

// EraSummary gives an era's bounds and the length of its slots and epochs.
type EraSummary struct {
	Start      Bound  `json:"start"`
	End        *Bound `json:"end,omitzero"`
	Parameters struct {
		EpochLength uint64 `json:"epochLength"`
		SlotLength  struct {
			Milliseconds int64 `json:"milliseconds"`
		} `json:"slotLength"`
		SafeZone uint64 `json:"safeZone"`
	} `json:"parameters"`
}

// Bound is a moment, counted from the start time.
type Bound struct {
	Time struct {
		Seconds int64 `json:"seconds"`
	} `json:"time"`
	Slot  uint64 `json:"slot"`
	Epoch uint64 `json:"epoch"`
}

// Era converts the summary.
func (s EraSummary) Era() ledger.Era {
	return ledger.Era{
		StartSlot:   s.Start.Slot,
		StartEpoch:  s.Start.Epoch,
		StartOffset: time.Duration(s.Start.Time.Seconds) * time.Second,
		SlotLength:  time.Duration(s.Parameters.SlotLength.Milliseconds) * time.Millisecond,
		EpochLength: s.Parameters.EpochLength,
		SafeZone:    s.Parameters.SafeZone,
	}
}
