package redisstore

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/redistest"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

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

// onEveryStore runs a test of journal.Store's contract. For Redis and the disk, each
// use is by a new client, so that no memory of its own can give the answer.
func onEveryStore(t *testing.T, test func(t *testing.T, store func() journal.Store)) {
	t.Run("memory", func(t *testing.T) {
		memory := journal.NewMemory()
		test(t, func() journal.Store { return memory })
	})
	t.Run("redis", func(t *testing.T) { test(t, connect(t, redistest.Start(t).URL).Journal) })
	t.Run("disk", func(t *testing.T) {
		folder := t.TempDir()
		test(t, func() journal.Store {
			return journal.NewDisk(journal.NewFile(folder, func(context.Context) (string, error) { return "testnet", nil }))
		})
	})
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

func filed(t *testing.T, store journal.Store, keys ...journal.Key) []journal.Record {
	t.Helper()
	records, err := store.Filed(t.Context(), keys)
	require.NoError(t, err)
	return records
}

func recent(t *testing.T, store journal.Store, caller string) []journal.Build {
	t.Helper()
	builds, err := store.Recent(t.Context(), caller)
	require.NoError(t, err)
	return builds
}

func TestStoreFollowsATransaction(t *testing.T) {
	onEveryStore(t, func(t *testing.T, store func() journal.Store) {
		ctx, uses := t.Context(), []cardano.OutRef{built(1).Inputs[0].Ref}
		assert.Nil(t, get(t, store(), 1))
		require.NoError(t, store().Add(ctx, journal.NewBuild{Caller: "alice", Record: built(1), Uses: uses, After: new(cardano.Hash32)}))
		assert.Equal(t, new(built(1)), get(t, store(), 1))
		assert.Equal(t, []journal.Build{{Hash: built(1).Hash, Uses: uses}}, recent(t, store(), "alice"))
		assert.Empty(t, recent(t, store(), "bob"))
		assert.Empty(t, filed(t, store(), "payer"), "a build hides nothing")

		first, second := submitted(1, "payer", "payee"), submitted(2, "payer")
		require.NoError(t, store().Save(ctx, first))
		require.NoError(t, store().Save(ctx, second))
		require.ErrorIs(t, store().Add(ctx, journal.NewBuild{Caller: "mallory", Record: built(1)}), journal.ErrHashTaken)
		require.ErrorIs(t, store().Add(ctx, journal.NewBuild{Caller: "alice", Record: built(3), After: new(cardano.Hash32)}), journal.ErrOvertaken)
		require.NoError(t, store().Add(ctx, journal.NewBuild{Caller: "alice", Record: built(3), After: new(built(1).Hash)}))
		assert.Equal(t, &first, get(t, store(), 1), "building it again does not unsubmit it")
		assert.ElementsMatch(t, []journal.Record{first, second}, filed(t, store(), "payer", "payee", "stranger"))
		assert.Equal(t, []journal.Record{first}, filed(t, store(), "payee"))

		require.NoError(t, store().Settle(ctx, []journal.Record{first}))
		assert.Equal(t, []journal.Record{second}, filed(t, store(), "payer", "payee"))
		assert.Equal(t, &first, get(t, store(), 1))

		require.NoError(t, store().Save(ctx, built(2)))
		assert.Empty(t, filed(t, store(), "payer"), "a refused submission is only a build again")
		assert.Equal(t, new(built(2)), get(t, store(), 2))
	})
}

func TestStoreIsBounded(t *testing.T) {
	onEveryStore(t, func(t *testing.T, store func() journal.Store) {
		ctx, writer := t.Context(), store()
		if _, onDisk := writer.(*journal.Disk); onDisk {
			return // Each write waits for the disk, so its own package tests smaller bounds.
		}
		for n := range journal.MaxBuilt + 1 {
			require.NoError(t, writer.Add(ctx, journal.NewBuild{Caller: strconv.Itoa(min(n, journal.MaxCallers)), Record: built(n)}))
		}
		assert.Nil(t, get(t, store(), 0))
		assert.NotNil(t, get(t, store(), 1))
		assert.Empty(t, recent(t, store(), "0"))
		assert.Len(t, recent(t, store(), "1"), 1)
		busiest := recent(t, store(), strconv.Itoa(journal.MaxCallers))
		require.Len(t, busiest, journal.RecentBuilds)
		assert.Equal(t, built(journal.MaxBuilt).Hash, busiest[0].Hash)

		for n := range journal.MaxSubmitted + 1 {
			require.NoError(t, writer.Save(ctx, submitted(n, journal.Key(strconv.Itoa(n)))))
		}
		assert.Nil(t, get(t, store(), 0))
		assert.Empty(t, filed(t, store(), "0"))
		assert.Len(t, filed(t, store(), "1"), 1)
	})
}
