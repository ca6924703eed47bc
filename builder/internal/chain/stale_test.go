package chain_test

import (
	"net/http"
	"slices"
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
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// roundTrip is exactly how long one takes on synctest's clock.
const roundTrip = 50 * time.Millisecond

func startOnFakeClock(t *testing.T, of network.Network, koiosMaxBody int64) *devnet.Devnet {
	time.Sleep(time.Until(of.SystemStart.Add(time.Hour)))
	d, err := devnet.New(devnet.Config{Genesis: validators.Genesis{Network: of}, Latency: roundTrip, KoiosMaxBody: koiosMaxBody})
	require.NoError(t, err)
	return d
}

// hosts serves each handler at http://<its name>.
type hosts map[string]http.Handler

func (h hosts) ServeHTTP(w http.ResponseWriter, r *http.Request) { h[r.Host].ServeHTTP(w, r) }

func (h hosts) client(config chain.Config) *chain.Client {
	config.Transport = testbed.InProcess{Handler: h}
	return chain.New(config)
}

func clientOf(handler http.Handler) *chain.Client {
	return hosts{"one": handler}.client(testbed.Upstreams("http://one"))
}

func fund(t *testing.T, d *devnet.Devnet, count int) (hashes []cardano.Hash32) {
	utxos, err := d.Fund(slices.Repeat([]cardano.Output{{Address: alice.Address}}, count)...)
	require.NoError(t, err)
	for _, utxo := range utxos {
		hashes = append(hashes, utxo.Ref.TxHash)
	}
	return hashes
}

// viewer gives a function that reads Alice's wallet as a payment does, and counts the round trips.
func viewer(t *testing.T, client *chain.Client) func() (utxos, trips int, err error) {
	reader := view.NewReader(view.Config{Chain: client.Services(), Journal: journal.NewMemory()})
	return func() (int, int, error) {
		began := time.Now()
		snapshot, err := reader.View(t.Context(), view.Query{Addresses: alice.Address.Wallet()})
		if err != nil {
			return 0, 0, err
		}
		return len(snapshot.Confirmed), int(time.Since(began) / roundTrip), nil
	}
}

func TestAStaleNodeIsPassedOverUntilItCatchesUp(t *testing.T) {
	for _, of := range []network.Network{network.Mainnet, network.Devnet} {
		for _, usedBefore := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				fresh := startOnFakeClock(t, of, 0)
				stuck := fresh.Fork()
				client := hosts{"stuck": stuck, "fresh": fresh}.client(chain.Config{Ogmios: []string{"http://stuck", "http://fresh"}})
				read := viewer(t, client)
				if usedBefore {
					_, _, err := read()
					require.NoError(t, err)
				}
				time.Sleep(3 * time.Hour)
				fund(t, fresh, 1)

				utxos, _, err := read()
				require.NoError(t, err)
				assert.Equal(t, 1, utxos, "even the read that finds it out")
				time.Sleep(time.Minute)
				utxos, trips, err := read()
				require.NoError(t, err)
				assert.Equal(t, []int{1, 1}, []int{utxos, trips})
				health := client.Health(t.Context())
				assert.Equal(t, "is 3h0m0s behind another node, so it is passed over", health[0].Problem)
				assert.True(t, health[1].Healthy())

				time.Sleep(2 * time.Second)
				fund(t, stuck, 2)
				utxos, _, err = read()
				require.NoError(t, err)
				assert.Equal(t, 2, utxos, "the preferred node is back")
			})
		}
	}
}

func TestWithNoFreshNodeNothingIsRead(t *testing.T) {
	for name, test := range map[string]struct {
		of           network.Network
		quiet        time.Duration
		koiosGoesOn  bool
		staleBecause string
	}{
		"a quiet public chain":       {network.Testnet, 9 * time.Minute, false, ""},
		"a stuck public node":        {network.Testnet, 3 * time.Hour, false, "is 3h0m0s behind the builder's clock"},
		"a quiet devnet":             {network.Devnet, 3 * time.Hour, false, ""},
		"Koios a few blocks ahead":   {network.Devnet, 2 * time.Minute, true, ""},
		"a devnet's node left stuck": {network.Devnet, 3 * time.Hour, true, "is 3h0m0s behind Koios"},
	} {
		synctest.Test(t, func(t *testing.T) {
			node := startOnFakeClock(t, test.of, 0)
			index := node.Fork()
			if time.Sleep(test.quiet); test.koiosGoesOn {
				index.Forge()
			}
			read := viewer(t, hosts{"node": node, "index": index}.client(chain.Config{Ogmios: []string{"http://node"}, Koios: []string{"http://index"}}))
			if _, _, err := read(); test.staleBecause != "" {
				assert.Equal(t, chain.Stale, fault.CodeOf(err), name)
				assert.ErrorContains(t, err, test.staleBecause)
				node.Forge()
			} else {
				assert.NoError(t, err, name)
			}
			_, _, err := read()
			assert.NoError(t, err, name)
		})
	}
}

func TestAPublicNodeLevelWithTheClockNeedsNoWitness(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		node := startOnFakeClock(t, network.Mainnet, 0)
		spare := node.Fork()
		read := viewer(t, hosts{"node": node, "spare": spare}.client(testbed.Upstreams("http://node", "http://spare")))
		for _, want := range []int{2, 1} { // the first also learns the chain
			_, trips, err := read()
			require.NoError(t, err)
			assert.Equal(t, want, trips)
		}
		assert.Empty(t, spare.Stats().Requests)
		assert.Zero(t, node.Stats().Requests["tip"])
	})
}
