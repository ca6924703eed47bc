package relay_test

import (
	"context"
	"encoding/json/jsontext"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/relay"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/server"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/tokens"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type quantity struct {
	N amount.Quantity `json:"n"`
}

func (quantity) Text() string { return "echoed" }

type remote struct {
	url       string
	away      atomic.Bool
	cancelled chan struct{}
}

func startRemote(t *testing.T) *remote {
	r := &remote{cancelled: make(chan struct{})}
	settings, err := config.Load(func(name string) string { return map[string]string{"MCP_AUTH_TOKENS": "s3cret"}[name] }, config.HTTP)
	require.NoError(t, err)
	admitted, err := tokens.Load(settings.Access)
	require.NoError(t, err)
	builder := server.New(server.Config{Tokens: admitted, Access: settings.Access, Limits: settings.Limits, Tools: []tool.Tool{
		tool.New(tool.Spec{Name: "echo"}, func(_ context.Context, in quantity) (quantity, error) { return in, nil }),
		tool.New(tool.Spec{Name: "await", Waits: true}, func(ctx context.Context, _ struct{}) (quantity, error) {
			tool.Progress(ctx, 1, 2, "waiting")
			<-ctx.Done()
			close(r.cancelled)
			return quantity{}, ctx.Err()
		}),
	}})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.away.Load() {
			panic(http.ErrAbortHandler)
		}
		builder.ServeHTTP(w, request)
	}))
	t.Cleanup(site.Close)
	r.url = site.URL
	return r
}

func connect(t *testing.T, url, token, version string) *client.Client {
	mirror, err := relay.New(url, token, "")
	require.NoError(t, err)
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	go func() { _ = server.ServeStdio(t.Context(), mirror.Server, serverIn, serverOut) }()
	c := client.NewClient(transport.NewIO(clientIn, clientOut, io.NopCloser(strings.NewReader(""))))
	require.NoError(t, c.Start(t.Context()))
	t.Cleanup(func() { _ = c.Close() })
	_, err = c.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{
		ProtocolVersion: version, ClientInfo: mcp.Implementation{Name: "test", Version: "1"},
	}})
	require.NoError(t, err)
	return c
}

func echo(t *testing.T, c *client.Client, arguments string) *mcp.CallToolResult {
	result, err := c.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "echo", Arguments: jsontext.Value(arguments)}})
	require.NoError(t, err)
	return result
}

func TestCallsProgressAndCancellationPassThrough(t *testing.T) {
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		r := startRemote(t)
		c := connect(t, r.url, "s3cret", version)
		assert.JSONEq(t, `{"n":"9007199254740993"}`, string(echo(t, c, `{"n":9007199254740993}`).RawStructuredContent))
		assert.True(t, echo(t, c, `{"n":-1}`).IsError)
		listed, err := c.ListTools(t.Context(), mcp.ListToolsRequest{})
		require.NoError(t, err)
		require.Len(t, listed.Tools, 2)
		assert.Equal(t, []string{"n"}, listed.Tools[0].OutputSchema.Required)

		ctx, cancel := context.WithCancel(t.Context())
		c.OnNotification(func(progress mcp.JSONRPCNotification) {
			assert.Equal(t, "waiting", progress.Params.AdditionalFields["message"])
			cancel()
		})
		_, err = c.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "await", Meta: &mcp.Meta{ProgressToken: 7}}})
		require.ErrorIs(t, err, context.Canceled)
		<-r.cancelled
	}
}

func TestTheRelayOutlivesItsRemote(t *testing.T) {
	r := startRemote(t)
	r.away.Store(true)
	c := connect(t, r.url+"/mcp?key=s3cret", "s3cret", "2025-06-18")
	_, err := c.ListTools(t.Context(), mcp.ListToolsRequest{})
	require.ErrorContains(t, err, "Failed to use the builder at 127.0.0.1")
	assert.NotContains(t, err.Error(), "s3cret")

	for _, away := range []bool{false, true, false} {
		r.away.Store(away)
		assert.Equal(t, away, echo(t, c, `{"n":1}`).IsError)
	}
}

func TestTokenFaultsNameTheVariable(t *testing.T) {
	_, err := connect(t, startRemote(t).url, "wrong", "2025-06-18").ListTools(t.Context(), mcp.ListToolsRequest{})
	require.ErrorContains(t, err, "VECTOR_REMOTE_TOKEN")
	_, err = relay.New("http://builder.example/mcp", "s3cret", "")
	require.ErrorContains(t, err, "unencrypted")
}
