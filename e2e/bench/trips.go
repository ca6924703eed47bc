package main

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

// tripDelay keeps a request open until those sent beside it have arrived.
const tripDelay = 15 * time.Millisecond

// tripGauge is a proxy that counts sequential round trips. A request lies one trip
// deeper than the deepest that was answered before it arrived.
type tripGauge struct {
	url      string
	upstream http.Handler
	mu       sync.Mutex
	deepest  int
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
	depth := g.reach(0) + 1
	time.Sleep(tripDelay)
	g.reach(depth)
	// Otherwise the answer's first byte closes a request body that the proxy still reads.
	_ = http.NewResponseController(w).EnableFullDuplex() // HTTP/1 supports it
	g.upstream.ServeHTTP(w, r)
}

func (g *tripGauge) reach(depth int) int {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.deepest = max(g.deepest, depth)
	return g.deepest
}

// count gives the round trips of a warm call: the fewest of three, since a new block
// can make one cold again.
func (g *tripGauge) count(call func()) int {
	once := func() int {
		before := g.reach(0)
		call()
		return g.reach(0) - before
	}
	return min(once(), once(), once())
}
