package ratelimit

import (
	"context"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/vectormcp/vector-mcp/builder/internal/journal/redisstore"
)

// take keeps the times of a caller's admitted calls, by Redis's clock, so that
// the replicas' clocks need not agree. It returns the milliseconds to wait.
var take = redis.NewScript(1, `
local calls, limit, window = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local oldest = redis.call('LINDEX', calls, 0)
while oldest and oldest + window <= now do
  redis.call('LPOP', calls)
  oldest = redis.call('LINDEX', calls, 0)
end
if redis.call('LLEN', calls) >= limit then return oldest + window - now end
redis.call('RPUSH', calls, now)
redis.call('PEXPIRE', calls, window)
return 0`)

type shared struct {
	client *redisstore.Client
	limit  int
	own    *Memory
}

// NewShared gives each caller one budget over all replicas. While Redis is down,
// each replica enforces the whole limit by itself.
func NewShared(client *redisstore.Client, limit int) Limiter {
	return shared{client: client, limit: limit, own: NewMemory(limit)}
}

func (l shared) Take(ctx context.Context, caller string) time.Duration {
	var wait int64
	err := l.client.Do(ctx, func(ctx context.Context, connection redis.Conn) (err error) {
		wait, err = redis.Int64(take.DoContext(ctx, connection, "vector:rate:"+caller, l.limit, Window.Milliseconds()))
		return err
	})
	if err == nil && wait > 0 {
		return time.Duration(wait) * time.Millisecond
	}
	// Counting here too means that losing Redis, or its data, gives nobody a fresh budget here.
	return l.own.Take(ctx, caller)
}
