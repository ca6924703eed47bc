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
	"github.com/vectormcp/vector-mcp/signer/internal/config"
)

// Prepare makes the log if there has never been one, or imports the reference's
// JSON log if the path holds that. Nothing else but Reset makes a log, so one that
// vanishes under a running signer stays missing.
func (l *Log) Prepare() error {
	l.unprepared = l.inDirectory(func(anchor *anchor) error {
		reached, err := anchor.read()
		if err != nil {
			return err
		}
		start, err := firstBytes(l.path)
		switch {
		case err != nil:
			return err
		case len(start) > 0 && bytes.Count(start, []byte{0}) == len(start): // bbolt starts with page number zero
			l.mark()
			return nil
		case reached > 0:
			return nil // its first use says what is wrong
		}
		switch path, marked := readMarker(l.config.AuditMarker); {
		case path != "" && path != l.config.AuditLog:
			return fault.New(Unavailable, "the audit log was last at %s, and there is none at %s. Move it here, set %s to it, or start a new log with `%s`.",
				path, l.path, config.EnvAuditLog, l.config.Command("log reset")).Because(fs.ErrNotExist)
		case marked && len(start) > 0:
			return damage("it was a database, and something else has taken its place, such as the JSON log from before its import")
		case marked:
			return fs.ErrNotExist
		case len(start) > 0:
			return l.create(anchor, l.takeOver)
		}
		return l.create(anchor, func(db *bbolt.DB) error { return l.write(db, Record{Event: Created, By: BySigner}) })
	})
	return l.unprepared
}

// Unused reports that there is no sign of a log at the path, now or before.
func (l *Log) Unused() bool {
	start, err := firstBytes(l.path)
	anchored, _ := firstBytes(l.path + ".lock")
	_, marked := readMarker(l.config.AuditMarker)
	return err == nil && len(start)+len(anchored) == 0 && !marked
}

// Reset sets aside a log that cannot be used and starts another, paused, since it
// knows nothing of past spending. It returns where the old file went, if there was one.
func (l *Log) Reset() (kept string, err error) {
	if err = l.Prepare(); err == nil {
		_, err = l.Verify(nil)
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
	}
	return kept, err
}

func (l *Log) inDirectory(run func(*anchor) error) error {
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		return l.explain(err)
	}
	// Two names for one database must meet at one lock.
	if resolved, err := filepath.EvalSymlinks(l.path); err == nil {
		l.path = resolved
	} else if _, err := os.Readlink(l.path); err == nil {
		return fault.New(Unavailable, "the audit log %s is a link to a file that does not exist. Put that file back, or remove the link.", l.path)
	}
	return l.locked(run)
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
	if err := syncDirectory(filepath.Dir(l.path)); err != nil {
		return err
	}
	if err := errors.Join(anchor.write(1), anchor.file.Sync(), l.acquit()); err != nil {
		return err
	}
	l.mark()
	return nil
}

// draftUpdate is Update on a database that is not yet in its place.
func (l *Log) draftUpdate(db *bbolt.DB, change func(*Tx) error) error {
	return db.Update(func(bolt *bbolt.Tx) error {
		t, err := begin(bolt, l.Now())
		if err != nil {
			return err
		}
		if err := change(t); err != nil {
			return err
		}
		return t.save()
	})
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
