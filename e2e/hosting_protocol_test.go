package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

// These tests write the protocol by hand, so that they do not share the server's library.

const (
	modernRevision = "2026-07-28"
	legacyRevision = "2025-11-25"
	awaitsEnded    = `vector_tool_calls_total{outcome="cancelled",tool="vector_await_transaction"}`
)

var endlessAwait = `{"txHash":"` + strings.Repeat("ab", 32) + `","timeoutSeconds":300}`

type rawRequest struct{ revision, method, tool, arguments string }

func (r rawRequest) json(id int) string {
	meta := `"progressToken":"p"`
	if r.revision == modernRevision {
		meta += `,"io.modelcontextprotocol/protocolVersion":"` + modernRevision + `","io.modelcontextprotocol/clientCapabilities":{}`
	}
	params := `"_meta":{` + meta + `}`
	if r.tool != "" {
		params += fmt.Sprintf(`,"name":%q,"arguments":%s`, r.tool, r.arguments)
	} else if r.method == "initialize" {
		params = fmt.Sprintf(`"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"raw","version":"1"}`, r.revision)
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{%s}}`, id, r.method, params)
}

// post returns a reader of the reply's messages, whether it is JSON or a stream.
func (r rawRequest) post(ctx context.Context, t *testing.T, url string) (next func() gjson.Result) {
	t.Helper()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(r.json(7)))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	request.Header.Set("Mcp-Protocol-Version", r.revision)
	if r.revision == modernRevision {
		request.Header.Set("Mcp-Method", r.method)
		if r.tool != "" {
			request.Header.Set("Mcp-Name", r.tool)
		}
	}
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	t.Cleanup(func() { _ = reply.Body.Close() })
	assert.Empty(t, reply.Header.Get("Mcp-Session-Id"))
	lines := bufio.NewReader(reply.Body)
	return func() gjson.Result {
		for {
			line, err := lines.ReadString('\n')
			if line = strings.TrimPrefix(line, "data: "); strings.HasPrefix(line, "{") {
				return gjson.Parse(line)
			}
			require.NoError(t, err)
		}
	}
}

func finalMessage(next func() gjson.Result) gjson.Result {
	for {
		if message := next(); message.Get("id").Exists() {
			return message
		}
	}
}

func TestEveryRevisionIsServedWithoutASession(t *testing.T) {
	t.Parallel()
	builder := harness.StartBuilder(t)
	builder.Fund(numberedAddress(0), "5")
	ask := func(r rawRequest) gjson.Result { return r.post(t.Context(), t, builder.Process.URL)().Get("result") }
	for _, revision := range []string{modernRevision, legacyRevision, "2025-06-18", "2025-03-26", "2024-11-05"} {
		balance := ask(rawRequest{revision, "tools/call", "vector_get_balance", `{"address":"` + numberedAddress(0) + `"}`})
		assert.Equal(t, "5000000", balance.Get("structuredContent.lovelace").Str, revision)
		assert.Contains(t, ask(rawRequest{revision: revision, method: "tools/list"}).Raw, "vector_build_send_apex")
		if revision == modernRevision {
			assert.Contains(t, ask(rawRequest{revision: revision, method: "server/discover"}).Get("supportedVersions").Raw, revision)
		} else {
			assert.Equal(t, revision, ask(rawRequest{revision: revision, method: "initialize"}).Get("protocolVersion").Str)
		}
	}
}

func TestAnAwaitOverHTTPReportsProgressAndEndsWhenAsked(t *testing.T) {
	t.Parallel()
	builder := harness.StartBuilder(t, withMetrics).Process
	await := func(ctx context.Context, revision string) func() gjson.Result {
		next := rawRequest{revision, "tools/call", "vector_await_transaction", endlessAwait}.post(ctx, t, builder.URL)
		first, second := next(), next()
		assert.Equal(t, "notifications/progress", first.Get("method").Str)
		assert.Equal(t, "p", first.Get("params.progressToken").Str)
		assert.Greater(t, second.Get("params.progress").Num, first.Get("params.progress").Num)
		return next
	}

	ctx, hangUp := context.WithCancel(t.Context())
	await(ctx, modernRevision)
	hangUp()
	require.Eventually(t, func() bool { return metricOf(t, builder, awaitsEnded) == 1 }, 20*time.Second, 20*time.Millisecond)

	next := await(t.Context(), legacyRevision)
	reply, err := http.Post(builder.URL, "application/json", strings.NewReader(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`))
	require.NoError(t, err)
	require.NoError(t, reply.Body.Close())
	assert.Contains(t, finalMessage(next).Raw, "Error code: cancelled")

	next = await(t.Context(), modernRevision)
	require.NoError(t, builder.Cmd.Process.Signal(syscall.SIGTERM))
	assert.Contains(t, finalMessage(next).Raw, "Error code: shutting_down")
	requireCleanExit(t, builder)
}

