// Package redisstore lets replicas share rate limits and pending transactions
// through Redis or Valkey. Each replica also remembers its own part, and works
// from that while Redis is down.
package redisstore

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Unavailable is the code of a call that only Redis could have answered.
const Unavailable fault.Code = "store_unavailable"

const (
	timeout = time.Second
	// cooldown keeps a hung Redis from adding its timeout to every call.
	cooldown       = 2 * time.Second
	maxConnections = 32
)

var errCoolingDown = errors.New("redis failed a moment ago")

// Observer is told of each request, with "" or Unavailable.
type Observer func(upstream string, code fault.Code, took time.Duration)

// Client is the connection that the stores share. It dials on first use.
type Client struct {
	pool    *redis.Pool
	observe Observer
	// retryAt is nil while Redis works.
	retryAt atomic.Pointer[time.Time]
}

// New does no I/O.
func New(server config.Redis, observe Observer) *Client {
	return &Client{observe: observe, pool: &redis.Pool{
		MaxIdle: maxConnections, MaxActive: maxConnections, Wait: true,
		DialContext: func(ctx context.Context) (redis.Conn, error) { return dial(ctx, server) },
		// A script that failed may have run, so it is never sent again. An idle connection
		// is therefore tried first: Redis may have restarted, or closed it.
		TestOnBorrowContext: func(ctx context.Context, connection redis.Conn, lastUsed time.Time) error {
			if time.Since(lastUsed) < cooldown/2 {
				return nil
			}
			return ping(ctx, connection)
		},
	}}
}

func dial(ctx context.Context, server config.Redis) (redis.Conn, error) {
	connection, err := redis.DialContext(ctx, server.Network, server.Address, redis.DialUseTLS(server.TLS), redis.DialTLSHandshakeTimeout(timeout),
		redis.DialUsername(server.Username), redis.DialPassword(server.Password), redis.DialDatabase(server.Database))
	// A server that has no AUTH command quotes its arguments, and so the password.
	if refusal, refused := errors.AsType[redis.Error](err); refused {
		reason, _, _ := strings.Cut(string(refusal), ", with args")
		return nil, errors.New(reason)
	}
	return connection, err
}

// Close releases the connections.
func (c *Client) Close() error { return c.pool.Close() }

// Ping reports whether Redis answers.
func (c *Client) Ping(ctx context.Context) error { return c.Do(ctx, ping) }

func ping(ctx context.Context, connection redis.Conn) error {
	_, err := redis.DoContext(connection, ctx, "PING")
	return err
}

// Do runs one request, even for a caller that has gone: a submission must be recorded.
func (c *Client) Do(ctx context.Context, request func(context.Context, redis.Conn) error) error {
	start := time.Now()
	if at := c.retryAt.Load(); at != nil {
		// After the cooldown, one call finds out for all.
		if start.Before(*at) || !c.retryAt.CompareAndSwap(at, new(start.Add(timeout))) {
			return errCoolingDown
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	connection, err := c.pool.GetContext(ctx)
	if err == nil {
		defer connection.Close()
		err = request(ctx, connection)
	}
	if err != nil {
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
	err = c.Do(ctx, func(ctx context.Context, connection redis.Conn) error {
		reply, err = redis.Strings(script.DoContext(ctx, connection, args...))
		return err
	})
	return reply, err
}
