package audit

import (
	"os"
	"slices"
	"time"

	"go.etcd.io/bbolt"
)

// migrateFrom1 brings a log of format 1 up to date, within the transaction that found it.
// Its records stay byte for byte, and so does its head.
func (t *Tx) migrateFrom1(bolt *bbolt.Tx) error {
	if slices.Contains([]*bbolt.Bucket{t.records, t.spending.Bucket, t.outcomes.Bucket, t.holds.Bucket}, nil) {
		return damage("a part of it is missing")
	}
	t.Version = formatVersion
	if err := t.createTables(bolt); err != nil {
		return err
	}
	holds, err := t.allHolds()
	for _, hold := range holds {
		if hold.Seconds = int64(time.Hour.Seconds()); err == nil {
			err = t.PutHold(hold)
		}
	}
	return err
}

// migrateUnsound turns the file with which format 1 stopped a damaged log into a pause.
func (l *Log) migrateUnsound() error {
	unsound := l.path + ".unsound"
	if _, err := os.Lstat(unsound); err != nil {
		return nil //nolint:nilerr // if the directory cannot be read, the first use says so
	}
	if err := l.Leave(Restriction{By: BySigner, Reason: "The log failed its last check."}); err != nil {
		return err
	}
	return os.Remove(unsound)
}
