package journal

import (
	"context"
	"encoding/json/v2"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const (
	// draftsVersion is in the folder's name, so a later format starts afresh beside it.
	draftsVersion = "v1"
	// draftDigits is how many hex digits of a hash name its draft.
	draftDigits = 16
)

// Drafts keeps what is known of builds that nobody has signed, a small file for each.
// No write waits for the disk, which would cost more than the build. Drafts outlive a
// process, but a power cut can lose the newest, which are then simply built again.
type Drafts[T any] struct {
	file *File
	name string
	most int
}

// NewDrafts does no I/O. The name is part of the stored format.
func NewDrafts[T any](file *File, name string) Drafts[T] { return Drafts[T]{file, name, MaxBuilt} }

// Get finds the draft of a hash that has the same first draftDigits as this one.
func (d Drafts[T]) Get(ctx context.Context, hash string) (value T, found bool, err error) {
	err = d.at(ctx, hash[:draftDigits], func(path string) error {
		stored, err := os.ReadFile(path)
		value, found = decodeDraft[T](stored)
		return ignoreAbsence(err)
	})
	return value, found, err
}

// Put stores a draft, in the place of any that Get would find.
func (d Drafts[T]) Put(ctx context.Context, hash cardano.Hash32, value T) error {
	stored, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return d.write(ctx, hash, stored)
}

// retire empties a draft. Its file stays, so that no later build is given the same hash.
func (d Drafts[T]) retire(ctx context.Context, hash cardano.Hash32) error {
	return d.write(ctx, hash, nil)
}

func (d Drafts[T]) isTaken(ctx context.Context, hash cardano.Hash32) (taken bool, err error) {
	err = d.at(ctx, hash.String()[:draftDigits], func(path string) error {
		_, err := os.Stat(path)
		taken = err == nil
		return ignoreAbsence(err)
	})
	return taken, err
}

func (d Drafts[T]) write(ctx context.Context, hash cardano.Hash32, stored []byte) error {
	return d.at(ctx, hash.String()[:draftDigits], func(path string) error {
		if hash[0] == 0 { // one write in 256
			d.prune(filepath.Dir(path))
		}
		return os.WriteFile(path, stored, 0o600)
	})
}

// recent reads a caller's latest builds.
func (d Drafts[T]) recent(ctx context.Context, caller string) ([]Build, error) {
	var stored []byte
	err := d.at(ctx, recentName(caller), withLockTimeout(func(path string) (err error) {
		stored, err = lockedfile.Read(path)
		return ignoreAbsence(err)
	}))
	if err != nil {
		return nil, err
	}
	builds, _ := decodeDraft[[]Build](stored)
	return builds, nil
}

// changeRecent stores what change makes of them, with no other process in between.
func (d Drafts[T]) changeRecent(ctx context.Context, caller string, change func([]Build) ([]Build, error)) error {
	return d.at(ctx, recentName(caller), withLockTimeout(func(path string) error {
		return lockedfile.Transform(path, func(stored []byte) ([]byte, error) {
			builds, _ := decodeDraft[[]Build](stored)
			builds, err := change(builds)
			if err != nil {
				return nil, err
			}
			return json.Marshal(builds)
		})
	}))
}

// withLockTimeout gives up on a process that keeps a file locked. The wait for a lock cannot
// be cancelled, so use may still run later: after a failure, read nothing that it writes.
func withLockTimeout(use func(path string) error) func(path string) error {
	return func(path string) error {
		done := make(chan error, 1)
		go func() { done <- use(path) }()
		select {
		case err := <-done:
			return err
		case <-time.After(lockTimeout):
			return lockedTooLong(path)
		}
	}
}

func recentName(caller string) string { return "recent-" + cardano.Sum32([]byte(caller)).String() }

// at uses a file of the drafts' folder, and makes the folder if that is missing.
func (d Drafts[T]) at(ctx context.Context, name string, use func(path string) error) error {
	journal, err := d.file.path(ctx)
	if err != nil {
		return err
	}
	folder := filepath.Join(strings.TrimSuffix(journal, ".db")+"-drafts", draftsVersion, d.name)
	path := filepath.Join(folder, name)
	if err = use(path); errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(folder, 0o700); err == nil {
			err = use(path)
		}
	}
	if err == nil || errors.Is(err, ErrHashTaken) || errors.Is(err, ErrOvertaken) || fault.CodeOf(err) == Unavailable {
		return err
	}
	return unavailable(folder, err)
}

// prune deletes the oldest files, once there are a quarter too many. Whatever it cannot
// delete, because another process has just done so or has the file open, waits for its next run.
func (d Drafts[T]) prune(folder string) {
	entries, _ := os.ReadDir(folder)
	if len(entries) <= d.most+d.most/4 {
		return
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if file, err := entry.Info(); err == nil {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files[min(d.most, len(files)):] {
		_ = os.Remove(filepath.Join(folder, file.Name()))
	}
}

// decodeDraft takes a file that a power cut left unfinished for an absent one.
func decodeDraft[T any](stored []byte) (value T, found bool) {
	if json.Unmarshal(stored, &value) != nil {
		return *new(T), false
	}
	return value, true
}

func ignoreAbsence(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
