package chain_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/chain/ogmios"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

func TestARefusalAfterALostReplyIsNoVerdict(t *testing.T) {
	for mode, want := range map[devnet.Fault]fault.Code{devnet.LoseReply: chain.OutcomeUnknown, devnet.Stall: chain.OutcomeUnknown, devnet.RateLimit: chain.Rejected} {
		synctest.Test(t, func(t *testing.T) {
			first := startOnFakeClock(t, network.Devnet, 0)
			require.NoError(t, first.Disrupt(devnet.Disruption{Service: devnet.SubmitAPI, Fault: mode}))
			client := hosts{"first": first, "second": first.Fork()}.client(testbed.Upstreams("http://first", "http://second"))
			err := client.Submit(t.Context(), []byte{0})
			assert.Equal(t, want, fault.CodeOf(err), mode)
			assert.ErrorContains(t, err, "cannot be decoded")
		})
	}
}

func TestSubmissionsOverSockets(t *testing.T) {
	d := testbed.Start(t)
	assert.Equal(t, chain.Rejected, fault.CodeOf(d.Client.Submit(t.Context(), []byte{0})))
	require.NoError(t, d.Disrupt(devnet.Disruption{Service: devnet.SubmitAPI, Fault: devnet.LoseReply, Requests: 1}))
	assert.Equal(t, chain.OutcomeUnknown, fault.CodeOf(d.Client.Submit(t.Context(), []byte{0})), "though the transport sent it again")

	closed := httptest.NewServer(d)
	closed.Close()
	err := connect(t, testbed.Upstreams(closed.URL, d.URL)).Submit(t.Context(), []byte{0})
	assert.Equal(t, chain.Rejected, fault.CodeOf(err), "a URL that takes no connection has got nothing")
}

// limitedAfter has Koios answer 429 from its nth query of transactions on.
func limitedAfter(t *testing.T, d *devnet.Devnet, n int) http.Handler {
	var once sync.Once
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if d.Stats().Requests["tx_info"] >= n {
			once.Do(func() {
				assert.NoError(t, d.Disrupt(devnet.Disruption{Service: devnet.Koios, Fault: devnet.RateLimit}))
			})
		}
		d.ServeHTTP(w, r)
	})
}

func TestALimitedKoiosIsLeftAloneAndWhatWasReadIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := startOnFakeClock(t, network.Devnet, 1<<20)
		hashes, client := fund(t, d, 2000), clientOf(limitedAfter(t, d, 5))
		hurried, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		infos, err := client.TxInfo(hurried, chain.Coins, hashes...)
		assert.ErrorContains(t, err, "HTTP 429")
		assert.Len(t, infos, 500)

		refused := d.Stats().Requests["429"]
		require.NoError(t, d.Disrupt(devnet.Disruption{Service: devnet.Koios, Fault: devnet.NoFault}))
		for range 9 {
			time.Sleep(time.Second)
			_, err = client.IndexTip(t.Context())
			assert.ErrorContains(t, err, "left alone for 10s")
		}
		assert.Equal(t, map[string]int{"genesis": 5, "tx_info": 5, "429": refused}, d.Stats().Requests)
		time.Sleep(time.Second)
		_, err = client.IndexTip(t.Context())
		assert.NoError(t, err)
	})
}

func TestAPartlyDoneReadSitsOutThePause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := startOnFakeClock(t, network.Devnet, 1<<20)
		hashes := fund(t, d, 2000)
		time.AfterFunc(5*time.Second, func() { _ = d.Disrupt(devnet.Disruption{Service: devnet.Koios, Fault: devnet.NoFault}) })
		infos, err := clientOf(limitedAfter(t, d, 5)).TxInfo(t.Context(), chain.Coins, hashes...)
		require.NoError(t, err)
		assert.Len(t, infos, len(hashes))
		assert.Equal(t, 20, d.Stats().Requests["tx_info"], "none is read twice")
	})
}