func requireCleanExit(t *testing.T, process *harness.Process) {
	t.Helper()
	select {
	case <-process.Exited():
		require.True(t, process.Cmd.ProcessState.Success(), process.Log())
	case <-time.After(30 * time.Second):
		require.FailNow(t, "it is still running", process.Log())
	}
}

func TestStdioCarriesOnlyJSONRPC(t *testing.T) {
	t.Parallel()
	remote := harness.StartBuilder(t).Process
	for name, args := range map[string][]string{"own tools": {"--stdio"}, "relay": {"--stdio", "--remote", remote.URL}} {
		t.Run(name, func(t *testing.T) {
			cmd := harness.Command(t.TempDir(), []string{"VECTOR_NETWORK=devnet", "VECTOR_LOG_LEVEL=debug"}, harness.Binary(t, "vector-builder"), args...)
			in, err := cmd.StdinPipe()
			require.NoError(t, err)
			out, written := io.Pipe()
			cmd.Stdout = written
			process := harness.Start(t, cmd)
			defer out.Close()
			defer time.AfterFunc(time.Minute, func() { _ = out.Close() }).Stop()
			lines := bufio.NewReader(out)
			next := func() gjson.Result {
				line, err := lines.ReadString('\n')
				require.NoError(t, err, process.Log())
				require.True(t, gjson.Valid(line) && gjson.Get(line, "jsonrpc").Str == "2.0", line)
				return gjson.Parse(line)
			}
			send := func(line string) { _, _ = fmt.Fprintln(in, line) }
			ask := func(line string) gjson.Result { send(line); return finalMessage(next) }

			ask(rawRequest{revision: legacyRevision, method: "initialize"}.json(1))
			send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
			assert.EqualValues(t, -32700, ask("not JSON").Get("error.code").Int())
			tools := ask(rawRequest{revision: legacyRevision, method: "tools/list"}.json(2)).Get("result.tools.#.name").Array()
			require.NotEmpty(t, tools)
			for i, tool := range tools {
				assert.NotEmpty(t, ask(rawRequest{legacyRevision, "tools/call", tool.Str, "{}"}.json(10+i)).Get("result.content.0.text").Str, tool.Str)
			}

			await := rawRequest{legacyRevision, "tools/call", "vector_await_transaction", endlessAwait}
			send(await.json(3))
			assert.Equal(t, "notifications/progress", next().Get("method").Str)
			assert.EqualValues(t, 4, ask(rawRequest{legacyRevision, "tools/call", "vector_get_network_status", "{}"}.json(4)).Get("id").Int(), "an await holds up nothing")
			send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":3}}`)
			serving := map[string]*harness.Process{"own tools": process, "relay": remote}[name]
			go func() { _, _ = io.Copy(io.Discard, lines) }()
			require.Eventually(t, func() bool { return strings.Contains(serving.Log(), "code=cancelled") }, 20*time.Second, 20*time.Millisecond)

			send(await.json(5))
			require.NoError(t, in.Close())
			requireCleanExit(t, process)
		})
	}
}

func TestAPipedRequestIsAnswered(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"--stdio"}, {"--stdio", "--remote", harness.StartBuilder(t).Process.URL}} {
		cmd := harness.Command(t.TempDir(), []string{"VECTOR_NETWORK=devnet"}, harness.Binary(t, "vector-builder"), args...)
		cmd.Stdin = strings.NewReader(rawRequest{modernRevision, "tools/call", "vector_get_balance", `{"address":"` + numberedAddress(0) + `"}`}.json(1) + "\n")
		answer, err := cmd.Output()
		require.NoError(t, err)
		assert.Equal(t, "0", gjson.GetBytes(answer, "result.structuredContent.lovelace").Str, "%s", answer)
	}
}
