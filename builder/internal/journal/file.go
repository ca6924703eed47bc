package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Unavailable is the code of a journal that cannot be read or written.
const Unavailable fault.Code = "journal_unavailable"

const (
	formatVersion = 1
	lockTimeout   = 5 * time.Second
)

var metaBucket, versionKey = []byte("meta"), []byte("version")

// inProcess is where the goroutines of one process wait for a journal, whichever File they
// use, since bbolt would sleep and poll for its lock.
var inProcess sync.RWMutex

// File is one chain's journal on disk. Any number of processes share it: each use opens
// it afresh behind bbolt's file lock, and a change is durable once it returns.
type File struct {
	folder  string
	chainID func(context.Context) (string, error)
}

// NewFile does no I/O. chainID names the chain in letters, digits and hyphens. It is
// called on each use, so it must remember its answer.
func NewFile(folder string, chainID func(context.Context) (string, error)) *File {
	return &File{folder: folder, chainID: chainID}
}

// read does nothing if there is no journal yet.
func (f *File) read(ctx context.Context, run func(*bbolt.Tx) error) error {
	path, err := f.path(ctx)
	if err != nil {
		return err
	}
	inProcess.RLock()
	defer inProcess.RUnlock()
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return transact(path, false, run)
}

func (f *File) write(ctx context.Context, run func(*bbolt.Tx) error) error {
	path, err := f.path(ctx)
	if err != nil {
		return err
	}
	inProcess.Lock()
	defer inProcess.Unlock()
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return unavailable(path, err)
		}
	}
	return transact(path, true, run)
}

func (f *File) path(ctx context.Context) (string, error) {
	chainID, err := f.chainID(ctx)
	return filepath.Join(f.folder, "journal-"+filepath.Base(chainID)+".db"), err
}

// create links a finished file into place, so that a crash leaves no half of one and
// two processes end up with the same.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "new-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := draft.Close(); err != nil {
		return err
	}
	db, err := bbolt.Open(draft.Name(), 0o600, nil)
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		meta, err := tx.CreateBucket(metaBucket)
		if err != nil {
			return err
		}
		return meta.Put(versionKey, []byte(strconv.Itoa(formatVersion)))
	})
	if err = errors.Join(err, db.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// transact returns run's error as it is, and any other as a fault that names the file.
func transact(path string, writing bool, run func(*bbolt.Tx) error) (err error) {
	// bbolt panics or faults on a damaged file.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = unavailable(path, fmt.Errorf("it is damaged (%v)", cause))
		}
	}()
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: !writing, Timeout: lockTimeout, NoStatistics: true})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return lockedTooLong(path)
	} else if err != nil {
		return unavailable(path, err)
	}
	defer db.Close()
	within := db.View
	if writing {
		within = db.Update
	}
	var refusal error
	err = within(func(tx *bbolt.Tx) error {
		if err := checkVersion(tx); err != nil {
			return err
		}
		refusal = run(tx)
		return refusal
	})
	if err != nil && refusal == nil {
		return unavailable(path, err)
	}
	return err
}

func checkVersion(tx *bbolt.Tx) error {
	meta := tx.Bucket(metaBucket)
	if meta == nil {
		return errors.New("it is not a journal")
	}
	if version := string(meta.Get(versionKey)); version != strconv.Itoa(formatVersion) {
		return fmt.Errorf("it has format version %q, which needs a newer vector-builder", version)
	}
	return nil
}

func lockedTooLong(path string) error {
	return fault.New(Unavailable, "another vector-builder has held the lock on the journal %s for %s. Try again, or end that process if it is suspended.", path, lockTimeout)
}

func unavailable(path string, cause error) error {
	return fault.New(Unavailable, "the journal %s cannot be used: %v. It records what was paid, so repair it or its folder rather than delete it. VECTOR_JOURNAL_DIR chooses another folder.", path, cause).Because(cause)
}
