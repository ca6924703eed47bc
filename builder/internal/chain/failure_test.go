package chain_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a hang-up
	<-r.Context().Done()
}

func page(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", "http://"+r.Host+"/moved")
		w.WriteHeader(status)
		fmt.Fprint(w, strings.ReplaceAll(body, "HOST", r.Host))
	}
}

var failures = map[string]struct {
	handler http.HandlerFunc
	says    string
}{
	"hang": {hang, "did not answer in time"},
	"stall": {func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "[")
		_ = http.NewResponseController(w).Flush()
		hang(w, r)
	}, "did not answer in time"},
	"reset": {func(w http.ResponseWriter, _ *http.Request) {
		connection, _, _ := http.NewResponseController(w).Hijack()
		_ = connection.(*net.TCPConn).SetLinger(0)
		_ = connection.Close()
	}, "could not be reached"},
	"cut short": {func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, "[")
	}, "broke off"},
	"truncated JSON": {page(http.StatusOK, `{"result":[{"transaction":`), "cannot be read"},
	"empty":          {page(http.StatusOK, ""), "cannot be read"},
	"null":           {page(http.StatusOK, "null"), "cannot be read"},
	"login page":     {page(http.StatusOK, "<html>HOST "+cardano.Hash32{}.String()+"</html>"), "cannot be read"},
	"proxy's page":   {page(http.StatusBadGateway, "<html>no route to HOST</html>"), "HTTP 502"},
	"proxy's 400":    {page(http.StatusBadRequest, "<html>bad transaction at HOST</html>"), "HTTP 400"},
	"rate limit":     {page(http.StatusTooManyRequests, "slow down"), "HTTP 429"},
	"redirect":       {page(http.StatusMovedPermanently, ""), "redirect"},
}

func TestFailuresAreNamedAndLeakNoURL(t *testing.T) {
	for name, failure := range failures {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				assert.NotEqual(t, "/moved", r.URL.Path)
				failure.handler(w, r)
			}))
			config := testbed.Upstreams(strings.Replace(url, "//", "//user:hunter2@", 1) + "/key-123")
			if strings.Contains(failure.says, "in time") {
				config.Timeout = 100 * time.Millisecond
			}
			client := connect(t, config)
			_, ogmiosErr := client.UTxOsAt(t.Context(), alice.Address)
			_, koiosErr := client.AssetUTxOs(t.Context(), cardano.Asset{})
			submitErr := client.Submit(t.Context(), []byte{0})

			assert.Equal(t, chain.Unavailable, fault.CodeOf(ogmiosErr))
			assert.Equal(t, chain.Unavailable, fault.CodeOf(koiosErr))
			assert.Equal(t, chain.OutcomeUnknown, fault.CodeOf(submitErr), "never a verdict")
			health := client.Health(t.Context())
			assert.False(t, health.Up(chain.Ogmios) || health.Up(chain.Koios))
			for _, err := range []error{ogmiosErr, koiosErr, submitErr} {
				assert.ErrorContains(t, err, failure.says)
				assert.NotRegexp(t, `127\.0|hunter2|key-123|html`, fmt.Sprint(err, health))
			}
		})
	}
}

func TestFailoverSurvivesEachFailure(t *testing.T) {
	healthy := testbed.Start(t)
	funds := healthy.Give(alice.Address, 5_000_000)
	for name, failure := range failures {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := testbed.Upstreams(serve(t, failure.handler), healthy.URL)
			config.Timeout = 2 * time.Second
			utxos, err := connect(t, config).UTxOsAt(t.Context(), alice.Address)
			require.NoError(t, err)
			assert.Equal(t, []cardano.UTxO{funds}, utxos)
		})
	}
}

// flaky is a server that can be taken down.
type flaky struct {
	http.Handler
	down     atomic.Bool
	requests atomic.Int32
}

func (f *flaky) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if f.requests.Add(1); f.down.Load() {
		w.WriteHeader(http.StatusServiceUnavailable)
	} else {
		f.Handler.ServeHTTP(w, r)
	}
}

func TestCooldown(t *testing.T) {
	d := testbed.Start(t)
	for cooldown, retried := range map[time.Duration]bool{time.Hour: false, time.Nanosecond: true} {
		first, second := &flaky{Handler: d}, &flaky{Handler: d}
		config := testbed.Upstreams(serve(t, first), serve(t, second))
		config.Cooldown = cooldown
		client := connect(t, config)
		tip := func() {
			_, err := client.Tip(t.Context())
			require.NoError(t, err)
		}
		first.down.Store(true)
		tip()
		first.down.Store(false)
		tip()
		assert.Equal(t, retried, first.requests.Load() > 1)

		second.down.Store(true)
		tip() // a URL in its cooldown is still the last resort
	}
}

func chainOf(t *testing.T, of network.Network) *flaky {
	d, err := devnet.New(devnet.Config{Genesis: validators.Genesis{Network: of}})
	require.NoError(t, err)
	return &flaky{Handler: d}
}

