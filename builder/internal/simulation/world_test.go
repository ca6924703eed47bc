package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

const (
	// trustedDepth is the builder's default on a chain that is not a devnet. No fork here
	// undoes a block that deep.
	trustedDepth = 3
	blockTime    = 4 * time.Second
)

// publicChain starts at no known network's time, so the builder trusts it as little as a
// public one, and its clock can still be moved.
var publicChain = network.Network{SystemStart: time.Date(2024, time.March, 1, 0, 0, 0, 0, time.UTC)}

// dice is a seeded source that many goroutines use.
type dice struct {
	mu     sync.Mutex
	source *rand.Rand
}

func (d *dice) below(n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.source.IntN(n)
}

func (d *dice) percent(chance int) bool { return d.below(100) < chance }

func (d *dice) upTo(limit time.Duration) time.Duration {
	return time.Duration(d.below(int(limit.Milliseconds()))) * time.Millisecond
}

// world is a chain behind one URL, which may also hide a stuck node or a dead fork.
type world struct {
	*dice
	t *testing.T
	// invoices are filed by payee before anything is paid.
	invoices map[cardano.Address]*invoice

	mu    sync.RWMutex
	chain *devnet.Devnet
	stale *devnet.Devnet
	// staleShare is the percentage of each host's requests that the stale node gets.
	staleShare map[string]int
	notes      strings.Builder
}

func (w *world) note(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	fmt.Fprintf(&w.notes, time.Now().Format(time.TimeOnly)+" "+format+"\n", args...)
}

var hosts = []string{"ogmios", "koios", "submit"}

func newWorld(t *testing.T, seed uint64) *world {
	time.Sleep(time.Until(publicChain.SystemStart.Add(time.Hour)))
	d, err := devnet.New(devnet.Config{Genesis: validators.Genesis{Network: publicChain}, BlockInterval: blockTime})
	require.NoError(t, err)
	return &world{dice: &dice{source: rand.New(rand.NewPCG(seed, 0))}, t: t, chain: d, invoices: map[cardano.Address]*invoice{}}
}

func (w *world) ServeHTTP(reply http.ResponseWriter, request *http.Request) {
	time.Sleep(w.upTo(80 * time.Millisecond))
	w.mu.RLock()
	node := w.chain
	if w.percent(w.staleShare[request.Host]) {
		node = w.stale
	}
	w.mu.RUnlock()
	node.ServeHTTP(reply, request)
	time.Sleep(w.upTo(80 * time.Millisecond))
}

func connect(handler http.Handler) *chain.Client {
	return chain.New(chain.Config{
		Ogmios: []string{"http://ogmios"}, Koios: []string{"http://koios"}, Submit: []string{"http://submit" + devnet.SubmitPath},
		Transport: testbed.InProcess{Handler: handler},
	})
}

// run makes blocks until ctx ends, with faults between the first of them.
func (w *world) run(ctx context.Context, faultyBlocks int) {
	for block := 0; ctx.Err() == nil; block++ {
		time.Sleep(time.Second + w.upTo(2*blockTime-2*time.Second))
		w.mu.Lock()
		switch {
		case block < faultyBlocks:
			w.misbehave()
		case block == faultyBlocks:
			w.recover()
		case block%(3*faultyBlocks) == 0:
			// A payment whose parent came from another machine and vanished can only expire.
			w.passLifetime()
		}
		w.chain.Forge()
		w.mu.Unlock()
	}
}

func (w *world) misbehave() {
	switch w.below(14) {
	case 0:
		w.addStaleNode()
	case 1, 2:
		if w.percent(50) {
			w.addStaleNode()
		}
		// A node leaves its chain only for a longer one, whose last block the caller makes.
		undone := 1 + w.below(trustedDepth-1)
		require.NoError(w.t, w.chain.RollBack(devnet.Rollback{Blocks: undone, Drop: w.percent(60)}))
		for range undone {
			w.chain.Forge()
		}
	case 3:
		w.addStaleNode()
		w.stale.Forge()
		w.chain.DropMempool()
		w.chain.Forge()
	case 4, 5:
		w.chain.DropMempool()
	case 6:
		require.NoError(w.t, w.chain.LagKoios(devnet.KoiosLag{Blocks: w.below(40), Frozen: w.percent(30)}))
	case 7, 8:
		w.disrupt(devnet.SubmitAPI, devnet.LoseReply)
	case 9:
		w.disrupt(devnet.Koios, devnet.RateLimit)
	case 10:
		w.disrupt(devnet.Service(hosts[w.below(3)]), []devnet.Fault{devnet.RateLimit, devnet.Stall, devnet.LoseReply}[w.below(3)])
	case 11:
		if w.percent(50) {
			w.chain.DropMempool()
		}
		w.passLifetime()
	case 12:
		w.recover()
	}
}

func (w *world) passLifetime() {
	_, err := w.chain.Advance(txbuild.Lifetime + time.Second)
	require.NoError(w.t, err)
}

func (w *world) addStaleNode() {
	w.stale, w.staleShare = w.chain.Fork(), map[string]int{}
	for _, host := range hosts {
		w.staleShare[host] = []int{0, 20, 50, 50, 80, 100}[w.below(6)]
	}
}

func (w *world) disrupt(service devnet.Service, fault devnet.Fault) {
	require.NoError(w.t, w.chain.Disrupt(devnet.Disruption{Service: service, Fault: fault, Requests: w.below(4)}))
}

func (w *world) recover() {
	w.staleShare = nil
	require.NoError(w.t, w.chain.LagKoios(devnet.KoiosLag{}))
	for _, host := range hosts {
		w.disrupt(devnet.Service(host), devnet.NoFault)
	}
}

// truth gives the depth of those of the transactions that are on the real chain.
func (w *world) truth(hashes ...cardano.Hash32) map[cardano.Hash32]uint64 {
	w.mu.RLock()
	faultless := w.chain.Fork()
	w.mu.RUnlock()
	depths, err := connect(faultless).Confirmations(context.Background(), hashes...)
	require.NoError(w.t, err)
	for hash := range depths {
		depths[hash]++
	}
	return depths
}
