package main

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

const (
	// shortDelay keeps a request open until those sent beside it have arrived.
	shortDelay = 15 * time.Millisecond
	// distantDelay is the latency of an upstream across the internet.
	distantDelay = 100 * time.Millisecond
)

// tripGauge is a proxy that counts sequential round trips. A request lies one trip
// deeper than the deepest that was answered before it arrived.
type tripGauge struct {
	url      string
	upstream http.Handler
	mu       sync.Mutex
	delay    time.Duration
	// submitted is the depth of the last submission.
	deepest, submitted int
}

func startTripGauge(t harness.T, upstream string) *tripGauge {
	target, err := url.Parse(upstream)
	harness.Check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0) // a builder may hang up on an answer that it no longer needs
	g := &tripGauge{upstream: proxy}
	server := httptest.NewServer(g)
	t.Cleanup(server.Close)
	g.url = server.URL
	return g
}

func (g *tripGauge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	depth, delay := g.deepest+1, g.delay
	g.mu.Unlock()
	time.Sleep(delay)
	g.mu.Lock()
	if g.deepest = max(g.deepest, depth); strings.HasSuffix(r.URL.Path, "/submit/tx") {
		g.submitted = depth
	}
	g.mu.Unlock()
	// Otherwise the answer's first byte closes a request body that the proxy still reads.
	_ = http.NewResponseController(w).EnableFullDuplex() // HTTP/1 supports it
	g.upstream.ServeHTTP(w, r)
}

// once gives the round trips of a call, and those up to and including its submission.
func (g *tripGauge) once(delay time.Duration, call func()) (all, toSubmit int) {
	g.mu.Lock()
	before := g.deepest
	g.delay = delay
	g.mu.Unlock()
	call()
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.deepest - before, g.submitted - before
}

// count gives the round trips and the time of a warm call. A new block can make one cold
// again, so it tries up to three times, until the count is one or repeats.
func (g *tripGauge) count(delay time.Duration, call func()) (trips int, took time.Duration) {
	g.once(0, call)
	for try := 0; try == 0 || try < 3 && trips > 1; try++ {
		began := time.Now()
		if latest, _ := g.once(delay, call); try == 0 || latest < trips {
			trips, took = latest, time.Since(began)
		} else if latest == trips {
			break
		}
	}
	return trips, took
}
