package ratelimit_test

import (
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/journal/redisstore"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/ratelimit"
	"github.com/vectormcp/vector-mcp/builder/redistest"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

func TestReplicasShareOneSlidingWindow(t *testing.T) {
	server, ctx := redistest.Start(t), t.Context()
	options, err := config.ParseRedis(server.URL)
	require.NoError(t, err)
	client := redisstore.New(*options, func(string, fault.Code, time.Duration) {})
	defer client.Close()
	direct, err := redis.Dial(options.Network, options.Address)
	require.NoError(t, err)
	defer direct.Close()
	now := time.Now()
	_, err = direct.Do("RPUSH", "vector:rate:alice", now.Add(-ratelimit.Window).UnixMilli(), now.Add(-20*time.Second).UnixMilli())
	require.NoError(t, err)

	assert.Zero(t, ratelimit.NewShared(client, 2).Take(ctx, "alice"), "the older call has left the window")
	wait := ratelimit.NewShared(client, 2).Take(ctx, "alice")
	assert.True(t, wait > 0 && wait <= 40*time.Second, wait)
	replica := ratelimit.NewShared(client, 2)
	assert.Zero(t, replica.Take(ctx, "bob"))
	life, err := redis.Int64(direct.Do("PTTL", "vector:rate:bob"))
	require.NoError(t, err)
	assert.Positive(t, life)

	server.Stop()
	assert.Zero(t, replica.Take(ctx, "bob"))
	assert.Positive(t, replica.Take(ctx, "bob"), "an outage gives no fresh budget")
}
