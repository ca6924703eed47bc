package journal

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

func counters(folder, chainID string) Table[int] {
	return NewTable[int](NewFile(folder, func(context.Context) (string, error) { return chainID, nil }), "counters")
}

func increment(count int, _ bool) (int, error) { return count + 1, nil }

func TestWritersOfOneChainShareAFileAndLoseNothing(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "state")
	_, found, err := counters(folder, "mainnet").Get(t.Context(), "paid")
	require.NoError(t, err)
	assert.False(t, found)
	assert.NoDirExists(t, folder, "reading creates nothing")

	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			_, err := counters(folder, "mainnet").Update(t.Context(), "paid", increment)
			assert.NoError(t, err)
		})
	}
	writers.Wait()
	refusal := errors.New("no")
	_, err = counters(folder, "mainnet").Update(t.Context(), "paid", func(int, bool) (int, error) { return 0, refusal })
	require.ErrorIs(t, err, refusal)

	stored, err := counters(folder, "mainnet").Prefixed(t.Context(), "")
	require.NoError(t, err)
	assert.Equal(t, []int{4}, stored)
	_, found, _ = counters(folder, "testnet").Get(t.Context(), "paid")
	assert.False(t, found)
}

func TestANewerOrDamagedJournalIsRefused(t *testing.T) {
	folder := t.TempDir()
	table, path := counters(folder, "mainnet"), filepath.Join(folder, "journal-mainnet.db")
	_, err := table.Update(t.Context(), "paid", increment)
	require.NoError(t, err)
	require.NoError(t, table.file.write(t.Context(), func(tx *bbolt.Tx) error { return tx.Bucket(metaBucket).Put(versionKey, []byte("2")) }))
	_, _, err = table.Get(t.Context(), "paid")
	require.ErrorContains(t, err, "needs a newer vector-builder")

	for _, content := range []string{"", "not a database"} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		_, err = table.Update(t.Context(), "paid", increment)
		assert.Equal(t, Unavailable, fault.CodeOf(err))
		assert.ErrorContains(t, err, path)
	}
}

func TestTheDiskForgetsItsOldestRecords(t *testing.T) {
	disk, ctx := NewDisk(counters(t.TempDir(), "mainnet").file), t.Context()
	disk.maxBuilt, disk.maxSubmitted = 2, 2
	for n := range byte(3) {
		require.NoError(t, disk.Add(ctx, NewBuild{Record: Record{Hash: cardano.Hash32{n, 1}}}))
		require.NoError(t, disk.Save(ctx, Record{Hash: cardano.Hash32{n}}))
		require.NoError(t, disk.Save(ctx, Record{Hash: cardano.Hash32{n, 1}, SubmittedAt: time.Now(), Keys: []Key{"payer"}}))
	}
	for hash, kept := range map[cardano.Hash32]bool{{0}: false, {1}: true, {2}: true, {0, 1}: false, {1, 1}: true} {
		_, found, err := disk.Get(ctx, hash)
		require.NoError(t, err)
		assert.Equal(t, kept, found, hash)
	}
	filed, err := disk.Filed(ctx, []Key{"payer"})
	require.NoError(t, err)
	assert.Len(t, filed, 2)
}