func TestFailoverNeverCrossesChains(t *testing.T) {
	ours, other := chainOf(t, network.Testnet), chainOf(t, network.Mainnet)
	client := connect(t, testbed.Upstreams(serve(t, ours), serve(t, other)))
	start, err := client.StartTime(t.Context())
	require.NoError(t, err)
	assert.True(t, start.Equal(network.Testnet.SystemStart))

	ours.down.Store(true)
	_, err = client.UTxOsAt(t.Context(), alice.Address)
	assert.Equal(t, chain.WrongChain, fault.CodeOf(err))
	_, err = client.Confirmations(t.Context(), cardano.Hash32{})
	assert.Equal(t, chain.WrongChain, fault.CodeOf(err))

	ours.down.Store(false)
	_, err = client.UTxOsAt(t.Context(), alice.Address)
	assert.NoError(t, err)
}

func TestRefusalsDoNotFailOver(t *testing.T) {
	spare := chainOf(t, network.Devnet)
	config := testbed.Upstreams(testbed.Start(t).URL, serve(t, spare))
	config.MaxReply = 300
	client := connect(t, config)
	assert.Equal(t, chain.Rejected, fault.CodeOf(client.Submit(t.Context(), []byte{0})))
	_, err := client.Params(t.Context())
	assert.Equal(t, chain.Refused, fault.CodeOf(err))
	assert.ErrorContains(t, err, "limit of 300 bytes")
	assert.Zero(t, spare.requests.Load())
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client := connect(t, testbed.Upstreams(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cancel()
		hang(w, r)
	}))))
	_, err := client.Tip(ctx)
	assert.Equal(t, fault.Cancelled, fault.CodeOf(err))
}

func TestSubmitVerdicts(t *testing.T) {
	failed := func(inner string) string { return `{"tag":"TxSubmitFail","contents":` + inner + `}` }
	for body, code := range map[string]fault.Code{
		failed(`{"tag":"TxCmdTxSubmitConnectionError","contents":"connect 10.0.0.7:3001"}`):                           chain.OutcomeUnknown,
		failed(`{"tag":"TxCmdTxSubmitValidationError","contents":{"error":["FeeTooSmallUTxO https://node.test/x"]}}`): chain.Rejected,
		`"transaction submit error BadInputsUTxO at 10.0.0.7"`:                                                        chain.InputsSpent,
	} {
		err := replying(t, http.StatusBadRequest, body).Submit(t.Context(), []byte{0})
		assert.Equal(t, code, fault.CodeOf(err), body)
		assert.NotRegexp(t, `10\.0|node\.test`, err.Error())
	}
}

func TestEmptySelectionsAskNothing(t *testing.T) {
	d := testbed.Start(t)
	byAddress, err := d.Client.UTxOsAt(t.Context())
	require.NoError(t, err)
	byRef, err := d.Client.UTxOsByRef(t.Context())
	require.NoError(t, err)
	assert.Empty(t, append(byAddress, byRef...))
	assert.Empty(t, d.Stats().Requests)
}

func TestKoiosRequestsFitItsLimits(t *testing.T) {
	d := testbed.Start(t)
	var (
		hashes []cardano.Hash32
		assets []cardano.Asset
	)
	for i := range 50 {
		assets = append(assets, cardano.Asset{Policy: cardano.Hash28{byte(i)}, Name: strings.Repeat("n", cardano.MaxAssetName)})
		hashes = append(hashes, d.Give(alice.Address, 5_000_000, cardano.Token{Asset: assets[i], Quantity: 1}).Ref.TxHash)
	}
	for _, suffix := range []string{"", "/", "/api/v1", "/api/v1/"} {
		client := connect(t, chain.Config{Koios: []string{d.URL + suffix}})
		infos, err := client.TxInfo(t.Context(), chain.Whole, hashes...)
		require.NoError(t, err)
		require.Len(t, infos, len(hashes))
		for i, info := range infos {
			assert.Equal(t, hashes[i], info.Hash)
		}
		utxos, err := client.AssetUTxOs(t.Context(), assets...)
		require.NoError(t, err)
		assert.Equal(t, d.UTxOsAt(alice.Address), utxos)
	}
}

func TestAnOldKoiosIsAskedWithoutFlags(t *testing.T) {
	d := testbed.Start(t)
	hash := d.Give(alice.Address, 5_000_000).Ref.TxHash
	var refused atomic.Int32
	client := connect(t, testbed.Upstreams(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if strings.Contains(string(body), "_inputs") {
			refused.Add(1)
			page(http.StatusNotFound, `{"code":"PGRST202"}`)(w, r)
			return
		}
		d.ServeHTTP(w, httptest.NewRequest(r.Method, r.URL.String(), strings.NewReader(string(body))))
	}))))
	for range 2 {
		infos, err := client.TxInfo(t.Context(), chain.Whole, hash)
		require.NoError(t, err)
		assert.Len(t, infos, 1)
	}
	assert.EqualValues(t, 1, refused.Load())
}

func TestHealth(t *testing.T) {
	d := testbed.Start(t)
	health := d.Client.Health(t.Context())
	assert.True(t, health.Up(chain.Ogmios) && health.Up(chain.Koios) && health.Up(chain.SubmitAPI))
	assert.NotZero(t, health[0].Height)

	syncing := replying(t, http.StatusAccepted, `{"networkSynchronization":0.5,"lastKnownTip":"origin"}`).Health(t.Context())
	assert.Contains(t, syncing[0].Problem, "catching up with the chain, at 50.000%")
}