func TestRequestsStartLargeAndShrink(t *testing.T) {
	for maxBody, requests := range map[int64]int{1 << 20: 1, 5 << 10: 2, 1 << 10: 8} {
		synctest.Test(t, func(t *testing.T) {
			d := startOnFakeClock(t, network.Devnet, maxBody)
			hashes, client := fund(t, d, 100), clientOf(d)
			var before int
			for range 2 {
				before = d.Stats().Requests["tx_info"]
				infos, err := client.TxInfo(t.Context(), chain.Whole, hashes...)
				require.NoError(t, err)
				assert.Len(t, infos, len(hashes))
			}
			assert.Equal(t, requests, d.Stats().Requests["tx_info"]-before, "once the limit is known")
			confirmations, err := client.Confirmations(t.Context(), hashes[:12]...)
			require.NoError(t, err)
			assert.Len(t, confirmations, 12)
			assert.Equal(t, 1, d.Stats().Requests["tx_status"])
		})
	}
}

func TestKoiosWorksWithoutItsGenesis(t *testing.T) {
	for _, broken := range []http.HandlerFunc{page(http.StatusForbidden, "no"), page(http.StatusInternalServerError, "{}"), hang} {
		synctest.Test(t, func(t *testing.T) {
			d := startOnFakeClock(t, network.Devnet, 0)
			client := clientOf(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, "genesis") {
					broken(w, r)
				} else {
					d.ServeHTTP(w, r)
				}
			}))
			infos, err := client.TxInfo(t.Context(), chain.Coins, fund(t, d, 1)...)
			require.NoError(t, err)
			assert.Len(t, infos, 1)
		})
	}
}

func TestEqualReadsShareARequestThatIsNotOlderThanThey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := startOnFakeClock(t, network.Devnet, 0)
		// The reply is slow, so that the ledger can change after a request is answered.
		client := clientOf(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			d.ServeHTTP(w, r)
			time.Sleep(time.Second)
		}))
		_, err := client.StartTime(t.Context())
		require.NoError(t, err)
		var reads sync.WaitGroup
		read := func(ctx context.Context, want int) {
			reads.Go(func() {
				if utxos, err := client.UTxOsAt(ctx, alice.Address); ctx.Err() == nil {
					assert.NoError(t, err)
					assert.Len(t, utxos, want)
				}
			})
			synctest.Wait()
		}
		for range 3 {
			read(t.Context(), 0)
		}
		time.Sleep(2 * roundTrip)
		fund(t, d, 1)
		leaving, leave := context.WithCancel(t.Context())
		read(leaving, 1)
		for range 30 {
			read(t.Context(), 1)
		}
		leave()
		reads.Wait()
		assert.Equal(t, 4, d.Stats().Requests[ogmios.QueryUTxO])
	})
}

func TestAFailedTransactionIsToldAsEachKoiosShowsIt(t *testing.T) {
	hash := cardano.Hash32{1}
	entry := func(index, value string) string {
		return `[{"payment_addr":{"bech32":"` + alice.Address.String() + `"},"tx_hash":"` + hash.String() + `","tx_index":` + index + `,"value":"` + value + `"}]`
	}
	for columns, failed := range map[string]bool{
		`"fee":"2","outputs":` + entry("1", "3"):                              true,
		`"fee":"5","outputs":[]`:                                              true,
		`"fee":"2","valid_contract":false,"outputs":` + entry("0", "3"):       true,
		`"fee":"2","outputs":` + entry("0", "3"):                              false,
		`"fee":"2","outputs":[]`:                                              false, // the rest is a deposit
		`"fee":"5","outputs":[],"valid_contract":true`:                        false,
		`"fee":"5","outputs":[],"collateral_inputs":` + entry("4", "5000000"): false,
	} {
		row := `[{"tx_hash":"` + hash.String() + `","plutus_contracts":[],"inputs":` + entry("7", "5") + `,` + columns + `}]`
		infos, err := replying(t, http.StatusOK, row).TxInfo(t.Context(), chain.Coins, hash)
		require.NoError(t, err)
		assert.Equal(t, failed, infos[0].ScriptsFailed, columns)
	}
}
