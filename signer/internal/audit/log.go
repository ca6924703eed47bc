// Package audit keeps the signer's memory in one bbolt file: a hash chain of every
// decision and owner action, the spending of the last 24 hours, and what waits for
// the owner. Any number of processes share it. Each Update or View opens the
// database afresh behind a blocking file lock, and does work that does not grow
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

	"github.com/rogpeppe/go-internal/lockedfile"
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
	// barred is why PrepareFor refused this log, however sound it may be.
	barred error
}

// New touches no file. Call Prepare before the first use.
func New(c config.Config, foreign ForeignReader) *Log {
	return &Log{Now: time.Now, config: c, path: c.AuditLog, foreign: foreign}
}

// Path gives the database's file; after Prepare, with links resolved.
func (l *Log) Path() string { return l.path }

// Update runs change as one transaction, which is durable once Update returns nil.
func (l *Log) Update(change func(*Tx) error) error { return l.use(true, l.unlessCondemned(change)) }

// View runs read on the log as it stands.
func (l *Log) View(read func(*Tx) error) error { return l.use(false, l.unlessCondemned(read)) }

// inspect is View for a log that may have failed its last Verify.
func (l *Log) inspect(read func(*Tx) error) error { return l.use(false, read) }

func (l *Log) use(writing bool, run func(*Tx) error) error {
	if l.barred != nil {
		return l.barred
	}
	err := l.locked(func(anchor *anchor) error { return l.transact(anchor, writing, run) })
	if fault.CodeOf(err) == Unavailable && l.unprepared != nil {
		return l.unprepared
	}
	return err
}

func (l *Log) locked(run func(*anchor) error) error {
	file, err := lockedfile.OpenFile(l.path+".lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return l.explain(err)
	}
	defer file.Close()
	return l.explain(run(&anchor{file.File}))
}

func (l *Log) transact(anchor *anchor, writing bool, run func(*Tx) error) error {
	reached, err := anchor.read()
	if err != nil {
		return err
	}
	var t *Tx
	err = withDatabase(l.path, writing, func(db *bbolt.DB, size int64) error {
		within := db.View
		if writing {
			within = db.Update
		}
		return within(func(bolt *bbolt.Tx) (err error) {
			if size < bolt.Size() {
				return damage("it is cut short")
			}
			if t, err = begin(bolt, l.Now()); err != nil {
				return err
			}
			if t.Head.Seq < reached {
				return damage(fmt.Sprintf("it ends at record %d, but had reached record %d", t.Head.Seq, reached))
			}
			if err := run(t); err != nil || !writing {
				return err
			}
			return t.save()
		})
	})
	if errors.Is(err, errEarlierFormat) {
		if err := l.transact(anchor, true, func(*Tx) error { return nil }); err != nil {
			return err
		}
		return l.transact(anchor, false, run)
	}
	if err != nil || !writing {
		return err
	}
	return anchor.write(t.Head.Seq)
}

// withDatabase never creates a file. bbolt panics or faults on a damaged one,
// and that becomes an error.
func withDatabase(path string, writing bool, run func(db *bbolt.DB, size int64) error) (err error) {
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
	return run(db, size)
}

// damage says how the log's content is wrong.
type damage string

func (d damage) Error() string { return string(d) }

// explain turns a failure of storage into what the owner should do about it.
func (l *Log) explain(err error) error {
	if _, explained := errors.AsType[*fault.Error](err); err == nil || explained {
		return err
	}
	recovery := fmt.Sprintf("Signing is stopped, since past spending is unknown. The owner can put back an intact copy and run `%s`, or start a new log with `%s`.",
		l.config.Command("log verify"), l.config.Command("log reset"))
	if _, damaged := errors.AsType[damage](err); damaged {
		return fault.New(Unavailable, "the audit log %s is damaged: %v. %s", l.path, err, recovery).Because(err)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fault.New(Unavailable, "the audit log %s has been used, and is missing. %s", l.path, recovery).Because(err)
	}
	return fault.New(Unavailable, "the audit log %s cannot be used: %v. Signing is stopped until this user can write to it and its directory, and the disk has room. "+
		"If the directory was made or replaced after this signer started, restart the signer.", l.path, err).Because(err)
}
