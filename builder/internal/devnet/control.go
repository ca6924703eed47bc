package devnet

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/ogmios"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

const (
	maxControlBody   = 64 << 20
	maxFundedOutputs = 200_000
)

// control serves a JSON endpoint that reads its body as a tool does its arguments.
func control[In, Out any](w http.ResponseWriter, r *http.Request, run func(context.Context, In) (Out, error)) {
	body, ok := readPost(w, r, maxControlBody)
	if !ok {
		return
	}
	var (
		in  In
		out Out
	)
	err := tool.Decode(body, &in)
	if err == nil {
		out, err = run(r.Context(), in)
	}
	if err != nil {
		writeJSON(w, http.StatusBadRequest, map[string]string{"error": err.Error()})
		return
	}
	writeJSON(w, http.StatusOK, out)
}

type fundRequest struct {
	Outputs []fundedOutput `json:"outputs" min:"1"`
}

type fundedOutput struct {
	Gift
	Datum     cardano.Hex    `json:"datum,omitzero"`
	DatumHash cardano.Hash32 `json:"datumHash,omitzero"`
	Script    *fundedScript  `json:"script,omitzero"`
	Count     int            `json:"count" default:"1" min:"1" max:"200000"`
}

type fundedScript struct {
	Language string      `json:"language" enum:"native,plutus:v1,plutus:v2,plutus:v3"`
	CBOR     cardano.Hex `json:"cbor"`
}

type fundReply struct {
	UTxOs []cardano.OutRef `json:"utxos"`
}

func (d *Devnet) fundMany(_ context.Context, in fundRequest) (reply fundReply, err error) {
	var outputs []cardano.Output
	for i, wanted := range in.Outputs {
		output, err := wanted.Output()
		if err != nil {
			return reply, fmt.Errorf("outputs[%d].%w", i, err)
		} else if len(outputs)+wanted.Count > maxFundedOutputs {
			return reply, fault.Invalid("outputs", "one request creates at most %d.", maxFundedOutputs)
		}
		output.Datum, output.DatumHash = wanted.Datum, wanted.DatumHash
		if wanted.Script != nil {
			language, _ := ogmios.Language(wanted.Script.Language).Parse() // one of the enum
			output.Script = &cardano.Script{Language: language, Bytes: wanted.Script.CBOR}
		}
		outputs = append(outputs, slices.Repeat([]cardano.Output{output}, wanted.Count)...)
	}
	utxos, err := d.Fund(outputs...)
	for _, utxo := range utxos {
		reply.UTxOs = append(reply.UTxOs, utxo.Ref)
	}
	return reply, err
}

type advanceRequest struct {
	ClockStep
	DropMempool bool `json:"dropMempool,omitzero"`
}

func (d *Devnet) advanceOrRestart(ctx context.Context, in advanceRequest) (Clock, error) {
	if in.DropMempool {
		d.DropMempool()
	}
	return d.MoveClock(ctx, in.ClockStep)
}

// Stats describes the chain and the work asked of it.
type Stats struct {
	// Requests counts by Ogmios method, by Koios query, and under "submit" and "health".
	Requests map[string]int `json:"requests"`
	Height   uint64         `json:"height"`
	Slot     uint64         `json:"slot"`
	UTxOs    int            `json:"utxos"`
	Mempool  int            `json:"mempool"`
}

// Stats gives the present figures.
func (d *Devnet) Stats() Stats {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return Stats{d.requests.snapshot(), d.tip().height, d.tip().slot, len(d.utxos.byRef), len(d.mempool.txs)}
}

type counters struct {
	mu     sync.Mutex
	counts map[string]int
}

func (c *counters) count(method string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts == nil {
		c.counts = map[string]int{}
	}
	c.counts[method]++
}

func (c *counters) snapshot() map[string]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.counts)
}
