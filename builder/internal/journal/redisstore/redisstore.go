// Package redisstore lets replicas share rate limits and pending transactions
// through Redis or Valkey. Each replica also remembers its own part, and works
// from that while Redis is down.
package redisstore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Unavailable is the code of a call that only Redis could have answered.
const Unavailable fault.Code = "store_unavailable"

const (
	timeout = time.Second
	// cooldown keeps a hung Redis from adding its timeout to every call.
	cooldown = 2 * time.Second
)

var errCoolingDown = errors.New("redis failed a moment ago")

// Observer is told of each request, with "" or Unavailable.
type Observer func(upstream string, code fault.Code, took time.Duration)

// Client is the connection that the stores share. It dials on first use.
type Client struct {
	redis   *redis.Client
	observe Observer
	// retryAt is nil while Redis works.
	retryAt atomic.Pointer[time.Time]
}

// New does no I/O.
func New(options redis.Options, observe Observer) *Client {
	// A script that timed out may have run, so it is never sent again.
	options.MaxRetries, options.DialerRetries, options.ContextTimeoutEnabled = -1, 1, true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return &Client{redis: redis.NewClient(&options), observe: observe}
}

// Close releases the connections.
func (c *Client) Close() error { return c.redis.Close() }

// Ping reports whether Redis answers.
func (c *Client) Ping(ctx context.Context) error {
	return c.Do(ctx, func(ctx context.Context, connection *redis.Client) error { return connection.Ping(ctx).Err() })
}

// Do runs one request, even for a caller that has gone: a submission must be recorded.
func (c *Client) Do(ctx context.Context, request func(context.Context, *redis.Client) error) error {
	start := time.Now()
	if at := c.retryAt.Load(); at != nil {
		// After the cooldown, one call finds out for all.
		if start.Before(*at) || !c.retryAt.CompareAndSwap(at, new(start.Add(timeout))) {
			return errCoolingDown
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	if err := request(ctx, c.redis); err != nil {
		c.observe("redis", Unavailable, time.Since(start))
		if c.retryAt.Swap(new(time.Now().Add(cooldown))) == nil {
			slog.ErrorContext(ctx, "redis is down; this replica works from its own memory", "error", err)
		}
		return err
	}
	c.observe("redis", "", time.Since(start))
	if c.retryAt.Swap(nil) != nil {
		slog.InfoContext(ctx, "redis is back")
	}
	return nil
}

// run runs a script that returns a list of strings.
func (c *Client) run(ctx context.Context, script *redis.Script, args ...any) (reply []string, err error) {
	err = c.Do(ctx, func(ctx context.Context, connection *redis.Client) error {
		reply, err = script.Run(ctx, connection, nil, args...).StringSlice()
		return err
	})
	return reply, err
}

// go-redis has one logger for the process, which would otherwise write bare lines to stderr.
func init() { redis.SetLogger(debugLog{}) }

type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
