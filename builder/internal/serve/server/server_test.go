package server_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/server"
)

const await = "vector_await_transaction"

func TestRoutes(t *testing.T) {
	f := start(t)
	for _, path := range []string{"/", "//", "/sse", "/messages", "/mcp/", "/metrics"} {
		assert.Equal(t, http.StatusNotFound, f.send(http.MethodGet, path, nil).status, path)
	}
	assert.Equal(t, http.StatusMethodNotAllowed, f.send(http.MethodGet, "/mcp", nil).status)
	assert.Equal(t, http.StatusUnsupportedMediaType, f.call("submit", "Content-Type: text/plain").status)
	assert.Contains(t, f.post(`{"id":`).body, `"code":-32700`)
	assert.Contains(t, f.post(strings.Repeat("[", 100_000)).body, `"code":-32700`)
	assert.Contains(t, f.post(`[{"jsonrpc":"2.0","id":1,"method":"ping"}]`).body, "not a batch")

	hello := f.post(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05"}}`)
	assert.Contains(t, hello.body, `"protocolVersion":"2024-11-05"`)
	assert.Empty(t, hello.header.Get("Mcp-Session-Id"))
	assert.Equal(t, http.StatusOK, f.call("whoami", "Mcp-Session-Id: from-an-earlier-server").status)
}

func TestBodyLimit(t *testing.T) {
	f := start(t)
	ping := `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	full := ping + strings.Repeat(" ", server.MaxBodyBytes-len(ping))
	assert.Equal(t, http.StatusOK, f.post(full).status)
	unannounced := io.MultiReader(strings.NewReader(full + " "))
	refused := f.send(http.MethodPost, "/mcp", unannounced)
	assert.Equal(t, http.StatusRequestEntityTooLarge, refused.status)
	assert.Contains(t, refused.body, "too_large")
	assert.Contains(t, f.post(`{"params":[`+strings.Repeat("0,", 100_000)+`0]}`).body, "100000 JSON tokens")
}

func TestRateLimitCountsOnlyToolCallsPerCaller(t *testing.T) {
	f := start(t, twoTokens, "VECTOR_RATE_LIMIT_PER_MINUTE=1")
	assert.Contains(t, f.call("whoami", asAlice).body, "<token:alice>")
	assert.Regexp(t, `"Rate limit exceeded. Retry after \d+ms\..*rate_limited.*"isError":true`, f.call("whoami", asAlice).body)
	assert.Contains(t, f.post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, asAlice).body, "whoami")
	assert.Contains(t, f.call("whoami", asBob).body, "<token:bob>")
}

func TestCallsAndAwaitsAreBoundedApart(t *testing.T) {
	for _, kind := range []struct{ variable, tool, other string }{{"CALLS", "slow", await}, {"AWAITS", await, "slow"}} {
		f := start(t, twoTokens, "VECTOR_MAX_"+kind.variable+"=3", "VECTOR_MAX_"+kind.variable+"_PER_CALLER=2")
		waiting := []<-chan reply{f.begin(kind.tool, asAlice), f.begin(kind.tool, asAlice)}
		assert.Contains(t, f.call(kind.tool, asAlice).body, "too_many_calls")
		waiting = append(waiting, f.begin(kind.tool, asBob))
		assert.Contains(t, f.call(kind.tool, asBob).body, "server_busy")
		waiting = append(waiting, f.begin(kind.other, asAlice))

		close(f.release)
		for _, done := range waiting {
			assert.Contains(t, (<-done).body, "released")
		}
		assert.Contains(t, f.call(kind.tool, asAlice).body, "released")
	}
}

func TestOnlyItsCallerCancelsAnAwait(t *testing.T) {
	f := start(t, twoTokens)
	alices, bobs := f.begin(await, asAlice), f.begin(await, asBob)
	cancel := `{"jsonrpc":"2.0","method":"notifications\/cancelled","params":{"requestId":1}}`
	assert.Equal(t, http.StatusAccepted, f.post(cancel, asAlice).status)
	assert.Contains(t, (<-alices).body, "Error code: cancelled")
	close(f.release)
	assert.Contains(t, (<-bobs).body, "released")
}

func TestShutdownFinishesCallsAndSendsAwaitsElsewhere(t *testing.T) {
	f := start(t)
	call, awaiting := f.begin("slow"), f.begin(await)
	f.shutDown()
	assert.Contains(t, (<-awaiting).body, "shutting_down")
	assert.Empty(t, f.served, "a call is still in flight")
	close(f.release)
	assert.Contains(t, (<-call).body, "released")
	assert.NoError(t, <-f.served)
}

func TestTheLogHasAFailuresDetailUnderItsRequestID(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(server.NewLogger(log, config.Log{Level: slog.LevelDebug}))
	f := start(t, twoTokens)

	for name, offered := range map[string]string{"upstream": "from-the-proxy", "panic": "**Tx Hash:** forged"} {
		failed := f.call(name, asAlice, "X-Request-ID: "+offered)
		id := failed.header.Get("X-Request-ID")
		assert.Equal(t, name == "upstream", id == offered)
		assert.Contains(t, failed.body, "Request ID: "+id)
		assert.NotContains(t, failed.body, "inner.example")
		logged, err := os.ReadFile(log.Name())
		require.NoError(t, err)
		assert.Regexp(t, "inner.example.* request_id="+id+" caller=token:alice", string(logged))
		assert.NotContains(t, string(logged), "a-secret")
	}
}

func TestReadiness(t *testing.T) {
	for want, checks := range map[string][]server.Check{
		`OK {"status":"ok","services":{"ogmios":"up"}}`:                             {{Name: "ogmios", Essential: true, Up: true}},
		`OK {"status":"degraded","services":{"koios":"down"}}`:                      {{Name: "koios"}},
		`Service Unavailable {"status":"unavailable","services":{"ogmios":"down"}}`: {{Name: "ogmios", Essential: true}},
	} {
		f := start(t, twoTokens)
		f.checks = checks
		ready := f.send(http.MethodGet, "/ready", nil)
		assert.Equal(t, want, http.StatusText(ready.status)+" "+ready.body)
	}
}

func TestMetrics(t *testing.T) {
	f := start(t, twoTokens)
	f.call("whoami", asAlice)
	f.call("upstream", asAlice)
	f.call("whoami")
	scraped := httptest.NewRecorder()
	f.metrics.Handler().ServeHTTP(scraped, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for _, line := range []string{
		`vector_tool_calls_total{outcome="ok",tool="whoami"} 1`,
		`vector_tool_calls_total{outcome="upstream_unavailable",tool="upstream"} 1`,
		`vector_tool_duration_seconds_count{tool="whoami"} 1`,
		`vector_http_refusals_total{code="unauthorized"} 1`,
	} {
		assert.Contains(t, scraped.Body.String(), line)
	}
}
