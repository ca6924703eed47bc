package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
)

const doctorTimeout = 8 * time.Second

func doctorCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the upstreams and the network",
		Long:  "Checks the settings, each upstream URL, the network that they serve, and Redis.\nIt names the fix for each fault, and exits with 1 if there is any.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := f.services()
			if err != nil {
				return err
			}
			defer s.close()
			ctx, cancel := context.WithTimeout(cmd.Context(), doctorTimeout)
			defer cancel()
			return examine(ctx, s, &report{out: cmd.OutOrStdout()})
		},
	}
}

// services is for a command that runs once and reports its own failures.
func (f *flags) services() (*services, error) {
	settings, err := f.settings()
	if err != nil {
		return nil, err
	}
	if settings.Log.Level > slog.LevelDebug {
		slog.SetDefault(slog.New(slog.DiscardHandler))
	}
	return startServices(settings)
}

func examine(ctx context.Context, s *services, r *report) error {
	access := "callers need a token"
	if s.tokens.Open() {
		access = "access is open"
	}
	r.ok("settings", "listens on %s; %s", s.settings.Address, access)
	if s.redis != nil {
		if err := s.redis.Ping(ctx); err != nil {
			r.fail("redis", "%v. Start it, or correct VECTOR_REDIS_URL.", err)
		} else {
			r.ok("redis", "answers")
		}
	}
	health := s.chain.Health(ctx)
	for _, endpoint := range health {
		r.endpoint(endpoint)
	}
	if health.Up(chain.Ogmios) {
		r.network(ctx, s.kit)
	}
	if r.failed {
		return errors.New("some checks failed; VECTOR_LOG_LEVEL=debug shows the detail")
	}
	return nil
}

type report struct {
	out    io.Writer
	failed bool
}

func (r *report) line(verdict, subject, format string, args ...any) {
	fmt.Fprintf(r.out, "%-4s  %-8s  %s\n", verdict, subject, fmt.Sprintf(format, args...))
}

func (r *report) ok(subject, format string, args ...any) { r.line("ok", subject, format, args...) }

func (r *report) fail(subject, format string, args ...any) {
	r.failed = true
	r.line("FAIL", subject, format, args...)
}

func (r *report) endpoint(e chain.EndpointHealth) {
	subject := fmt.Sprintf("%s %d", e.Service, e.Endpoint+1)
	switch {
	case !e.Healthy():
		r.fail(subject, "%s. Check that service, or put a working URL in VECTOR_%s_URL.", e.Problem, strings.ToUpper(string(e.Service)))
	case e.Service == chain.SubmitAPI:
		r.ok(subject, "answers in %d ms", e.Latency.Milliseconds())
	default:
		r.ok(subject, "answers in %d ms, at block %d", e.Latency.Milliseconds(), e.Height)
	}
}

func (r *report) network(ctx context.Context, b *kit.Kit) {
	found, err := b.Identify(ctx)
	if err == nil {
		_, err = b.Env(ctx)
	}
	switch {
	case err != nil:
		r.fail("network", "%v", err)
	case found.Name == view.UnknownNetwork:
		r.ok("network", "not one of Vector's: payments work, the registry and the module do not")
	default:
		r.ok("network", "%s", found.Name)
	}
}
