package audit

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"strconv"
	"time"

	"go.etcd.io/bbolt"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/textfile"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const (
	importBatch = 5000
	maxNote     = 500
)

// referenceEntry is one member of the array that Apex-Fusion/mcp-server's signer keeps.
type referenceEntry struct {
	Timestamp time.Time `json:"timestamp"`
	TxHash    string    `json:"txHash"`
	Decision  Event     `json:"decision"`
	Outflow   string    `json:"netOutflowLovelace"`
	Reason    string    `json:"reason"`
}

// importReference streams the JSON log at the path into db, and keeps the original.
// Its hashes are not taken as signed: it judged less of a transaction than we do.
func (l *Log) importReference(db *bbolt.DB) error {
	file, err := os.Open(l.path)
	if err != nil {
		return err
	}
	defer file.Close()
	in := importer{decoder: jsontext.NewDecoder(textfile.Decode(file), jsontext.AllowInvalidUTF8(true))}
	if token, err := in.decoder.ReadToken(); err != nil || token.Kind() != '[' {
		return damage("it is neither a database nor a JSON list of decisions")
	}
	for in.more() {
		if err := l.draftUpdate(db, in.batch); err != nil {
			return err
		}
	}
	_, _ = in.decoder.ReadToken() // the bracket that more saw
	if _, err := in.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return damage("something follows its JSON list")
	}
	kept, err := l.keep("imported")
	if err != nil {
		return err
	}
	note := fmt.Sprintf("%d decisions were imported. The original is %s.", in.count, kept)
	return l.write(db, Record{Event: Imported, By: BySigner, Note: untrusted.Clean(note, maxNote)})
}

type importer struct {
	decoder *jsontext.Decoder
	count   int
	total   big.Int
	charged time.Time
}

func (in *importer) more() bool { return in.decoder.PeekKind() != ']' }

func (in *importer) batch(t *Tx) error {
	for n := 0; n < importBatch && in.more(); n++ {
		in.count++
		record, err := in.next()
		if err != nil {
			return damage(fmt.Sprintf("entry %d of its JSON list %v", in.count, err))
		}
		if err := t.Append(record); err != nil {
			return err
		}
		if record.Event != Signed || t.Now.Sub(record.Time) > Window {
			continue
		}
		// Totals must be filed in order of time, and not after the log's clock.
		if record.Time.After(t.Clock) {
			in.charged = t.Clock
		} else if record.Time.After(in.charged) {
			in.charged = record.Time
		}
		in.total.Add(&in.total, new(big.Int).SetUint64(uint64(record.Outflow)))
		if err := t.putTotal(coinSeries, in.charged, &in.total); err != nil {
			return err
		}
	}
	return nil
}

func (in *importer) next() (Record, error) {
	var entry referenceEntry
	if json.UnmarshalDecode(in.decoder, &entry) != nil {
		return Record{}, errors.New("is cut short or is not a decision")
	}
	// A sum over 64 bits reads as the largest that fits.
	outflow, err := strconv.ParseUint(entry.Outflow, 10, 64)
	switch {
	case entry.Timestamp.IsZero():
		return Record{}, errors.New("has no timestamp")
	case entry.Decision != Signed && entry.Decision != Refused:
		return Record{}, errors.New("is neither signed nor refused")
	case entry.Decision == Signed && errors.Is(err, strconv.ErrSyntax):
		return Record{}, errors.New("has no whole number for netOutflowLovelace")
	}
	record := Record{
		Time: entry.Timestamp, Event: entry.Decision, By: ByReference,
		Outflow: amount.Lovelace(outflow), Note: untrusted.Clean(entry.Reason, maxNote),
	}
	if record.TxHash.UnmarshalText([]byte(entry.TxHash)) != nil {
		clear(record.TxHash[:]) // the budget does not depend on it
	}
	return record, nil
}
