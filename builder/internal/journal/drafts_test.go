package journal

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

func draftFiles(t *testing.T, folder string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(folder, "journal-mainnet-drafts", "v1", "*", "*"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	return files
}

func TestOfBuildsThatSawTheSameEarlierOnesOnlyOneIsKept(t *testing.T) {
	folder := t.TempDir()
	var builders sync.WaitGroup
	var kept atomic.Int32
	for n := range byte(16) {
		builders.Go(func() {
			build := NewBuild{Caller: "alice", Record: Record{Hash: cardano.Hash32{1, n}}, After: new(cardano.Hash32)}
			if err := NewDisk(counters(folder, "mainnet").file).Add(t.Context(), build); !errors.Is(err, ErrOvertaken) {
				assert.NoError(t, err)
				kept.Add(1)
			}
		})
	}
	builders.Wait()
	assert.EqualValues(t, 1, kept.Load())
}

func TestAPowerCutLosesOnlyWhatNobodySigned(t *testing.T) {
	folder, ctx := t.TempDir(), t.Context()
	disk := NewDisk(counters(folder, "mainnet").file)
	unsigned, signed := Record{Hash: cardano.Hash32{1}}, Record{Hash: cardano.Hash32{2}}
	require.NoError(t, disk.Add(ctx, NewBuild{Record: unsigned}))
	require.NoError(t, disk.Add(ctx, NewBuild{Record: signed}))
	require.NoError(t, disk.Save(ctx, signed))
	_, found, _ := disk.Get(ctx, cardano.Hash32{0: 1, 31: 1})
	assert.False(t, found, "another hash only starts alike")

	for _, file := range draftFiles(t, folder) {
		require.NoError(t, os.Truncate(file, 20))
	}
	for hash, kept := range map[cardano.Hash32]bool{unsigned.Hash: false, signed.Hash: true} {
		_, found, err := disk.Get(ctx, hash)
		require.NoError(t, err)
		assert.Equal(t, kept, found)
	}
	require.NoError(t, disk.Add(ctx, NewBuild{Record: Record{Hash: cardano.Hash32{3}}, After: new(cardano.Hash32)}))
}

func TestTheOldestDraftsMakeRoom(t *testing.T) {
	folder, ctx := t.TempDir(), t.Context()
	drafts := NewDrafts[byte](counters(folder, "mainnet").file, "numbers")
	drafts.most = 4
	for n := range byte(8) {
		require.NoError(t, drafts.Put(ctx, cardano.Hash32{1, n}, n))
	}
	for i, file := range draftFiles(t, folder) {
		require.NoError(t, os.Chtimes(file, time.Time{}, time.Unix(int64(1000-i), 0)))
	}
	require.NoError(t, drafts.Put(ctx, cardano.Hash32{0}, 0))
	for n := range byte(8) {
		_, found, err := drafts.Get(ctx, cardano.Hash32{1, n}.String())
		require.NoError(t, err)
		assert.Equal(t, n < 4, found, n)
	}
}

func TestASignedTransactionDoesNotDependOnTheDrafts(t *testing.T) {
	folder, ctx := t.TempDir(), t.Context()
	disk, drafts := NewDisk(counters(folder, "mainnet").file), filepath.Join(folder, "journal-mainnet-drafts")
	sent := Record{Hash: cardano.Hash32{1}, SubmittedAt: time.Now()}
	require.NoError(t, disk.Save(ctx, sent))
	require.NoError(t, os.RemoveAll(drafts))
	assert.ErrorIs(t, disk.Add(ctx, NewBuild{Record: Record{Hash: sent.Hash, FirstAttempt: sent.Hash}}), ErrHashTaken)

	for _, file := range draftFiles(t, folder) { // a folder in a file's place cannot be read, even by root
		require.NoError(t, errors.Join(os.Remove(file), os.Mkdir(file, 0o700)))
	}
	record, _, err := disk.Get(ctx, sent.Hash)
	require.NoError(t, err)
	assert.True(t, record.IsSubmitted())
	assert.ErrorContains(t, disk.Add(ctx, NewBuild{Record: Record{Hash: cardano.Hash32{2}}}), drafts)
}

func TestABuildGivesUpOnASuspendedProcess(t *testing.T) {
	t.Parallel()
	folder, ctx := t.TempDir(), t.Context()
	disk := NewDisk(counters(folder, "mainnet").file)
	require.NoError(t, disk.Add(ctx, NewBuild{Record: Record{Hash: cardano.Hash32{1}}}))
	held, err := lockedfile.Edit(filepath.Join(filepath.Dir(draftFiles(t, folder)[0]), recentName("")))
	require.NoError(t, err)
	defer held.Close()

	var calls sync.WaitGroup
	calls.Go(func() { assert.ErrorContains(t, disk.Add(ctx, NewBuild{After: new(cardano.Hash32)}), "suspended") })
	_, err = disk.Recent(ctx, "")
	assert.ErrorContains(t, err, "suspended")
	calls.Wait()
}
