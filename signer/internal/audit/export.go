package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// How much is read under the lock, and mapped, at a time. Signing goes on between
// batches, however slow the reader. Sealed entries are scattered over the file.
const (
	batchBytes = 2 << 20
	batchSeals = 2000
)

// Export writes the last records, or all of them if last is zero, as JSON lines.
func (l *Log) Export(out io.Writer, last uint64) error {
	_, err := l.scan(last, func(lines []byte) error {
		_, err := out.Write(lines)
		return err
	})
	return err
}

// scan gives take the lines up to the present head, which it returns, in batches.
func (l *Log) scan(last uint64, take func(lines []byte) error) (head Head, err error) {
	if err := l.inspect(func(t *Tx) error { head = t.Head; return nil }); err != nil {
		return head, err
	}
	next := uint64(1)
	if last > 0 && last < head.Seq {
		next = head.Seq - last + 1
	}
	var lines []byte
	for next <= head.Seq {
		lines = lines[:0]
		err := l.inspect(func(t *Tx) error {
			cursor := t.records.Cursor()
			for key, line := cursor.Seek(seqKey(next)); next <= head.Seq && len(lines) < batchBytes; key, line = cursor.Next() {
				if len(key) != 8 || binary.BigEndian.Uint64(key) != next || len(line) > batchBytes {
					return damage(fmt.Sprintf("record %d is missing", next))
				}
				lines = append(append(lines, line...), '\n')
				next++
			}
			return nil
		})
		if err != nil {
			return head, err
		}
		if err := take(lines); err != nil {
			return head, err
		}
	}
	return head, nil
}

// Verify checks every link of the chain and every other entry's checksum, and
// returns the head. It shows visit, if there is one, each head that the log has had.
// Signing reads only the end of the log, so damage that Verify finds pauses it.
func (l *Log) Verify(visit func(Head)) (Head, error) {
	head, err := l.verify(visit)
	if found, damaged := errors.AsType[damage](err); damaged {
		if failed := l.Leave(Restriction{By: BySigner, Reason: "The log failed its check: " + string(found) + "."}); failed != nil {
			err = errors.Join(err, fmt.Errorf("signing could not be paused: %w", failed))
		}
	}
	return head, err
}

func (l *Log) verify(visit func(Head)) (Head, error) {
	var at Head
	var link []byte
	head, err := l.scan(0, func(lines []byte) error {
		for line := range bytes.Lines(lines) {
			line = line[:len(line)-1]
			link = append(hex.AppendEncode(append(link[:0], `"prev":"`...), at.Hash[:]), `"}`...)
			if !bytes.HasSuffix(line, link) {
				return l.explain(damage(fmt.Sprintf("record %d does not follow from record %d", at.Seq+1, at.Seq)))
			}
			if at = (Head{at.Seq + 1, cardano.Hash32(sha256.Sum256(line))}); visit != nil {
				visit(at)
			}
		}
		return nil
	})
	if err != nil {
		return head, err
	}
	if at != head {
		return head, l.explain(damage("its chain does not end at its head"))
	}
	for name := range new(Tx).tables() {
		if err := l.verifySeals(name); err != nil {
			return head, err
		}
	}
	return head, l.inspect(func(t *Tx) error { _, err := t.total(coinSeries); return err })
}

func (l *Log) verifySeals(name string) (err error) {
	for next := []byte{}; next != nil && err == nil; {
		err = l.inspect(func(t *Tx) error {
			table := t.tables()[name]
			table.Get(stateKey) // as in ForEach
			cursor := table.Cursor()
			key, sealed := cursor.Seek(next)
			for n := 0; key != nil && n < batchSeals; n++ {
				if _, err := unseal(key, sealed); err != nil {
					return err
				}
				key, sealed = cursor.Next()
			}
			if key != nil && bytes.Compare(key, next) <= 0 {
				return damage("its entries are out of order")
			}
			next = bytes.Clone(key)
			return nil
		})
	}
	return err
}
