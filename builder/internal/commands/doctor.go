package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
)

const doctorTimeout = 8 * time.Second

// Setup is what Examine checks.
type Setup struct {
	Address string
	// Open is set if callers need no token.
	Open bool
	// PingRedis is nil for a builder that works alone.
	PingRedis func(context.Context) error
	Kit       *kit.Kit
}

// Examine writes a line for each check, and fails if any did.
func Examine(ctx context.Context, s Setup, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, doctorTimeout)
	defer cancel()
	r := &report{out: out}
	access := "callers need a token"
	if s.Open {
		access = "access is open"
	}
	r.ok("settings", "listens on %s; %s", s.Address, access)
	if s.PingRedis != nil {
		if err := s.PingRedis(ctx); err != nil {
			r.fail("redis", "%v. Start it, or correct VECTOR_REDIS_URL.", err)
		} else {
			r.ok("redis", "answers")
		}
	}
	health := s.Kit.Health(ctx)
	for _, endpoint := range health {
		r.endpoint(endpoint)
	}
	if health.Up(chain.Ogmios) {
		r.network(ctx, s.Kit)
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

// CheckHealth asks the builder that listens at address whether it is alive.
func CheckHealth(address string) error {
	host, port, _ := net.SplitHostPort(address)
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	direct := http.Client{Timeout: 3 * time.Second, Transport: &http.Transport{}}
	reply, err := direct.Get("http://" + net.JoinHostPort(host, port) + "/health")
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("/health answered %s", reply.Status)
	}
	return nil
}
