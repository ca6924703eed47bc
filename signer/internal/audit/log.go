// Package audit keeps the signer's memory in one bbolt file: a hash chain of every
// decision and owner action, the spending of the last 24 hours, and what waits for
// the owner. Any number of processes share it. Each Update or View opens the
// database afresh behind a file lock, and does work that does not grow
// with the history.
package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
)

// Unavailable is the code of a log that cannot be trusted or written.
const Unavailable fault.Code = "log_unavailable"

// Log is the audit log at one path.
type Log struct {
	// Now is the clock.
	Now func() time.Time

	config  config.Config
	path    string
	foreign ForeignReader
	// unprepared is why Prepare failed, which explains any later failure best.
	unprepared error
	// barred is why the log may not be used, however sound it may be.
	barred error
	// unmade stands in for a log that a reader found not to have been made yet.
	unmade *bbolt.DB
	guard  *guard
	// turn lets one goroutine at a time hold the file lock, or wait for it.
	turn chan struct{}
}

// New touches no file. Call Prepare or Open before the first use.
func New(c config.Config, foreign ForeignReader) *Log {
	return &Log{Now: time.Now, config: c, path: c.AuditLog, foreign: foreign, turn: make(chan struct{}, 1)}
}

// Path gives the database's file; after Prepare or Open, with links resolved.
func (l *Log) Path() string { return l.path }

// Bar makes every later use fail with cause.
func (l *Log) Bar(cause error) { l.barred = cause }

// Update runs change as one transaction, which is durable once Update returns nil.
func (l *Log) Update(change func(*Tx) error) error { return l.use(true, true, change) }

// View runs read on the log as it stands.
func (l *Log) View(read func(*Tx) error) error { return l.use(false, true, read) }

// inspect is View for what is stored, without the restrictions that were left beside it.
func (l *Log) inspect(read func(*Tx) error) error { return l.use(false, false, read) }

func (l *Log) use(writing, restricted bool, run func(*Tx) error) error {
	switch {
	case l.barred != nil:
		return l.barred
	case l.unmade != nil && !writing:
		return l.explain(l.unmade.View(l.unguarded(run)))
	}
	err := l.locked(func(anchor *anchor) (err error) {
		var left map[string]Restriction
		if restricted {
			if left, err = l.pending(); err != nil {
				return err
			}
		}
		err = l.transact(anchor, writing, func(t *Tx) error {
			if err := t.takeUp(left); err != nil {
				return err
			}
			return run(t)
		})
		for path := range left {
			if writing && err == nil {
				err = os.Remove(path)
			}
		}
		return err
	})
	if fault.CodeOf(err) == Unavailable && l.unprepared != nil {
		return l.unprepared
	}
	return err
}

func (l *Log) transact(anchor *anchor, writing bool, run func(*Tx) error) error {
	reached, err := anchor.read()
	if err != nil {
		return err
	}
	anchored := func(t *Tx) error {
		if t.Head.Seq < reached {
			return damage(fmt.Sprintf("it ends at record %d, but had reached record %d", t.Head.Seq, reached))
		}
		if err := run(t); err != nil || !writing {
			return err
		}
		reached = t.Head.Seq
		return t.save()
	}
	if l.guard != nil {
		err = l.guard.transact(l.path, writing, l.Now(), anchored)
	} else {
		err = withDatabase(l.path, writing, l.unguarded(anchored))
	}
	switch {
	case errors.Is(err, errEarlierFormat):
		if err := l.transact(anchor, true, func(*Tx) error { return nil }); err != nil {
			return err
		}
		return l.transact(anchor, false, run)
	case err != nil || !writing:
		return err
	}
	return anchor.write(reached)
}

func (l *Log) unguarded(run func(*Tx) error) func(*bbolt.Tx) error {
	return func(bolt *bbolt.Tx) error {
		if bolt.Writable() && bolt.Bucket(proofBucket) != nil {
			return fault.New(Unavailable, "the audit log %s is a sealed wallet's, and only that wallet can change it. "+
				"Restart a signer that is older than the seal; otherwise use that wallet's --profile and XDG_CONFIG_HOME.", l.path).Because(errSealed)
		}
		t, err := begin(bolt, l.Now())
		if err != nil {
			return err
		}
		return run(t)
	}
}

func transaction(db *bbolt.DB, writing bool) func(func(*bbolt.Tx) error) error {
	if writing {
		return db.Update
	}
	return db.View
}

// withDatabase never creates a file. bbolt panics or faults on a damaged one,
// and that becomes an error.
func withDatabase(path string, writing bool, run func(*bbolt.Tx) error) (err error) {
	var db *bbolt.DB
	var file *os.File
	var size int64
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = damage("its pages cannot be read")
			if db == nil && file != nil {
				abandon(file)
			}
		}
	}()
	open := func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
		if file, err = os.OpenFile(name, flag&^os.O_CREATE, mode); err != nil {
			return nil, err
		}
		info, err := file.Stat()
		if err == nil && info.Size() == 0 {
			err = damage("it is empty")
		}
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		size = info.Size()
		return file, nil
	}
	db, err = bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: !writing, OpenFile: open, Timeout: 5 * time.Second, NoStatistics: true})
	if _, system := errors.AsType[syscall.Errno](err); err != nil && size > 0 && !system && !errors.Is(err, bolterrors.ErrTimeout) {
		return damage(err.Error())
	} else if err != nil {
		return err
	}
	defer db.Close()
	return transaction(db, writing)(func(bolt *bbolt.Tx) error {
		if size < bolt.Size() {
			return damage("it is cut short")
		}
		return run(bolt)
	})
}

// damage says how the log's content is wrong.
type damage string

func (d damage) Error() string { return string(d) }

// explain turns a failure of storage into what the owner should do about it.
func (l *Log) explain(err error) error {
	if _, explained := errors.AsType[*fault.Error](err); err == nil || explained {
		return err
	}
	recovery := fmt.Sprintf("Signing is stopped, since past spending is unknown. The owner can put back an intact copy, or start a new log with `%s`.", l.config.Command("log reset"))
	if _, damaged := errors.AsType[damage](err); damaged {
		return fault.New(Unavailable, "the audit log %s is damaged: %v. %s", l.path, err, recovery).Because(err)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fault.New(Unavailable, "the audit log %s has been used, and is missing. %s If it was moved, they say where with `%s`, and restart the signer.",
			l.path, recovery, l.config.Command("log move PATH")).Because(err)
	}
	return fault.New(Unavailable, "the audit log %s cannot be used: %v. Signing is stopped until this user can write to it and its directory, and the disk has room. "+
		"If the directory was made or replaced after this signer started, restart the signer.", l.path, err).Because(err)
}
