package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

func hangs(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice a hang-up.
	<-r.Context().Done()
}

func resets(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = connection.(*net.TCPConn).SetLinger(0)
		_ = connection.Close()
	}
}

func servesHTML(status int) outage {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		fmt.Fprintf(w, "<html><h1>No answer from inner.example for http://%s%s</h1></html>", r.Host, r.URL.Path)
	}
}

func truncates(announceAll bool) outage {
	return func(w http.ResponseWriter, r *http.Request, real http.Handler) {
		whole := httptest.NewRecorder()
		real.ServeHTTP(whole, r)
		if announceAll {
			w.Header().Set("Content-Length", fmt.Sprint(whole.Body.Len()))
		}
		w.WriteHeader(whole.Code)
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	}
}

func assertNamesNoHost(t *testing.T, result harness.Result) {
	t.Helper()
	assert.NotRegexp(t, `127\.0\.0\.1|http://|inner\.example|`+urlSecret, result.Text+string(result.Structured))
}

// requireGoroutinesEnd drops idle upstream connections, which have two goroutines each.
func requireGoroutinesEnd(t *testing.T, builder harness.Builder, upstream *flakyUpstream, before float64) {
	t.Helper()
	const ownConnections = 2 // The test's client keeps so many open, at a goroutine each.
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		upstream.CloseClientConnections()
		assert.LessOrEqual(c, metricOf(c, builder.Process, "go_goroutines"), before+ownConnections)
	}, 20*time.Second, 50*time.Millisecond)
}

func TestBrokenUpstreamsGiveTheRightErrorAndRecover(t *testing.T) {
	t.Parallel()
	for name, broken := range map[string]struct {
		outage outage
		says   string
	}{
		"hang":           {hangs, "did not answer in time"},
		"reset":          {resets, "could not be reached"},
		"error page":     {servesHTML(http.StatusBadGateway), "HTTP 502"},
		"page with 200":  {servesHTML(http.StatusOK), "cannot be read"},
		"truncated JSON": {truncates(false), "cannot be read"},
		"broken off":     {truncates(true), "broke off its reply"},
		"429":            {servesHTML(http.StatusTooManyRequests), "HTTP 429"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			devnet, signer := harness.StartChain(t, "100ms"), harness.StartSigner(t)
			devnet.Give(signer.Address, 10*oneAP3X)
			upstream := startFlakyUpstream(t, devnet)
			builder := harness.StartBuilder(t, append(harness.Upstreams(upstream.base()), withMetrics)...)
			idle := metricOf(t, builder.Process, "go_goroutines")
			payment := paymentArgs(signer.Address, numberedAddress(0), "2")
			built := builder.OK("vector_build_send_apex", payment)
			handOff := harness.Args{"txHash": built.Get("txHash").String(),
				"witness": signer.OK("vector_signer_sign", harness.HandOff(built)).Get("witness").String()}

			upstream.fail(broken.outage)
			wallet := harness.Args{"address": signer.Address}
			var calls sync.WaitGroup
			for tool, args := range map[string]harness.Args{
				"vector_get_balance": wallet, "vector_get_utxos": wallet, "vector_get_transaction_history": wallet,
				"vector_build_send_apex": payment, "vector_dry_run": {"txCbor": built.Get("txCbor").String()},
				"vector_await_transaction": {"txHash": handOff["txHash"], "timeoutSeconds": 1}, "vector_submit_transaction": handOff,
			} {
				calls.Go(func() {
					began := time.Now()
					failed := builder.Refused(tool, args)
					assert.Less(t, time.Since(began), 20*time.Second, tool)
					assert.Contains(t, failed.Text, broken.says, tool)
					assertNamesNoHost(t, failed)
					if tool == "vector_submit_transaction" {
						assert.Equal(t, "maybe_submitted", failed.Code(), failed.Text)
					} else {
						assert.Equal(t, "upstream_unavailable", failed.Code(), failed.Text)
					}
					id := regexp.MustCompile(`Request ID: (\w+)`).FindStringSubmatch(failed.Text)[1]
					assert.EventuallyWithT(t, func(c *assert.CollectT) {
						assert.Regexp(c, `cause=.* request_id=`+id, builder.Process.Log())
					}, 10*time.Second, 10*time.Millisecond)
				})
			}
			calls.Go(func() { assertNamesNoHost(t, builder.Call("vector_get_network_status", nil)) })
			calls.Wait()

			upstream.recover()
			builder.OK("vector_submit_transaction", handOff)
			builder.Await(built.Get("txHash").String())
			// Koios is left alone for a while after a 429.
			require.Eventually(t, func() bool { return builder.Call("vector_get_transaction_history", wallet).Code() == "" }, time.Minute, 250*time.Millisecond)
			assert.EqualValues(t, 2_000_000, builder.Balance(numberedAddress(0)), "it paid once")
			requireGoroutinesEnd(t, builder, upstream, idle)
		})
	}
}

