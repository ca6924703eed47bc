package server

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/version"
)

const (
	probeTimeout = 3 * time.Second
	// probeLifetime keeps a route that needs no token from multiplying upstream load.
	probeLifetime = time.Second
)

// Check is the state of one service that the builder depends on.
type Check struct {
	Name string
	// Essential marks a service without which no payment can be made.
	Essential bool
	Up        bool
}

func answerHealth(w http.ResponseWriter) {
	writeJSON(w, http.StatusOK, struct {
		Status  string `json:"status"`
		Version string `json:"version"`
	}{"ok", version.Number})
}

type readiness struct {
	mu       sync.Mutex
	checks   []Check
	probedAt time.Time
}

func (r *readiness) get(ctx context.Context, probe func(context.Context) []Check) []Check {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.probedAt) >= probeLifetime {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
		defer cancel()
		r.checks = probe(ctx)
		r.probedAt = time.Now()
	}
	return r.checks
}

func (s *Server) answerReady(w http.ResponseWriter, r *http.Request) {
	status, report := http.StatusOK, struct {
		Status   string            `json:"status"`
		Services map[string]string `json:"services"`
	}{"ok", map[string]string{}}
	for _, check := range s.readiness.get(r.Context(), s.config.Probe) {
		report.Services[check.Name] = "up"
		if check.Up {
			continue
		}
		report.Services[check.Name], report.Status = "down", "degraded"
		if check.Essential {
			status = http.StatusServiceUnavailable
		}
	}
	if status != http.StatusOK {
		report.Status = "unavailable"
	}
	writeJSON(w, status, report)
}
