package redisstore

import (
	"net"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/redistest"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

func connect(t *testing.T, url string) *Client {
	t.Helper()
	options, err := redis.ParseURL(url)
	require.NoError(t, err)
	client := New(*options, func(string, fault.Code, time.Duration) {})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func built(n int) journal.Record {
	name := []byte(strconv.Itoa(n))
	input := journal.Input{Ref: cardano.OutRef{TxHash: cardano.Sum32([]byte("parent")), Index: 7}, Holder: "payer", Unconfirmed: true}
	return journal.Record{Hash: cardano.Sum32(name), CBOR: name, Inputs: []journal.Input{input}, ValidUntil: 1<<63 + 1}
}

func submitted(n int, keys ...journal.Key) journal.Record {
	record := built(n)
	record.SubmittedAt, record.Keys = time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC), keys
	return record
}

// onBothStores runs a test of journal.Store's contract. For Redis, each use is by
// a new replica, so that no replica's own memory can give the answer.
func onBothStores(t *testing.T, test func(t *testing.T, store func() journal.Store)) {
	t.Run("memory", func(t *testing.T) {
		memory := journal.NewMemory()
		test(t, func() journal.Store { return memory })
	})
	t.Run("redis", func(t *testing.T) { test(t, connect(t, redistest.Start(t).URL).Pending) })
}

func get(t *testing.T, store journal.Store, n int) *journal.Record {
	t.Helper()
	record, found, err := store.Get(t.Context(), built(n).Hash)
	require.NoError(t, err)
	if !found {
		return nil
	}
	return &record
}

func overlaying(t *testing.T, store journal.Store, keys ...journal.Key) []journal.Record {
	t.Helper()
	records, err := store.Overlaying(t.Context(), keys)
	require.NoError(t, err)
	return records
}

func recent(t *testing.T, store journal.Store, caller string) [][]cardano.OutRef {
	t.Helper()
	builds, err := store.Recent(t.Context(), caller)
	require.NoError(t, err)
	return builds
}

func TestStoreFollowsATransaction(t *testing.T) {
	onBothStores(t, func(t *testing.T, store func() journal.Store) {
		ctx, uses := t.Context(), []cardano.OutRef{built(1).Inputs[0].Ref}
		assert.Nil(t, get(t, store(), 1))
		require.NoError(t, store().SaveBuilt(ctx, "alice", built(1), uses))
		assert.Equal(t, new(built(1)), get(t, store(), 1))
		assert.Equal(t, [][]cardano.OutRef{uses}, recent(t, store(), "alice"))
		assert.Empty(t, recent(t, store(), "bob"))
		assert.Empty(t, overlaying(t, store(), "payer"), "a build hides nothing")

		first, second := submitted(1, "payer", "payee"), submitted(2, "payer")
		require.NoError(t, store().SaveSubmitted(ctx, first))
		require.NoError(t, store().SaveSubmitted(ctx, second))
		require.NoError(t, store().SaveBuilt(ctx, "mallory", built(1), nil))
		assert.Equal(t, &first, get(t, store(), 1), "building it again does not unsubmit it")
		assert.ElementsMatch(t, []journal.Record{first, second}, overlaying(t, store(), "payer", "payee", "stranger"))
		assert.Equal(t, []journal.Record{first}, overlaying(t, store(), "payee"))

		require.NoError(t, store().Settle(ctx, []journal.Record{first}))
		assert.Equal(t, []journal.Record{second}, overlaying(t, store(), "payer", "payee"))
		assert.Equal(t, &first, get(t, store(), 1))
	})
}

func TestStoreIsBounded(t *testing.T) {
	onBothStores(t, func(t *testing.T, store func() journal.Store) {
		ctx, writer := t.Context(), store()
		for n := range journal.MaxBuilt + 1 {
			require.NoError(t, writer.SaveBuilt(ctx, strconv.Itoa(min(n, journal.MaxCallers)), built(n), []cardano.OutRef{{TxHash: built(n).Hash}}))
		}
		assert.Nil(t, get(t, store(), 0))
		assert.NotNil(t, get(t, store(), 1))
		assert.Empty(t, recent(t, store(), "0"))
		assert.Len(t, recent(t, store(), "1"), 1)
		busiest := recent(t, store(), strconv.Itoa(journal.MaxCallers))
		require.Len(t, busiest, journal.RecentBuilds)
		assert.Equal(t, built(journal.MaxBuilt).Hash, busiest[0][0].TxHash)

		for n := range journal.MaxSubmitted + 1 {
			require.NoError(t, writer.SaveSubmitted(ctx, submitted(n, journal.Key(strconv.Itoa(n)))))
		}
		assert.Nil(t, get(t, store(), 0))
		assert.Empty(t, overlaying(t, store(), "0"))
		assert.Len(t, overlaying(t, store(), "1"), 1)
	})
}

func TestAReplicaWorksAloneWhileRedisIsDown(t *testing.T) {
	server, ctx := redistest.Start(t), t.Context()
	client := connect(t, server.URL)
	store := client.Pending()
	require.NoError(t, store.SaveSubmitted(ctx, submitted(1, "payer")))
	require.Len(t, overlaying(t, store, "payer"), 1)

	server.Stop()
	require.NoError(t, store.SaveBuilt(ctx, "alice", built(2), nil))
	assert.NotNil(t, get(t, store, 2))
	assert.Len(t, recent(t, store, "alice"), 1)
	require.NoError(t, store.SaveSubmitted(ctx, submitted(2, "payer")))
	_, _, err := store.Get(ctx, built(3).Hash)
	assert.Equal(t, Unavailable, fault.CodeOf(err), "another replica may have submitted it")

	server.Restart(t)
	require.Eventually(t, func() bool { return client.Ping(ctx) == nil }, 30*time.Second, 50*time.Millisecond)
	assert.Len(t, overlaying(t, store, "payer"), 2)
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
