// Package chain is the only client of Ogmios, Koios and the submit API. Each
// service may have several URLs, which are tried in order. Nothing about the ledger
// is cached. Errors are faults that name no URL or host; their Cause has the detail.
package chain

import (
	"cmp"
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// The codes of this package's faults. A lookup that finds nothing is fault.NotFound.
const (
	// Unavailable means that no URL of a service gave a usable answer.
	Unavailable fault.Code = "upstream_unavailable"
	// Refused means that a service would not take this query.
	Refused fault.Code = "upstream_refused"
	// Stale means that every node trails the chain, so that nothing can be built.
	Stale fault.Code = "stale_node"
	// Busy means that too many large replies were being read.
	Busy fault.Code = "server_busy"
	// WrongChain means that the configured URLs do not all serve one chain.
	WrongChain fault.Code = "wrong_chain"

	// Rejected means that the ledger refused a transaction.
	Rejected fault.Code = "tx_rejected"
	// InputsSpent means that the ledger does not have a transaction's inputs, as
	// happens also when the same transaction was accepted before.
	InputsSpent fault.Code = "tx_inputs_spent"
	// OutcomeUnknown means that a transaction may or may not have been accepted.
	OutcomeUnknown fault.Code = "tx_outcome_unknown"
)

// Service is a kind of upstream. Its value suits a metric's label.
type Service string

// The services.
const (
	Ogmios    Service = "ogmios"
	Koios     Service = "koios"
	SubmitAPI Service = "submit"
)

// Title is the service's name in a sentence.
func (s Service) Title() string {
	return map[Service]string{Ogmios: "Ogmios", Koios: "Koios", SubmitAPI: "The submit API"}[s]
}

const (
	defaultTimeout  = 15 * time.Second
	defaultCooldown = 30 * time.Second
	defaultMaxReply = 64 << 20
)

// Config lists each service's URLs, most preferred first.
type Config struct {
	Ogmios, Koios, Submit []string

	// Timeout bounds a request together with its failovers. The default is 15 s,
	// and a context's earlier deadline is shared out in the same way.
	Timeout time.Duration
	// Cooldown is how long a URL that failed is tried last. The default is 30 s.
	Cooldown time.Duration
	// MaxReply bounds a reply's bytes. The default is 64 MiB.
	MaxReply int64
	// Transport, if set, carries every request in place of the network.
	Transport http.RoundTripper
	// Observe, if set, is told of each attempt at each URL, from many goroutines.
	Observe func(context.Context, Attempt)
}

// Attempt is one request to one URL.
type Attempt struct {
	Service  Service
	Method   string
	Endpoint int // the URL's position in its list, from 0
	Duration time.Duration
	// Err is nil if the upstream did its job, which includes rejecting a
	// transaction. It may name hosts, so it is for the operator alone.
	Err error
}

// Client is safe for concurrent use.
type Client struct {
	config                Config
	ogmios, koios, submit *upstream
	// start is the first start time that an Ogmios gave. It says which chain this is.
	start atomic.Pointer[time.Time]

	timeline   atomic.Pointer[ledger.Timeline] // of a public network
	comparison atomic.Pointer[comparison]
	switches   atomic.Uint64

	bodyLimit    atomic.Int32 // a position in bodyLimits
	replyPlaces  replyPlaces
	addressReads sharedReads
}

// New does no I/O.
func New(config Config) *Client {
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	config.Cooldown = cmp.Or(config.Cooldown, defaultCooldown)
	config.MaxReply = cmp.Or(config.MaxReply, defaultMaxReply)
	if config.Transport == nil {
		config.Transport = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			HTTP2:               &http.HTTP2Config{SendPingTimeout: config.Timeout},
			TLSHandshakeTimeout: config.Timeout,
			MaxIdleConnsPerHost: 256,
			IdleConnTimeout:     time.Minute, // Ogmios hangs up after 90 s
		}
	}
	c := &Client{config: config, replyPlaces: newReplyPlaces(), addressReads: sharedReads{byKey: map[string]*equalReads{}}}
	c.ogmios = newUpstream(Ogmios, config.Ogmios, c.identifyOgmios)
	c.koios = newUpstream(Koios, config.Koios, c.identifyKoios)
	c.submit = newUpstream(SubmitAPI, config.Submit, nil)
	return c
}

// Close ends the idle connections.
func (c *Client) Close() { (&http.Client{Transport: c.config.Transport}).CloseIdleConnections() }
