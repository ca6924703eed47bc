package journal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"
)

// Job is a record that needs work for as long as it is open.
type Job interface {
	comparable
	IsOpen() bool
}

// JobTable keeps jobs for good, and an index of the open ones, so that finding those
// takes no longer as history grows.
type JobTable[T Job] struct {
	jobs  Table[T]
	index []byte
}

// NewJobTable does no I/O. The name is part of the stored format.
func NewJobTable[T Job](file *File, name string) JobTable[T] {
	return JobTable[T]{NewTable[T](file, name), []byte("open:" + name)}
}

// Get gives the zero job if the key has none.
func (t JobTable[T]) Get(ctx context.Context, key string) (T, error) {
	job, _, err := t.jobs.Get(ctx, key)
	return job, err
}

// Prefixed lists the jobs, open or not, whose keys start with prefix.
func (t JobTable[T]) Prefixed(ctx context.Context, prefix string) ([]T, error) {
	return t.jobs.Prefixed(ctx, prefix)
}

var errUnchanged = errors.New("nothing to write")

// Change applies an edit with no other process in between, and reports whether it made a
// difference. The edit must replace what the job points to, not alter it, and must not use the File.
func (t JobTable[T]) Change(ctx context.Context, key string, edit func(*T)) (job T, changed bool, err error) {
	err = t.jobs.file.write(ctx, func(tx *bbolt.Tx) error {
		jobs, err := tx.CreateBucketIfNotExists(t.jobs.name)
		if err != nil {
			return err
		}
		index, err := tx.CreateBucketIfNotExists(t.index)
		if err != nil {
			return err
		}
		if job, _, err = getJSON[T](jobs, []byte(key)); err != nil {
			return err
		}
		before := job
		if edit(&job); job == before {
			return errUnchanged
		}
		if err := putJSON(jobs, []byte(key), job); err != nil {
			return err
		}
		if job.IsOpen() {
			return putJSON(index, []byte(key), true)
		}
		return index.Delete([]byte(key))
	})
	if errors.Is(err, errUnchanged) {
		return job, false, nil
	}
	return job, err == nil, err
}

// Open gives the open jobs by their keys. Before the user has any journal, it does not
// even ask which chain this is.
func (t JobTable[T]) Open(ctx context.Context) (open map[string]T, err error) {
	if t.jobs.file.isUnused() {
		return nil, nil
	}
	open = map[string]T{}
	err = t.jobs.file.read(ctx, func(tx *bbolt.Tx) error {
		index := tx.Bucket(t.index)
		if index == nil {
			return nil
		}
		return index.ForEach(func(key, _ []byte) (err error) {
			open[string(key)], _, err = getJSON[T](tx.Bucket(t.jobs.name), key)
			return err
		})
	})
	return open, err
}

func (f *File) isUnused() bool {
	entries, err := os.ReadDir(f.folder)
	return errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0
}

// Beside gives the path of something that is kept next to the journal.
func (f *File) Beside(name string) string { return filepath.Join(f.folder, name) }
