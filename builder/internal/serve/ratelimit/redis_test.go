package ratelimit_test

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/journal/redisstore"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/ratelimit"
	"github.com/vectormcp/vector-mcp/builder/redistest"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

func TestReplicasShareOneSlidingWindow(t *testing.T) {
	server, ctx := redistest.Start(t), t.Context()
	options, err := redis.ParseURL(server.URL)
	require.NoError(t, err)
	direct, client := redis.NewClient(options), redisstore.New(*options, func(string, fault.Code, time.Duration) {})
	defer direct.Close()
	defer client.Close()
	now, err := direct.Time(ctx).Result()
	require.NoError(t, err)
	require.NoError(t, direct.RPush(ctx, "vector:rate:alice", now.Add(-ratelimit.Window).UnixMilli(), now.Add(-20*time.Second).UnixMilli()).Err())

	assert.Zero(t, ratelimit.NewShared(client, 2).Take(ctx, "alice"), "the older call has left the window")
	wait := ratelimit.NewShared(client, 2).Take(ctx, "alice")
	assert.True(t, wait > 0 && wait <= 40*time.Second, wait)
	replica := ratelimit.NewShared(client, 2)
	assert.Zero(t, replica.Take(ctx, "bob"))
	assert.Positive(t, direct.PTTL(ctx, "vector:rate:bob").Val())

	server.Stop()
	assert.Zero(t, replica.Take(ctx, "bob"))
	assert.Positive(t, replica.Take(ctx, "bob"), "an outage gives no fresh budget")
}
