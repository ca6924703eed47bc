package chain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// maxShares keeps a long list of URLs from leaving each too little time.
const maxShares = 3

// upstream is one service with its URLs.
type upstream struct {
	service   Service
	endpoints []*endpoint
	// identify asks for the chain's start time, which is zero if the server cannot
	// tell. It is nil for a service that never can.
	identify func(context.Context, *endpoint) (time.Time, error)
}

type endpoint struct {
	position     int
	url          string
	coolingUntil atomic.Pointer[time.Time]
	pausedUntil  atomic.Pointer[time.Time] // a Koios that answered 429
	staleness    atomic.Pointer[string]    // why a node is passed over
	identity     atomic.Pointer[identity]  // nil until identified
	refusesFlags atomic.Bool               // a Koios older than 1.2
}

// identity is the chain that an endpoint said it serves. The start is zero if it did not say.
type identity struct{ start, askedAt time.Time }

// askAgainAfter is how long an endpoint that did not name its chain is used unchecked.
const askAgainAfter = 5 * time.Minute

func newUpstream(service Service, urls []string, identify func(context.Context, *endpoint) (time.Time, error)) *upstream {
	u := &upstream{service: service, identify: identify}
	for position, url := range urls {
		u.endpoints = append(u.endpoints, &endpoint{position: position, url: url})
	}
	return u
}

// ordered puts last the endpoints that failed lately. They are still tried, so a
// lone endpoint is back in use the moment it recovers. It leaves out stale nodes,
// unless there is no other.
func (u *upstream) ordered() []*endpoint {
	var ready, cooling []*endpoint
	for _, e := range u.endpoints {
		switch {
		case e.isStale():
		case e.isCooling():
			cooling = append(cooling, e)
		default:
			ready = append(ready, e)
		}
	}
	if len(ready)+len(cooling) == 0 {
		return u.endpoints
	}
	return append(ready, cooling...)
}

func (e *endpoint) isCooling() bool { return isFuture(e.coolingUntil.Load()) }

func isFuture(moment *time.Time) bool { return moment != nil && time.Now().Before(*moment) }

// at joins a path and a query to the endpoint's URL, keeping any query of its own.
func (e *endpoint) at(path, query string) string {
	base, own, _ := strings.Cut(e.url, "?")
	if query = strings.Trim(own+"&"+query, "&"); query != "" {
		query = "?" + query
	}
	return strings.TrimRight(base, "/") + path + query
}

// A problem is why an attempt failed.
type problem struct {
	code  fault.Code
	what  string // completes "Ogmios …" for the caller, so it holds none of the upstream's text
	cause error
}

func unavailable(what string, cause error) *problem { return &problem{Unavailable, what, cause} }

func (p *problem) Error() string {
	if p.cause == nil {
		return p.what
	}
	return p.what + ": " + p.cause.Error()
}

func (p *problem) Unwrap() error { return p.cause }

// problemOf takes any other error to come from reading a reply.
func problemOf(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	return unavailable("sent a reply that cannot be read", err)
}

// request is the exchange with one endpoint.
type request func(context.Context, *endpoint) error

// call tries each endpoint until one answers. A refusal ends the search, since the
// fault is then the query's.
func (c *Client) call(ctx context.Context, u *upstream, method string, send request) error {
	deadline := time.Now().Add(c.config.Timeout)
	if earlier, ok := ctx.Deadline(); ok && earlier.Before(deadline) {
		deadline = earlier
	}
	last := unavailable("is not configured", nil)
	var causes []error
	endpoints := u.ordered()
	for i, e := range endpoints {
		share := time.Until(deadline) / time.Duration(min(len(endpoints)-i, maxShares))
		if share <= 0 {
			last = unavailable(timedOut, nil)
			break
		}
		err := c.attempt(ctx, u, e, method, share, send)
		if err == nil {
			return nil
		} else if errors.Is(ctx.Err(), context.Canceled) {
			return gaveUp(ctx, u.service)
		}
		causes = append(causes, fmt.Errorf("%s URL %d: %w", u.service, e.position+1, err))
		if last = problemOf(err); last.code == Refused || last.code == Busy {
			break
		}
	}
	return fault.New(last.code, "%s %s (%s).%s", u.service.Title(), last.what, method, advice[last.code]).
		Because(errors.Join(causes...))
}

// gaveUp is the fault of a call whose context has ended.
func gaveUp(ctx context.Context, service Service) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return fault.New(fault.Cancelled, "the call was cancelled").Because(ctx.Err())
	}
	return fault.New(Unavailable, "%s %s.%s", service.Title(), timedOut, advice[Unavailable]).Because(ctx.Err())
}

var advice = map[fault.Code]string{
	Unavailable: " Try again shortly; if it lasts, the operator can run `vector-builder doctor`.",
	Busy:        " Try again shortly.",
	Stale:       " Nothing is built or read from a stale node. Try again later; if it lasts, the operator must check the node and this machine's clock.",
	WrongChain:  " The operator must point every URL at one network and restart the builder.",
}

// attempt sends one request and notes how the endpoint did.
func (c *Client) attempt(parent context.Context, u *upstream, e *endpoint, method string, timeout time.Duration, send request) error {
	if isFuture(e.pausedUntil.Load()) {
		return rateLimited()
	}
	ctx, cancel := context.WithTimeout(parent, timeout)
	defer cancel()
	began := time.Now()
	err := c.verify(ctx, u, e)
	if err == nil {
		err = send(ctx, e)
	}
	if err != nil && errors.Is(parent.Err(), context.Canceled) {
		return err // says nothing about the endpoint
	}
	// A paused Koios is not asked anyway, and need not be identified again.
	if err != nil && slices.Contains([]fault.Code{Unavailable, WrongChain}, problemOf(err).code) && !errors.Is(err, errRateLimited) {
		e.coolingUntil.Store(new(time.Now().Add(c.config.Cooldown)))
		e.identity.Store(nil) // what comes back at this URL may be another server
		e.refusesFlags.Store(false)
	}
	if c.config.Observe != nil {
		c.config.Observe(parent, Attempt{u.service, method, e.position, time.Since(began), err})
	}
	return err
}

// verify refuses an endpoint of another chain than the first Ogmios to answer.
func (c *Client) verify(ctx context.Context, u *upstream, e *endpoint) error {
	if u.identify == nil {
		return nil
	}
	known := e.identity.Load()
	if known == nil || known.start.IsZero() && time.Since(known.askedAt) > askAgainAfter {
		reported, err := u.identify(ctx, e)
		if err != nil {
			return err
		}
		known = &identity{reported, time.Now()}
		e.identity.Store(known)
	}
	start := &known.start
	if u == c.ogmios {
		c.start.CompareAndSwap(nil, start)
	}
	if chain := c.start.Load(); chain != nil && !start.IsZero() && start.Unix() != chain.Unix() {
		return &problem{code: WrongChain, what: fmt.Sprintf("serves a chain that started at %s, but the one in use started at %s",
			start.UTC().Format(time.RFC3339), chain.UTC().Format(time.RFC3339))}
	}
	return nil
}
