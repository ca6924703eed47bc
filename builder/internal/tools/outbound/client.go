// Package outbound is the one client for URLs that strangers wrote on the chain. It
// speaks only HTTPS, follows no redirect, bounds size and time, and connects to no
// private address, whatever a name resolves to.
package outbound

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"syscall"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/version"
)

// The codes of this package's faults, beside fault.TooLarge.
const (
	// Refused means that the URL breaks the Rule, or that the server redirects.
	Refused fault.Code = "url_refused"
	// Unreachable means that no whole answer came. The request may still have arrived.
	Unreachable fault.Code = "url_unreachable"
)

const (
	connectTimeout = 10 * time.Second
	maxHeaderBytes = 32 << 10
)

// Client is safe for concurrent use.
type Client struct {
	Rule
	transport *http.Transport
}

var (
	publicClient = sync.OnceValue(func() *Client { return newClient(Rule{}) })
	devnetClient = sync.OnceValue(func() *Client { return newClient(Rule{Loopback: true}) })
)

// For gives the client for URLs from the network that has this name.
func For(networkName string) *Client {
	if networkName == network.DevnetName {
		return devnetClient()
	}
	return publicClient()
}

func newClient(rule Rule) *Client {
	// The dialer sees the very address that is about to be used, so a name cannot
	// resolve to one address for a check and to another for the connection.
	dialer := &net.Dialer{Timeout: connectTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(address); err != nil || !rule.Allows(target.Addr()) {
			return errPrivate
		}
		return nil
	}}
	// There is no proxy, since it would resolve names out of the dialer's sight.
	return &Client{Rule: rule, transport: &http.Transport{
		DialContext:            dialer.DialContext,
		TLSHandshakeTimeout:    connectTimeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
		MaxIdleConns:           64,
		// Node's servers hang up after 5 s, and a POST that meets that is not sent again.
		IdleConnTimeout: 4 * time.Second,
	}}
}

// Request is a GET, or a POST if it has a Body.
type Request struct {
	URL string
	// Body is JSON.
	Body   []byte
	Header http.Header
	// Timeout covers the whole exchange, and MaxBytes the reply once decompressed.
	Timeout  time.Duration
	MaxBytes int64
}

// Reply is a whole answer of any status but a redirect. Its body is a stranger's.
type Reply struct {
	Status int
	Body   []byte
}

// Do makes one request. Its faults repeat neither the URL nor the server's words.
func (c *Client) Do(ctx context.Context, r Request) (Reply, error) {
	// Anyone can write on a devnet, so a hosted builder's strangers could otherwise call
	// whatever listens on its machine.
	if caller := tool.CallerOf(ctx); caller.ID != "" && !caller.Trusted {
		c = publicClient()
	}
	if err := c.CheckURL(r.URL); err != nil {
		return Reply{}, fault.New(Refused, "the URL %v, so it was not called.", err)
	}
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	request, err := r.build(ctx)
	if err != nil {
		return Reply{}, fault.New(Refused, "the URL is malformed, so it was not called.").Because(err)
	}
	response, err := c.transport.RoundTrip(request) // unlike http.Client, it never follows a redirect
	if err != nil {
		return Reply{}, r.failure(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 3 {
		return Reply{}, fault.New(Refused, "the server answered with a redirect (HTTP %d), which is never followed.", response.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, r.MaxBytes+1))
	if err != nil {
		return Reply{}, r.failure(ctx, err)
	}
	if int64(len(body)) > r.MaxBytes {
		return Reply{}, fault.New(fault.TooLarge, "the server's answer is over the limit of %d bytes.", r.MaxBytes)
	}
	return Reply{Status: response.StatusCode, Body: body}, nil
}

func (r Request) build(ctx context.Context) (*http.Request, error) {
	method := http.MethodGet
	if r.Body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	if r.Header != nil {
		request.Header = r.Header.Clone()
	}
	request.Header.Set("User-Agent", "vector-builder/"+version.Number)
	if r.Body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return request, nil
}

func (r Request) failure(ctx context.Context, err error) error {
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, errPrivate):
		return fault.New(Refused, "the URL %v, so it was not called.", errPrivate)
	case badCertificate:
		return fault.New(Unreachable, "the server's TLS certificate is not valid.").Because(err)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fault.New(Unreachable, "the server did not answer in time (at most %s).", r.Timeout).Because(err)
	default:
		return fault.New(Unreachable, "the server could not be reached, or hung up.").Because(err)
	}
}