func TestPaymentsWorkWithKoiosDown(t *testing.T) {
	t.Parallel()
	devnet, signer := harness.StartChain(t, "1s"), harness.StartSigner(t)
	devnet.Give(signer.Address, 50*oneAP3X)
	for n, down := range []outage{resets, hangs} {
		koios := startFlakyUpstream(t, devnet)
		koios.fail(down)
		builder := harness.StartBuilder(t, append(harness.Upstreams(devnet.URL), "VECTOR_KOIOS_URL="+koios.base())...)
		builder.Run(signer, "vector_build_send_apex", paymentArgs("", numberedAddress(n), "3"))
		assert.EqualValues(t, 3_000_000, builder.Balance(numberedAddress(n)))

		status, ready := fetchPage(t, routeOf(builder.Process, "/ready"))
		assert.Equal(t, http.StatusOK, status)
		assert.JSONEq(t, `{"status":"degraded","services":{"koios":"down","network":"up","ogmios":"up","submit":"up"}}`, ready)
	}
}

func TestTheFirstHealthyURLWins(t *testing.T) {
	t.Parallel()
	devnet, signer := harness.StartChain(t, "1s"), harness.StartSigner(t)
	devnet.Give(signer.Address, 50*oneAP3X)
	first, second := startFlakyUpstream(t, devnet), startFlakyUpstream(t, devnet)
	lists := harness.Upstreams(first.base())
	for i, setting := range harness.Upstreams(second.base()) {
		_, url, _ := strings.Cut(setting, "=")
		lists[i] += ", " + url
	}
	builder := harness.StartBuilder(t, lists...)
	pay := func() { builder.Run(signer, "vector_build_send_apex", paymentArgs("", numberedAddress(0), "2")) }

	pay()
	unsigned := builder.OK("vector_build_send_apex", paymentArgs(signer.Address, numberedAddress(0), "5")).Get("txCbor").String()
	second.fail(func(w http.ResponseWriter, r *http.Request, real http.Handler) {
		assert.NotContains(t, r.URL.Path, "submit", "a ledger's verdict is final")
		real.ServeHTTP(w, r)
	})
	rejected := builder.Refused("vector_submit_transaction", harness.Args{"signedTxCbor": unsigned})
	assert.Contains(t, rejected.Text, "The ledger rejected the transaction")
	second.recover()

	first.fail(servesHTML(http.StatusServiceUnavailable))
	pay()
	asked := first.requests.Load()
	builder.Submit(signer, builder.OK("vector_build_send_apex", paymentArgs(signer.Address, numberedAddress(0), "2")))
	assert.Equal(t, asked, first.requests.Load(), "a URL that failed cools down")

	second.fail(resets)
	status, _ := fetchPage(t, routeOf(builder.Process, "/ready"))
	assert.Equal(t, http.StatusServiceUnavailable, status)
	status, _ = fetchPage(t, routeOf(builder.Process, "/health"))
	assert.Equal(t, http.StatusOK, status)
}

func TestHistoryWorksWithOgmiosDown(t *testing.T) {
	t.Parallel()
	devnet := harness.StartChain(t, "1s")
	devnet.Give(numberedAddress(0), 5*oneAP3X)
	ogmios := startFlakyUpstream(t, devnet)
	ogmios.fail(resets)
	builder := harness.StartBuilder(t, append(harness.Upstreams(devnet.URL), "VECTOR_OGMIOS_URL="+ogmios.base())...)
	assert.EqualValues(t, 1, builder.OK("vector_get_transaction_history", harness.Args{"address": numberedAddress(0)}).Get("total").Int())
}
