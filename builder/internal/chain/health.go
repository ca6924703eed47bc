package chain

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/ogmios"
)

const probeTimeout = 5 * time.Second

// Health lists every URL: those of Ogmios, then of Koios, then of the submit API.
type Health []EndpointHealth

// EndpointHealth is what one URL said. All of it is safe to show.
type EndpointHealth struct {
	Service  Service
	Endpoint int    // the URL's position in its list, from 0
	Problem  string // empty if it is healthy, and otherwise such as "could not be reached"
	Latency  time.Duration

	Height uint64  // of the newest block that Ogmios or Koios knows
	Sync   float64 // from 0 to 1, and from Ogmios alone
}

// Healthy reports whether the URL is fit for use.
func (e EndpointHealth) Healthy() bool { return e.Problem == "" }

// Up reports whether the service has a healthy URL.
func (h Health) Up(service Service) bool {
	for _, e := range h {
		if e.Service == service && e.Healthy() {
			return true
		}
	}
	return false
}

// Health probes every URL at once. Those that fail, or are still catching up with
// the chain, begin a cooldown. A stale node is not healthy.
func (c *Client) Health(ctx context.Context) Health {
	probes := map[*upstream]func(context.Context, *endpoint, *EndpointHealth) error{
		c.ogmios: c.probeOgmios, c.koios: c.probeKoios, c.submit: c.probeSubmit,
	}
	health := make(Health, 0, len(c.config.Ogmios)+len(c.config.Koios)+len(c.config.Submit))
	var probing sync.WaitGroup
	probing.Go(func() {
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		if _, err := c.StartTime(ctx); err == nil {
			_, _ = c.compareTips(ctx) // it fails only with Ogmios, whose probe says why
		}
	})
	for _, u := range []*upstream{c.ogmios, c.koios, c.submit} {
		for _, e := range u.endpoints {
			health = append(health, EndpointHealth{Service: u.service, Endpoint: e.position})
			found := &health[len(health)-1]
			probing.Go(func() {
				began := time.Now()
				err := c.attempt(ctx, u, e, "health", min(probeTimeout, c.config.Timeout),
					func(ctx context.Context, e *endpoint) error { return probes[u](ctx, e, found) })
				if found.Latency = time.Since(began); err != nil {
					found.Problem = problemOf(err).what
				}
			})
		}
	}
	probing.Wait()
	for i, e := range c.ogmios.endpoints {
		if why := e.staleness.Load(); why != nil && health[i].Healthy() {
			health[i].Problem = *why + ", so it is passed over"
		}
	}
	return health
}

func (c *Client) probeOgmios(ctx context.Context, e *endpoint, found *EndpointHealth) error {
	health, catchingUp, err := c.healthOf(ctx, e)
	found.Height, found.Sync = health.LastKnownTip.Height, health.Synchronization
	if catchingUp {
		return unavailable(fmt.Sprintf("is catching up with the chain, at %.3f%%", 100*found.Sync), nil)
	}
	return err
}

// ServerStart is when the Ogmios server started. It tells apart devnets, which all
// have one StartTime.
func (c *Client) ServerStart(ctx context.Context) (start time.Time, err error) {
	err = c.call(ctx, c.ogmios, "health", func(ctx context.Context, e *endpoint) error {
		health, _, err := c.healthOf(ctx, e)
		start = health.StartTime
		return err
	})
	return start, err
}

func (c *Client) healthOf(ctx context.Context, e *endpoint) (health ogmios.Health, catchingUp bool, err error) {
	err = c.exchange(ctx, message{url: e.at("/health", "")}, func(r reply) (err error) {
		if r.status != http.StatusOK && r.status != http.StatusAccepted {
			return r.unexpected()
		}
		health, err = decode[ogmios.Health](r.body)
		catchingUp = err == nil && r.status == http.StatusAccepted
		return err
	})
	return health, catchingUp, err
}

func (c *Client) probeKoios(ctx context.Context, e *endpoint, found *EndpointHealth) error {
	tip, err := c.indexTipOf(ctx, e)
	found.Height = tip.Height
	return err
}

// probeSubmit takes the refusal of a GET as a sign of life: the API has no other.
func (c *Client) probeSubmit(ctx context.Context, e *endpoint, _ *EndpointHealth) error {
	return c.exchange(ctx, message{url: e.url}, func(r reply) error {
		if r.status == http.StatusMethodNotAllowed || r.status == http.StatusBadRequest || r.status/100 == 2 {
			return nil
		}
		return r.unexpected()
	})
}
