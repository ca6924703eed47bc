package audit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/privatefile"
)

// Prepare makes the log if there has never been one, or takes over another program's log
// if the path holds that. Nothing else but Reset makes a log, so one that vanishes under a
// running signer stays missing.
func (l *Log) Prepare() error {
	if l.barred != nil {
		return l.barred
	}
	l.Close()
	err := l.inDirectory(func(anchor *anchor) error {
		fill, err := l.firstContent()
		if err != nil {
			return err
		} else if fill == nil {
			return l.migrateUnsound()
		}
		return l.create(anchor, fill)
	})
	if l.unprepared = err; errors.Is(err, errBusy) {
		l.unprepared = nil // that passes
	}
	return err
}

// Open is Prepare for a reader, and makes nothing. A log that has not been made reads as
// it would once it was.
func (l *Log) Open() error {
	if err := l.resolve(); err != nil {
		return err
	}
	fill, err := l.firstContent()
	if err != nil {
		return l.explain(err)
	} else if fill == nil {
		return l.explain(l.migrateUnsound())
	}
	if l.unmade, err = unnamedDatabase(); err == nil {
		if err = l.unmade.Update(initialise); err == nil {
			err = fill(l.unmade)
		}
	}
	return l.explain(err)
}

// Close frees what Open and Guard keep.
func (l *Log) Close() {
	if l.unmade != nil {
		l.unmade.Close()
	}
	if l.guard != nil {
		l.guard.private.Close()
	}
	l.unmade, l.guard = nil, nil
}

// firstContent gives what fills a log that has never been made, and otherwise nil.
func (l *Log) firstContent() (fill func(*bbolt.DB) error, err error) {
	// The anchor is read first: a log that is being made has its file before its anchor.
	anchored, anchorErr := l.anchored()
	start, err := firstBytes(l.path)
	switch {
	case err != nil || anchorErr != nil:
		return nil, errors.Join(err, anchorErr)
	case len(start) > 0 && bytes.Count(start, []byte{0}) == len(start): // bbolt starts with page number zero
		return nil, nil
	case anchored:
		return nil, nil // its first use says what is wrong
	case l.config.AuditBound && len(start) > 0:
		return nil, damage("it was a database, and something else has taken its place, such as the JSON log from before its import")
	case l.config.AuditBound:
		return nil, fs.ErrNotExist
	case len(start) > 0:
		return l.takeOver, nil
	}
	return func(db *bbolt.DB) error { return l.write(db, Record{Event: Created, By: BySigner}) }, nil
}

// Made reports whether Prepare has nothing to make.
func (l *Log) Made() bool {
	fill, _ := l.firstContent()
	return fill == nil
}

// Unused reports that there is no sign of a log at the path, now or before.
func (l *Log) Unused() bool {
	start, err := firstBytes(l.path)
	anchored, _ := l.anchored()
	return err == nil && len(start) == 0 && !anchored && !l.config.AuditBound
}

// Reset sets aside a log that cannot be used and starts another, paused, since it
// knows nothing of past spending. It returns where the old file went, if there was one.
// For a sealed wallet, secret is that of its guard, and the new log has yet to be sealed.
func (l *Log) Reset(secret []byte) (kept string, err error) {
	if err = l.Prepare(); err == nil && secret != nil {
		err = l.Guard(secret)
	}
	if err == nil {
		_, err = l.verify(nil)
	}
	if err == nil {
		return "", fault.New(fault.InvalidArgument, "the audit log %s is sound, so it is not reset.", l.path)
	} else if _, damaged := errors.AsType[damage](err); !damaged && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	err = l.inDirectory(func(anchor *anchor) error {
		return l.create(anchor, func(db *bbolt.DB) (err error) {
			if kept, err = l.keep("damaged"); err != nil {
				return err
			}
			return l.write(db, Record{Event: Reset, By: ByOwner, Note: "Earlier records and spending are not known to this log."}, Record{Event: Paused, By: BySigner})
		})
	})
	if err == nil {
		l.unprepared = nil
		l.Close()
	}
	return kept, err
}

func (l *Log) inDirectory(run func(*anchor) error) error {
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		return l.explain(err)
	}
	if err := l.resolve(); err != nil {
		return err
	}
	return l.locked(run)
}

// resolve follows links, since two names for one database must meet at one lock.
func (l *Log) resolve() error {
	if resolved, err := filepath.EvalSymlinks(l.path); err == nil {
		l.path = resolved
	} else if _, err := os.Readlink(l.path); err == nil {
		return fault.New(Unavailable, "the audit log %s is a link to a file that does not exist. Put that file back, or remove the link.", l.path)
	}
	return nil
}

func firstBytes(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 8))
}

// create fills a database beside the path and then moves it there, so a crash
// leaves what was there before.
func (l *Log) create(anchor *anchor, fill func(*bbolt.DB) error) error {
	draft := l.path + ".new"
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	db, err := bbolt.Open(draft, 0o600, &bbolt.Options{NoSync: true, NoGrowSync: true, NoStatistics: true})
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	defer db.Close()
	if err := db.Update(initialise); err != nil {
		return err
	}
	if err := fill(db); err != nil {
		return err
	}
	if err := errors.Join(db.Sync(), db.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, l.path); err != nil {
		return err
	}
	if err := privatefile.SyncDirectory(filepath.Dir(l.path)); err != nil {
		return err
	}
	return errors.Join(anchor.write(1), anchor.file.Sync())
}

// draftUpdate is Update on a database that is not yet in its place.
func (l *Log) draftUpdate(db *bbolt.DB, change func(*Tx) error) error {
	return db.Update(l.unguarded(func(t *Tx) error {
		if err := change(t); err != nil {
			return err
		}
		return t.save()
	}))
}

func (l *Log) write(db *bbolt.DB, records ...Record) error {
	return l.draftUpdate(db, func(t *Tx) error { return t.Append(records...) })
}

// keep gives the file at the log's path a second name, which it returns.
func (l *Log) keep(label string) (string, error) {
	for attempt, name := 2, l.path+"."+label; ; attempt++ {
		switch err := os.Link(l.path, name); {
		case errors.Is(err, fs.ErrNotExist):
			return "", nil
		case !errors.Is(err, fs.ErrExist):
			return name, err
		}
		name = fmt.Sprintf("%s.%s-%d", l.path, label, attempt)
	}
}
