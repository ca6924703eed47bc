package redisstore

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/redistest"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

func connect(t *testing.T, url string) *Client {
	t.Helper()
	options, err := config.ParseRedis(url)
	require.NoError(t, err)
	client := New(*options, func(string, fault.Code, time.Duration) {})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func TestAReplicaWorksAloneWhileRedisIsDown(t *testing.T) {
	server, ctx := redistest.Start(t), t.Context()
	client := connect(t, server.URL)
	store := client.Journal()
	require.NoError(t, store.Save(ctx, submitted(1, "payer")))
	require.Len(t, filed(t, store, "payer"), 1)

	server.Stop()
	require.NoError(t, store.Add(ctx, journal.NewBuild{Caller: "alice", Record: built(2)}))
	assert.NotNil(t, get(t, store, 2))
	assert.Len(t, recent(t, store, "alice"), 1)
	require.NoError(t, store.Save(ctx, submitted(2, "payer")))
	_, _, err := store.Get(ctx, built(3).Hash)
	assert.Equal(t, Unavailable, fault.CodeOf(err), "another replica may have submitted it")

	server.Restart(t)
	require.Eventually(t, func() bool { return client.Ping(ctx) == nil }, 30*time.Second, 50*time.Millisecond)
	assert.Len(t, filed(t, store, "payer"), 2)
	assert.Nil(t, get(t, store, 3))
}

func TestAHungRedisDelaysOnlyOneCall(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	client := connect(t, "redis://"+silent.Addr().String())
	require.Error(t, client.Ping(t.Context()))
	require.ErrorIs(t, client.Ping(t.Context()), errCoolingDown)
}

func TestARestartOfRedisFailsNoLaterCall(t *testing.T) {
	server := redistest.Start(t)
	client := connect(t, server.URL)
	require.NoError(t, client.Ping(t.Context()))
	server.Restart(t)
	time.Sleep(cooldown / 2)
	require.NoError(t, client.Ping(t.Context()), "the dead connection is found before it is used")
}

func TestAPasswordIsUsedAndNeverRepeated(t *testing.T) {
	as := func(server *redistest.Server, user string) error {
		return connect(t, strings.Replace(server.URL, "//", "//"+user+"@", 1)+"?db=3").Ping(t.Context())
	}
	server := redistest.Start(t, "--requirepass", "s3cret", "--user", "builder", "on", ">p@ss", "allcommands")
	assert.NoError(t, as(server, ":s3cret"))
	assert.NoError(t, as(server, "builder:p%40ss"))
	assert.ErrorContains(t, as(server, "builder:s3cret"), "WRONGPASS")

	err := as(redistest.Start(t, "--rename-command", "AUTH", ""), ":s3cret")
	require.ErrorContains(t, err, "unknown command")
	assert.NotContains(t, err.Error(), "s3cret")
}
