package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime/debug"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/courier/link"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/relay"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/server"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/tokens"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/toolsets"
	"github.com/vectormcp/vector-mcp/pkg/version"
)

// softMemoryLimit has garbage collected sooner once the heap is large. Go would otherwise
// let the copies of a very large wallet take twice the memory that they need.
const softMemoryLimit = 384 << 20

func serve(ctx context.Context, f *flags) error {
	signs := f.signer != link.Target{}
	switch {
	case f.remote != "" && !f.stdio:
		return errors.New("--remote needs --stdio")
	case signs && !f.stdio:
		return errors.New("a signer needs --stdio: over HTTP, any caller could spend from its wallet")
	case signs && f.signer.Program == "" && f.signer.Socket == "":
		return errors.New("--profile needs --signer")
	}
	settings, err := f.settings()
	if err != nil {
		return err
	}
	var signer *link.Signer
	advice := instructions
	switch {
	case signs && settings.ReadOnly:
		return errors.New("a builder with VECTOR_READ_ONLY has no use for a signer: leave one of them out")
	case signs:
		if signer, err = link.New(f.signer); err != nil {
			return err
		}
		defer signer.Close()
		advice = courierInstructions
	case settings.ReadOnly && f.remote == "":
		advice = readOnlyInstructions
	}
	if f.remote != "" {
		mirror, err := relay.New(f.remote, settings.RemoteToken, advice)
		if err != nil {
			return err
		}
		if signs {
			c := f.hostedCourier(mirror, settings, signer)
			defer resumeHires(c)()
			mirror.Adapt = c.Extend
		}
		return server.ServeStdio(ctx, mirror.Server, os.Stdin, os.Stdout)
	}
	s, err := startServices(settings)
	if err != nil {
		return err
	}
	defer s.close()
	if os.Getenv("GOMEMLIMIT") == "" && s.devnet == nil {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	sets := catalogue(s)
	offered, err := toolsets.Select(sets, settings.Toolsets)
	if err != nil {
		return malformed(err)
	}
	serving := server.Config{
		Instructions: advice + offered.Others, Tools: offered.Tools, ReadOnly: settings.ReadOnly, Access: settings.Access, Tokens: s.tokens, Limits: settings.Limits,
		Limiter: s.limiter(), Metrics: s.metrics, Probe: s.probe,
	}
	if signs {
		c := localCourier(s, sets, signer)
		defer resumeHires(c)()
		serving.Adapt = c.Extend
	}
	mcp := server.New(serving)
	if s.metrics != nil {
		address, err := s.serveAside(settings.MetricsAddress, s.metrics.Handler())
		if err != nil {
			return fmt.Errorf("VECTOR_METRICS_ADDRESS: %w", err)
		}
		slog.Info("serving metrics", "metrics", address+"/metrics")
	}
	if f.stdio {
		slog.Info("serving MCP on stdio", "version", version.Number, "network", networkOf(settings))
		return mcp.ServeStdio(ctx, os.Stdin, os.Stdout)
	}
	return serveHTTP(ctx, mcp, settings, s.tokens)
}

func serveHTTP(ctx context.Context, mcp *server.Server, settings config.Config, admitted tokens.Set) error {
	listener, err := listen(settings.Address)
	if err != nil {
		return fmt.Errorf("%w; set PORT or HOST to listen elsewhere", err)
	}
	access := "tokens"
	if admitted.Open() {
		access = "open"
		if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			slog.Warn("access is open to anyone who can reach this port; set MCP_AUTH_TOKENS to close it")
		}
	}
	slog.Info("serving MCP", "url", urlOf(listener)+"/mcp", "version", version.Number, "network", networkOf(settings),
		"access", access, "read_only", settings.ReadOnly, "rate_per_minute", rateOf(settings), "redis", settings.Redis != nil)
	defer context.AfterFunc(ctx, func() { slog.Info("shutting down once the calls in flight are done") })()
	return mcp.Serve(ctx, listener)
}

// listen keeps 0.0.0.0 to IPv4, which Go would otherwise widen to IPv6 as well.
func listen(address string) (net.Listener, error) {
	if host, _, _ := net.SplitHostPort(address); host == "0.0.0.0" {
		return net.Listen("tcp4", address)
	}
	return net.Listen("tcp", address)
}

func urlOf(listener net.Listener) string { return "http://" + listener.Addr().String() }

func networkOf(settings config.Config) string { return cmp.Or(settings.Chain.Network, "as detected") }

func rateOf(settings config.Config) string {
	if settings.Limits.RatePerMinute == 0 {
		return "unlimited"
	}
	return fmt.Sprint(settings.Limits.RatePerMinute)
}
