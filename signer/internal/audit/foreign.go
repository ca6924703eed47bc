package audit

import (
	"fmt"
	"io"
	"iter"
	"math/big"
	"os"
	"strings"
	"time"

	"go.etcd.io/bbolt"
)

// ForeignReader gives the records of another program's log, which is found at the log's path.
type ForeignReader func(io.Reader) iter.Seq2[Record, error]

const foreignBatch = 5000

// takeOver fills db from the other program's log, and keeps the original. Its hashes are
// not taken as signed: that program judged less of a transaction than this one does.
func (l *Log) takeOver(db *bbolt.DB) error {
	file, err := os.Open(l.path)
	if err != nil {
		return err
	}
	defer file.Close()
	var past foreignSpending
	var batch []Record
	count := 0
	flush := func() error {
		defer func() { batch = batch[:0] }()
		return l.draftUpdate(db, func(t *Tx) error { return past.add(t, batch) })
	}
	for record, err := range l.foreign(file) {
		if err != nil {
			return damage(err.Error())
		}
		if batch, count = append(batch, record), count+1; len(batch) == foreignBatch {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if err := flush(); err != nil || db == l.unmade {
		return err
	}
	kept, err := l.keep("imported")
	if err != nil {
		return err
	}
	return l.write(db, Record{Event: Imported, By: BySigner, Note: strings.ToValidUTF8(fmt.Sprintf("%d decisions were imported. The original is %s.", count, kept), "?")})
}

type foreignSpending struct {
	total   big.Int
	charged time.Time
}

func (s *foreignSpending) add(t *Tx, records []Record) error {
	for _, record := range records {
		if record.Event != Signed || t.Now.Sub(record.Time) > LongWindow {
			continue
		}
		// Totals must be filed in order of time, and not after the log's clock.
		if record.Time.After(t.Clock) {
			s.charged = t.Clock
		} else if record.Time.After(s.charged) {
			s.charged = record.Time
		}
		s.total.Add(&s.total, new(big.Int).SetUint64(uint64(record.Outflow)))
		if err := t.putTotal(coinSeries, s.charged, &s.total); err != nil {
			return err
		}
	}
	return t.Append(records...)
}
