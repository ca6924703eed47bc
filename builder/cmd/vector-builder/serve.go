package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/relay"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/server"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/tokens"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/toolsets"
	"github.com/vectormcp/vector-mcp/pkg/version"
)

func serve(ctx context.Context, f *flags) error {
	if f.remote != "" && !f.stdio {
		return errors.New("--remote needs --stdio")
	}
	settings, err := f.settings()
	if err != nil {
		return err
	}
	if f.remote != "" {
		mirror, err := relay.New(f.remote, settings.RemoteToken, instructions)
		if err != nil {
			return err
		}
		return server.ServeStdio(ctx, mirror, os.Stdin, os.Stdout)
	}
	s, err := startServices(settings)
	if err != nil {
		return err
	}
	defer s.close()
	offered, err := toolsets.Select(catalogue(s), settings.Toolsets)
	if err != nil {
		return malformed(err)
	}
	advice := instructions
	if settings.ReadOnly {
		advice = readOnlyInstructions
	}
	mcp := server.New(server.Config{
		Instructions: advice + offered.Others, Tools: offered.Tools, ReadOnly: settings.ReadOnly, Access: settings.Access, Tokens: s.tokens, Limits: settings.Limits,
		Limiter: s.limiter(), Metrics: s.metrics, Probe: s.probe,
	})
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
