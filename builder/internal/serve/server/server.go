// Package server offers the builder's tools to callers whom it need not trust. It
// tells them apart, bounds what each can ask for, and keeps the logs and metrics.
// It holds no MCP session, so any replica can answer any request.
package server

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	mcpserver "github.com/mark3labs/mcp-go/server"
	"golang.org/x/net/netutil"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/ratelimit"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/tokens"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// Name is what a client learns on connecting.
const Name = "vector-builder"

const (
	maxConnections = 8192
	maxHeaderBytes = 32 << 10
	// writeTimeout outlasts the longest await.
	writeTimeout = 6 * time.Minute
	// drainTimeout outlasts a call to a hung upstream.
	drainTimeout = 25 * time.Second
)

// Config is what a Server is made of.
type Config struct {
	Instructions string
	Tools        []tool.Tool
	// Adapt, if set, changes the tools before they are offered.
	Adapt    func([]mcpserver.ServerTool) []mcpserver.ServerTool
	ReadOnly bool
	Access   config.Access
	Tokens   tokens.Set
	Limits   config.Limits
	// Limiter is nil for no rate limit.
	Limiter ratelimit.Limiter
	// Metrics is nil unless the operator asks for them.
	Metrics *Metrics
	// Probe checks the services that the builder depends on.
	Probe func(context.Context) []Check
}

// Server serves one set of tools, over HTTP or stdio.
type Server struct {
	config    Config
	mcp       *mcpserver.MCPServer
	transport *mcpserver.StreamableHTTPServer
	readiness readiness
	running   running

	requests, calls, awaits *gate

	// draining ends when shutdown begins.
	draining context.Context
	drain    context.CancelFunc
}

// New makes a server. It does no I/O.
func New(c Config) *Server {
	calls, awaits := c.Limits.Calls, c.Limits.Awaits
	s := &Server{
		config: c,
		calls:  newGate("calls in flight", calls),
		awaits: newGate("awaits waiting", awaits),
		// Wider than the two together, so that a model meets their refusal, which it can read.
		requests: newGate("requests open", config.Bound{
			Total:     2 * (calls.Total + awaits.Total),
			PerCaller: 2 * (calls.PerCaller + awaits.PerCaller),
		}),
	}
	s.draining, s.drain = context.WithCancel(context.Background())
	tools := c.Tools
	if c.ReadOnly {
		tools = slices.DeleteFunc(slices.Clone(tools), func(t tool.Tool) bool { return !isQuery(t.Spec) })
	}
	offered := tool.Define(tools, s.observe, s.admit)
	if c.Adapt != nil {
		offered = c.Adapt(offered)
	}
	s.mcp = tool.NewServer(Name, c.Instructions, nil)
	s.mcp.AddTools(offered...)
	s.transport = mcpserver.NewStreamableHTTPServer(s.mcp,
		mcpserver.WithStateLess(true), mcpserver.WithDisableLocalhostProtection(true)) // checkHost is the guard.
	return s
}

func isQuery(spec tool.Spec) bool {
	return spec.Effect&tool.Writes == 0 && !spec.Builds
}

// ServeStdio serves one client until its input ends or ctx is cancelled.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	return ServeStdio(ctx, s.mcp, in, out)
}

// ServeStdio runs up to 100 calls at once, the most that mcp-go allows. With its
// default of five, five awaits would hold up every other call.
func ServeStdio(ctx context.Context, mcp *mcpserver.MCPServer, in io.Reader, out io.Writer) error {
	return tool.ServeStdio(ctx, mcp, in, out, mcpserver.WithWorkerPoolSize(100), mcpserver.WithQueueSize(1000))
}

// Serve answers HTTP until ctx is cancelled, then lets calls in flight finish.
// Awaits are told to call again.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer context.AfterFunc(ctx, s.drain)()
	return ServeHandler(ctx, listener, s)
}

// ServeHandler answers HTTP until ctx is cancelled and the requests in flight are done.
func ServeHandler(ctx context.Context, listener net.Listener, handler http.Handler) error {
	httpServer := &http.Server{
		Handler:           handler,
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      writeTimeout,
		// Longer than a proxy keeps an idle connection, so that the proxy closes first.
		IdleTimeout: 150 * time.Second,
		ErrorLog:    slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	stopped := make(chan error, 1)
	go func() { stopped <- httpServer.Serve(netutil.LimitListener(listener, maxConnections)) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := httpServer.Shutdown(deadline); err != nil {
		return errors.Join(errors.New("some requests did not finish in time and were cut off"), httpServer.Close())
	}
	return nil
}
