package server

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Metrics are kept for Prometheus. No label comes from a caller, so their number
// is bounded. A nil *Metrics records nothing.
type Metrics struct {
	registry                   *prometheus.Registry
	calls, upstreams, refusals *prometheus.CounterVec
	callTime, upstreamTime     *prometheus.HistogramVec
}

// NewMetrics starts every count at zero.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		buckets := prometheus.ExponentialBuckets(0.001, 4, 10)
		return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	return &Metrics{
		registry:     registry,
		calls:        counter("vector_tool_calls_total", "Tool calls, by error code or ok.", "tool", "outcome"),
		callTime:     histogram("vector_tool_duration_seconds", "Time taken by tool calls.", "tool"),
		upstreams:    counter("vector_upstream_requests_total", "Requests to upstreams, by error code or ok.", "upstream", "outcome"),
		upstreamTime: histogram("vector_upstream_duration_seconds", "Time taken by requests to upstreams.", "upstream"),
		refusals:     counter("vector_http_refusals_total", "HTTP requests refused before reaching a tool.", "code"),
	}
}

// Handler serves /metrics.
func (m *Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	return mux
}

// ObserveUpstream records one request. The name must not be a URL.
func (m *Metrics) ObserveUpstream(name string, code fault.Code, took time.Duration) {
	if m != nil {
		m.upstreams.WithLabelValues(name, outcome(code)).Inc()
		m.upstreamTime.WithLabelValues(name).Observe(took.Seconds())
	}
}

func (m *Metrics) observeCall(tool string, code fault.Code, took time.Duration) {
	if m != nil {
		m.calls.WithLabelValues(tool, outcome(code)).Inc()
		m.callTime.WithLabelValues(tool).Observe(took.Seconds())
	}
}

func (m *Metrics) observeRefusal(code fault.Code) {
	if m != nil {
		m.refusals.WithLabelValues(string(code)).Inc()
	}
}
