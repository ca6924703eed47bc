// Package devnet is a local chain that answers as Ogmios, Koios and the submit API
// do, and judges transactions by the real ledger rules. It lives in memory.
package devnet

import (
	"context"
	_ "embed" // for the parameters
	"encoding/json/jsontext"
	"encoding/json/v2"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/ogmios"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// paramsJSON is Vector's parameters as Ogmios gives them. Those of stake pools and
// rewards are there only because its schema requires them.
//
//go:embed params.json
var paramsJSON []byte

var era = ledger.Era{SlotLength: time.Second, EpochLength: 432_000, SafeZone: 129_600}

// maxAdvance keeps the chain's age within a time.Duration.
const maxAdvance = 100 * 365 * 24 * time.Hour

// Config describes a devnet.
type Config struct {
	Genesis validators.Genesis
	// BlockInterval is the time between the blocks that Run makes. At zero, each
	// transaction also gets a block the moment it is accepted.
	BlockInterval time.Duration
	// Latency delays each request to Ogmios, Koios or the submit API.
	Latency time.Duration
	// KoiosMaxBody is the largest request that Koios takes: by default 1 kB.
	KoiosMaxBody int64
	// Clock replaces this machine's.
	Clock func() time.Time
	// Accepted, if set, sees each accepted transaction with the outputs that it names.
	// It must not use the devnet.
	Accepted func(ledger.Env, *tx.Tx, []cardano.UTxO)
}

// Devnet is an http.Handler, and safe for concurrent use.
type Devnet struct {
	config   Config
	params   *ledger.Params
	timeline ledger.Timeline
	started  time.Time
	requests counters
	faults   faults

	mu       sync.RWMutex
	advanced time.Duration // how far the chain's clock is ahead of this machine's
	blocks   []*block      // the first is at height 1
	utxos    utxoSet
	mempool  mempool
	index    index
	koiosLag KoiosLag
	// These two only grow, and keep the hashes of blocks and of the faucet's transactions apart.
	rollbacks, confirmed uint64
}

// New makes the first block. No other comes by itself until Run is called.
func New(config Config) (*Devnet, error) {
	if config.Clock == nil {
		config.Clock = time.Now
	}
	var written ogmios.Parameters
	if err := json.Unmarshal(paramsJSON, &written); err != nil {
		return nil, err
	}
	settings, err := written.Settings()
	if err != nil {
		return nil, err
	}
	d := &Devnet{config: config, started: time.Now().UTC(), utxos: newUTxOSet(), index: newIndex(), mempool: newMempool()}
	if d.params, err = ledger.NewParams(settings); err != nil {
		return nil, err
	}
	if d.timeline, err = ledger.NewTimeline(config.Genesis.Network.SystemStart, []ledger.Era{era}); err != nil {
		return nil, err
	}
	deployment := transaction{outputs: config.Genesis.UTxOs, scripts: config.Genesis.Scripts}
	if len(deployment.outputs) > 0 {
		deployment.hash = deployment.outputs[0].Ref.TxHash
	}
	d.appendBlock(deployment)
	return d, nil
}

// Network says which validators the chain runs.
func (d *Devnet) Network() network.Network { return d.config.Genesis.Network }

// Run makes blocks until the context ends.
func (d *Devnet) Run(ctx context.Context) {
	interval := d.config.BlockInterval
	if interval <= 0 {
		interval = era.SlotLength // the tip must still follow the clock
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			d.Forge()
		}
	}
}

// Forge puts the mempool in a block.
func (d *Devnet) Forge() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.forge()
}

func (d *Devnet) forge() { d.appendBlock(d.mempool.drain(d.slot())...) }

// DropMempool forgets the waiting transactions, as a node does when it restarts.
func (d *Devnet) DropMempool() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.mempool = newMempool()
}

// Advance confirms the waiting transactions, then moves the chain's clock forward
// and makes a block there. It returns the chain at that block.
func (d *Devnet) Advance(by time.Duration) (ledger.Env, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if left := maxAdvance - d.advanced; by < 0 || by > left {
		return ledger.Env{}, fault.Invalid("seconds", "must be from 0 to %d, since a devnet advances 100 years in all.", left/time.Second)
	}
	d.forge()
	if by > 0 {
		d.advanced += by
		d.forge()
	}
	return d.env(d.tip().slot), nil
}

// Env is the chain at its tip.
func (d *Devnet) Env() ledger.Env { return d.env(d.newest().slot) }

func (d *Devnet) env(slot uint64) ledger.Env {
	return ledger.Env{Params: d.params, Timeline: d.timeline, Slot: slot}
}

func (d *Devnet) newest() *block {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.tip()
}

// slot follows this machine's clock, as clients that read their own expect, but
// never goes back.
func (d *Devnet) slot() uint64 {
	return max(d.tip().slot, d.timeline.Slot(d.config.Clock().Add(d.advanced)))
}

// Strangers' metadata and datums must not make a reply impossible to write.
var tolerant = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
