package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const withMetrics = "VECTOR_METRICS_ADDRESS=0"

// numberedAddress is a wallet whose key nobody has.
func numberedAddress(n int) string {
	return cardano.EnterpriseAddress(cardano.Hash28{0: 1, 1: byte(n >> 8), 2: byte(n)}).String()
}

func paymentArgs(from, to, ap3x string) harness.Args {
	return harness.Args{"changeAddress": from, "recipientAddress": to, "amount": ap3x}
}

func fetchPage(t require.TestingT, url string) (status int, body string) {
	reply, err := http.Get(url)
	require.NoError(t, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return reply.StatusCode, string(text)
}

func routeOf(builder *harness.Process, path string) string {
	return strings.TrimSuffix(builder.URL, "/mcp") + path
}

// metricOf reads one series of a builder started withMetrics; an absent one is zero.
func metricOf(t require.TestingT, builder *harness.Process, series string) float64 {
	_, page := fetchPage(t, regexp.MustCompile(`http://\S+/metrics`).FindString(builder.Log()))
	_, rest, _ := strings.Cut(page, "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

// An outage answers in place of an upstream, which it can reach through real.
type outage func(w http.ResponseWriter, r *http.Request, real http.Handler)

// flakyUpstream stands between a builder and a devnet.
type flakyUpstream struct {
	*httptest.Server
	outage   atomic.Pointer[outage]
	requests atomic.Int64
}

// urlSecret stands for an API key in a configured URL.
const urlSecret = "k3y-in-the-url"

func startFlakyUpstream(t *testing.T, devnet harness.Devnet) *flakyUpstream {
	t.Helper()
	target, err := url.Parse(devnet.URL)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	real, u := http.StripPrefix("/"+urlSecret, proxy), new(flakyUpstream)
	u.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		u.requests.Add(1)
		if current := u.outage.Load(); current != nil {
			(*current)(w, r, real)
		} else {
			real.ServeHTTP(w, r)
		}
	}))
	// u.Close would also close the default transport's connections, under parallel tests.
	t.Cleanup(func() { _ = u.Config.Close() })
	return u
}

func (u *flakyUpstream) base() string    { return u.URL + "/" + urlSecret }
func (u *flakyUpstream) fail(how outage) { u.outage.Store(&how) }
func (u *flakyUpstream) recover()        { u.outage.Store(nil) }
