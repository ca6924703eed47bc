package tracker_test

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

var alice = testbed.NewWallet("alice")

// world is a funded wallet on a devnet that makes blocks when told, on a fake clock.
type world struct {
	*devnet.Devnet
	t     *testing.T
	kit   *kit.Kit
	store journal.Store
}

func inWorld(t *testing.T, latency time.Duration, test func(world)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(network.Devnet.SystemStart.Add(time.Hour)))
		d, err := devnet.New(devnet.Config{Genesis: validators.Genesis{Network: network.Devnet}, BlockInterval: time.Hour, Latency: latency})
		require.NoError(t, err)
		_, err = d.Fund(cardano.Output{Address: alice.Address, Value: cardano.NewValue(5000 * amount.PerAP3X)})
		require.NoError(t, err)
		upstreams, store := testbed.Upstreams("http://devnet"), journal.NewMemory()
		upstreams.Transport = testbed.InProcess{Handler: d}
		test(world{d, t, kit.New(view.Config{Chain: chain.New(upstreams).Services(), Journal: store}), store})
		time.Sleep(time.Minute) // for requests that outlive their callers
	})
}

// pay sends 2 AP3X to the shop or, with none, the whole wallet to itself.
func (w world) pay(shop ...cardano.Address) cardano.Hash32 {
	payer, intent := kit.Payer{ChangeAddress: alice.Address}, txbuild.Intent{Sweep: txbuild.Sweep{To: alice.Address}}
	if shop != nil {
		intent = txbuild.Intent{Outputs: []cardano.Output{{Address: shop[0], Value: cardano.NewValue(2 * amount.PerAP3X)}}}
	}
	snapshot, err := w.kit.View(w.t.Context(), payer.Query())
	require.NoError(w.t, err)
	built, err := w.kit.Build(w.t.Context(), snapshot, payer, intent, "")
	require.NoError(w.t, err)
	signed, err := tx.Decode(alice.Sign(w.t, built.TxCBOR))
	require.NoError(w.t, err)
	_, err = w.kit.Submit(w.t.Context(), signed)
	require.NoError(w.t, err)
	return built.TxHash
}

func (w world) await(hash cardano.Hash32, depth uint64, wait time.Duration) tracker.Status {
	verdict, err := w.kit.Await(w.t.Context(), hash, depth, wait)
	assert.NoError(w.t, err)
	return verdict.Status
}

func (w world) requests() (sum int) {
	for _, count := range w.Stats().Requests {
		sum += count
	}
	return sum
}

var shop = testbed.NewWallet("shop").Address

func TestAHundredAwaitsCostAboutAsMuchAsOne(t *testing.T) {
	cost := map[int]int{}
	for _, awaits := range []int{1, 100} {
		inWorld(t, 0, func(w world) {
			var (
				hashes   []cardano.Hash32
				awaiting sync.WaitGroup
			)
			for range awaits {
				hashes = append(hashes, w.pay(shop))
			}
			before := w.requests()
			for _, hash := range hashes {
				awaiting.Go(func() { assert.Equal(t, tracker.Confirmed, w.await(hash, 3, time.Minute)) })
				time.Sleep(time.Millisecond)
			}
			for range 3 {
				time.Sleep(4 * time.Second)
				w.Forge()
			}
			awaiting.Wait()
			cost[awaits] = w.requests() - before
		})
	}
	t.Log("requests by the number of awaits:", cost)
	assert.Less(t, cost[100], cost[1]*3/2)
}

func TestAnAnswerFollowsItsBlockWithinHalfASecondOfTheFakeClock(t *testing.T) {
	for offset := time.Duration(0); offset < 400*time.Millisecond; offset += 37 * time.Millisecond {
		inWorld(t, 100*time.Millisecond, func(w world) {
			require.NoError(t, w.LagKoios(devnet.KoiosLag{Frozen: true}))
			hash, answered := w.pay(shop), make(chan time.Time)
			go func() {
				assert.Equal(t, tracker.Confirmed, w.await(hash, 3, time.Minute))
				answered <- time.Now()
			}()
			for range 3 {
				time.Sleep(4*time.Second + offset)
				w.Forge()
			}
			forged := time.Now()
			assert.Less(t, (<-answered).Sub(forged), 500*time.Millisecond)
		})
	}
}

func TestThe501stChainedPaymentIsPending(t *testing.T) {
	inWorld(t, 0, func(w world) {
		for range 500 {
			w.pay(shop)
		}
		last := w.pay(shop)
		assert.Equal(t, tracker.Pending, w.await(last, 1, 0))
		w.Forge()
		assert.Equal(t, tracker.Confirmed, w.await(last, 1, 0))
	})
}

func TestADescendantProvesAPaymentWhoseOutputsAreSpent(t *testing.T) {
	inWorld(t, 0, func(w world) {
		require.NoError(t, w.LagKoios(devnet.KoiosLag{Frozen: true}))
		first := w.pay()
		w.pay()
		w.pay()
		w.Forge()
		assert.Equal(t, tracker.Confirmed, w.await(first, 1, 0))
	})
}

func TestAConfirmedPaymentLeavesTheOverlayAfterThirtyBlocks(t *testing.T) {
	inWorld(t, 0, func(w world) {
		w.pay(shop)
		for block := range 32 {
			time.Sleep(4 * time.Second)
			w.Forge()
			_, err := w.kit.View(w.t.Context(), view.Query{Addresses: alice.Address.Wallet()})
			require.NoError(t, err)
			synctest.Wait()
			filed, err := w.store.Filed(w.t.Context(), []journal.Key{journal.AddressKey(alice.Address)})
			require.NoError(t, err)
			assert.Equal(t, block < 30, len(filed) == 1, block)
		}
	})
}
