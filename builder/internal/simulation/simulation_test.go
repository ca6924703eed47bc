// Package simulation pays invoices on a network that lags, forks and refuses, with the
// real tools and ledger rules, on a clock that jumps whenever everything waits.
package simulation

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

var (
	histories = flag.Uint64("histories", 12, "how many histories each simulation runs")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first history")
)

const (
	invoices     = 6
	invoiceAP3X  = "5"
	faultyBlocks = 30
	// patience is how long a history may take. Its faults end after about two minutes.
	patience = 20 * time.Minute
)

var payer = testbed.NewWallet("payer")

type invoice struct {
	name  string
	payee cardano.Address

	mu       sync.Mutex
	attempts []cardano.Hash32
	bytes    [][]byte
	isPaid   bool
	wrongs   []string
}

func (i *invoice) signed(hash cardano.Hash32, cbor []byte) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.attempts, i.bytes = append(i.attempts, hash), append(i.bytes, cbor)
}

func (i *invoice) toldPaid(w *world, hash cardano.Hash32) {
	depth := w.truth(hash)[hash]
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.isPaid = true; depth < trustedDepth || !slices.Contains(i.attempts, hash) {
		i.wrongs = append(i.wrongs, fmt.Sprintf("%s read as confirmed at depth %d", i.name, depth))
	}
}

// An agent returns once it has been told that the invoice is paid.
type agent func(context.Context, *window, *invoice)

// live runs one history, and lists what went wrong in it. The seed does not fix the order
// of goroutines, so a failure is best read from its calls.
func live(t *testing.T, seed uint64, pay agent) (wrongs []string, calls string) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, seed)
		for range 1 + w.below(4) {
			_, err := w.chain.Fund(cardano.Output{Address: payer.Address, Value: cardano.NewValue(amount.Lovelace(4+w.below(40)) * amount.PerAP3X)})
			require.NoError(t, err)
		}
		_, err := w.chain.Fund(cardano.Output{Address: payer.Address, Value: cardano.NewValue(100 * amount.PerAP3X)})
		require.NoError(t, err)
		for range trustedDepth {
			w.chain.Forge()
		}
		ctx, stop := context.WithTimeout(t.Context(), patience)
		var background, paying sync.WaitGroup
		background.Go(func() { w.run(ctx, faultyBlocks) })
		windows := openWindows(ctx, w, &background)
		var all []*invoice
		for n := range invoices {
			name := fmt.Sprint("invoice ", n)
			i := &invoice{name: name, payee: testbed.NewWallet(name).Address}
			all, w.invoices[i.payee] = append(all, i), i
		}
		for n, i := range all {
			paying.Go(func() {
				time.Sleep(w.upTo([]time.Duration{5 * time.Second, time.Minute}[n%2]))
				pay(ctx, windows[w.below(len(windows))], i)
			})
		}
		paying.Wait()
		stop()
		background.Wait()
		time.Sleep(time.Minute) // for requests that outlive their callers
		wrongs, calls = audit(w, all), w.notes.String()
	})
	return wrongs, calls
}

// openWindows gives two builders that restart now and then. Mostly they share a journal;
// sometimes the second is on another machine, or one is on HTTP and forgets everything.
func openWindows(ctx context.Context, w *world, background *sync.WaitGroup) (windows []*window) {
	folder, apart := w.t.TempDir(), w.percent(25)
	for range 2 {
		opened := &window{world: w, folder: folder, forgetful: w.percent(15)}
		if opened.neighbour = opened; apart {
			opened.folder = w.t.TempDir()
		} else if len(windows) > 0 {
			opened.neighbour, windows[0].neighbour = windows[0], opened
		}
		w.note("a window opens; apart: %t, forgetful: %t", apart, opened.forgetful)
		opened.restart(ctx)
		windows = append(windows, opened)
		background.Go(func() {
			for range w.below(5) {
				time.Sleep(w.upTo(30 * time.Second))
				opened.restart(ctx)
			}
		})
	}
	return windows
}

// audit first offers the chain every transaction that was ever signed, as a node that
// kept one might.
func audit(w *world, all []*invoice) (wrongs []string) {
	w.recover()
	for _, i := range all {
		for _, signed := range i.bytes {
			_, _ = w.chain.Submit(signed) // most are refused
		}
	}
	w.chain.Forge()
	for _, i := range all {
		wrongs = append(wrongs, i.wrongs...)
		if times := len(w.truth(i.attempts...)); times != 1 {
			wrongs = append(wrongs, fmt.Sprintf("%s was paid %d times", i.name, times))
		} else if !i.isPaid {
			wrongs = append(wrongs, i.name+" was never reported as paid")
		}
	}
	return wrongs
}

func simulate(t *testing.T, pay agent) {
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		wrongs, calls := live(t, seed, pay)
		assert.Empty(t, wrongs, "seed %d\n%s", seed, calls)
	}
}

func TestAnAgentThatFollowsTheAdvicePaysExactlyOnce(t *testing.T) {
	t.Parallel()
	simulate(t, habits{}.payByHand)
}

func TestVectorPayPaysExactlyOnce(t *testing.T) {
	t.Parallel()
	simulate(t, payInOneCall)
}

func TestTheSimulationFailsWithoutASafeguard(t *testing.T) {
	t.Parallel()
	for wrong, careless := range map[string]habits{"was paid 2 times": {omitsReplaces: true}, "read as confirmed at depth": {confirmations: "1"}} {
		found := false
		for seed := uint64(1); seed <= 100 && !found; seed++ {
			wrongs, _ := live(t, seed, careless.payByHand)
			found = strings.Contains(strings.Join(wrongs, " "), wrong)
		}
		assert.True(t, found, wrong)
	}
}
