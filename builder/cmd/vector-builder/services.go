package main

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"sync"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/journal/redisstore"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/ratelimit"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/server"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/tokens"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// services are what the tools stand on. They outlive the drain.
type services struct {
	settings config.Config
	chain    *chain.Client
	kit      *kit.Kit
	tokens   tokens.Set
	scripts  *validators.Source
	// Each of these is nil unless the settings ask for it.
	devnet  *devnet.Devnet
	redis   *redisstore.Client
	metrics *server.Metrics
	// journal is nil for a builder on HTTP.
	journal *journal.File

	closers []func()
}

// startServices waits for no upstream.
func startServices(settings config.Config) (*services, error) {
	admitted, err := tokens.Load(settings.Access)
	if err != nil {
		return nil, malformed(err)
	}
	s := &services{settings: settings, tokens: admitted}
	if settings.MetricsAddress != "" {
		s.metrics = server.NewMetrics()
	}
	upstreams := chain.Config{Ogmios: settings.Chain.Ogmios, Koios: settings.Chain.Koios, Submit: settings.Chain.Submit, Observe: s.observe}
	if settings.Chain.Embedded() {
		url, err := s.embedDevnet()
		if err != nil {
			return nil, err
		}
		upstreams.Ogmios, upstreams.Koios, upstreams.Submit = []string{url}, []string{url}, []string{url + devnet.SubmitPath}
	}
	store, err := s.openJournal()
	if err != nil {
		s.close()
		return nil, err
	}
	s.chain = chain.New(upstreams)
	s.kit = kit.New(view.Config{
		Chain: s.chain.Services(), Journal: store, Network: settings.Chain.Network, Explorer: settings.Chain.Explorer,
	})
	if s.journal != nil {
		s.kit.KeepScriptsIn(s.journal)
	}
	s.scripts = validators.NewSource(s.chain, validators.Folder(settings.Scripts))
	return s, nil
}

// openJournal chooses where transactions are remembered: in Redis if there is one, on
// disk for a builder that its user starts, and otherwise in memory.
func (s *services) openJournal() (journal.Store, error) {
	folder := s.settings.JournalFolder
	if folder != "" && s.devnet != nil {
		scratch, err := os.MkdirTemp("", "vector-devnet-")
		if err != nil {
			return nil, err
		}
		folder, s.closers = scratch, append(s.closers, func() { _ = os.RemoveAll(scratch) })
	}
	if folder != "" {
		s.journal = journal.NewFile(folder, func(ctx context.Context) (string, error) { return s.kit.ChainID(ctx) })
	}
	switch {
	case s.settings.Redis != nil:
		s.redis = redisstore.New(*s.settings.Redis, s.metrics.ObserveUpstream)
		return s.redis.Journal(), nil
	case s.journal != nil && s.devnet == nil:
		return journal.NewDisk(s.journal), nil
	default:
		return journal.NewMemory(), nil
	}
}

func (s *services) close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}

// serveAside serves a handler until the services close, and returns its URL.
func (s *services) serveAside(address string, handler http.Handler) (string, error) {
	listener, err := listen(address)
	if err != nil {
		return "", err
	}
	ctx, stop := context.WithCancel(context.Background())
	s.closers = append(s.closers, stop)
	go func() {
		if err := server.ServeHandler(ctx, listener, handler); err != nil {
			slog.Error("a listener stopped", "address", listener.Addr().String(), "error", err)
		}
	}()
	return urlOf(listener), nil
}

func (s *services) limiter() ratelimit.Limiter {
	switch limit := s.settings.Limits.RatePerMinute; {
	case limit == 0:
		return nil
	case s.redis != nil:
		return ratelimit.NewShared(s.redis, limit)
	default:
		return ratelimit.NewMemory(limit)
	}
}

// observe logs a failed attempt even when the next URL saves the call.
func (s *services) observe(ctx context.Context, attempt chain.Attempt) {
	var code fault.Code
	if attempt.Err != nil {
		code = chain.Unavailable
		slog.WarnContext(ctx, "upstream failed", "upstream", attempt.Service, "position", attempt.Endpoint+1,
			"method", attempt.Method, "error", attempt.Err)
	}
	s.metrics.ObserveUpstream(string(attempt.Service), code, attempt.Duration)
}

// probe finds the builder ready if a payment can be made. That needs neither Koios nor Redis.
func (s *services) probe(ctx context.Context) []server.Check {
	var (
		probing           sync.WaitGroup
		health            chain.Health
		network, redisErr error
	)
	probing.Go(func() { health = s.chain.Health(ctx) })
	probing.Go(func() { _, network = s.kit.Identify(ctx) })
	if s.redis != nil {
		redisErr = s.redis.Ping(ctx)
	}
	probing.Wait()
	checks := []server.Check{{Name: "network", Essential: true, Up: network == nil}}
	for _, service := range []chain.Service{chain.Ogmios, chain.Koios, chain.SubmitAPI} {
		checks = append(checks, server.Check{Name: string(service), Essential: service != chain.Koios, Up: health.Up(service)})
	}
	if s.redis != nil {
		checks = append(checks, server.Check{Name: "redis", Up: redisErr == nil})
	}
	return checks
}
