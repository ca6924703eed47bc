package server_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/ratelimit"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/server"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/tokens"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type said struct {
	Words string `json:"words"`
}

func (s said) Text() string { return s.Words }

// fixture is a real server on loopback, with tools that show what it did to a call.
type fixture struct {
	t       *testing.T
	address string
	metrics *server.Metrics
	// entered gets a value when a blocking tool starts, and release ends them all.
	entered, release chan struct{}
	shutDown         context.CancelFunc
	served           chan error
	checks           []server.Check
}

func (f *fixture) tools() []tool.Tool {
	named := func(name string, effect tool.Effect, run func(context.Context) (string, error)) tool.Tool {
		return tool.New(tool.Spec{Name: name, Effect: effect, Failure: "Failed", Builds: name == "vector_build_it", Waits: name == await}, func(ctx context.Context, _ struct{}) (said, error) {
			words, err := run(ctx)
			return said{words}, err
		})
	}
	whoami := func(ctx context.Context) (string, error) { return "<" + tool.CallerOf(ctx).ID + ">", nil }
	block := func(ctx context.Context) (string, error) {
		f.entered <- struct{}{}
		select {
		case <-f.release:
			return "released", nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
	return []tool.Tool{
		named("whoami", 0, whoami), named("vector_build_it", 0, whoami), named("submit", tool.Writes, whoami),
		named("rights", 0, func(ctx context.Context) (string, error) { return fmt.Sprintf("%+v", tool.CallerOf(ctx)), nil }),
		named("slow", 0, block), named("vector_await_transaction", 0, block),
		named("upstream", 0, func(context.Context) (string, error) {
			return "", fault.New("upstream_unavailable", "Ogmios is away.").Because(errors.New("dial inner.example"))
		}),
		named("panic", 0, func(context.Context) (string, error) { panic("inner.example") }),
	}
}

// start takes settings as NAME=value.
func start(t *testing.T, env ...string) *fixture {
	t.Helper()
	settings, err := config.Load(func(name string) string {
		for _, entry := range env {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value
			}
		}
		return ""
	}, config.HTTP)
	require.NoError(t, err)
	admitted, err := tokens.Load(settings.Access)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	f := &fixture{
		t: t, address: listener.Addr().String(), metrics: server.NewMetrics(),
		entered: make(chan struct{}, 100), release: make(chan struct{}), served: make(chan error, 1),
	}
	s := server.New(server.Config{
		Tools: f.tools(), ReadOnly: settings.ReadOnly, Access: settings.Access, Tokens: admitted, Limits: settings.Limits, Metrics: f.metrics,
		Limiter: ratelimit.NewMemory(settings.Limits.RatePerMinute),
		Probe:   func(context.Context) []server.Check { return f.checks },
	})
	var ctx context.Context
	ctx, f.shutDown = context.WithCancel(t.Context())
	go func() { f.served <- s.Serve(ctx, listener) }()
	return f
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send takes headers as "Name: value".
func (f *fixture) send(method, path string, body io.Reader, headers ...string) reply {
	request, err := http.NewRequest(method, "http://"+f.address+path, body)
	require.NoError(f.t, err)
	request.Header.Set("Content-Type", "application/json")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host, request.Close = request.Header.Get("Host"), true
	response, err := http.DefaultClient.Do(request)
	if !assert.NoError(f.t, err) {
		return reply{}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	assert.NoError(f.t, err)
	return reply{response.StatusCode, response.Header, strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(text))}
}

func (f *fixture) post(body string, headers ...string) reply {
	return f.send(http.MethodPost, "/mcp", strings.NewReader(body), headers...)
}

func (f *fixture) call(name string, headers ...string) reply {
	return f.post(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q}}`, name), headers...)
}

// begin returns once a blocking tool is running.
func (f *fixture) begin(name string, headers ...string) <-chan reply {
	done := make(chan reply, 1)
	go func() { done <- f.call(name, headers...) }()
	select {
	case <-f.entered:
	case early := <-done:
		require.FailNow(f.t, "the call did not block", early.body)
	}
	return done
}
