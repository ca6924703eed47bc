// Package jsonlog reads the log that the signer of Apex-Fusion/mcp-server keeps: one JSON
// array of decisions.
package jsonlog

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/textfile"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
)

const maxNote = 500

// referenceEntry is one member of the array that Apex-Fusion/mcp-server's signer keeps.
type referenceEntry struct {
	Timestamp time.Time   `json:"timestamp"`
	TxHash    string      `json:"txHash"`
	Decision  audit.Event `json:"decision"`
	Outflow   string      `json:"netOutflowLovelace"`
	Reason    string      `json:"reason"`
}

// Records streams a log's decisions, and ends with an error at the first that cannot be read.
func Records(file io.Reader) iter.Seq2[audit.Record, error] {
	return func(yield func(audit.Record, error) bool) {
		decoder := jsontext.NewDecoder(textfile.Decode(file), jsontext.AllowInvalidUTF8(true))
		if token, err := decoder.ReadToken(); err != nil || token.Kind() != '[' {
			yield(audit.Record{}, errors.New("it is neither a database nor a JSON list of decisions"))
			return
		}
		for count := 1; decoder.PeekKind() != ']'; count++ {
			record, err := next(decoder)
			if err != nil {
				err = fmt.Errorf("entry %d of its JSON list %w", count, err)
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
		_, _ = decoder.ReadToken() // the bracket that ended the loop
		if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
			yield(audit.Record{}, errors.New("something follows its JSON list"))
		}
	}
}

func next(decoder *jsontext.Decoder) (audit.Record, error) {
	var entry referenceEntry
	if json.UnmarshalDecode(decoder, &entry) != nil {
		return audit.Record{}, errors.New("is cut short or is not a decision")
	}
	// A sum over 64 bits reads as the largest that fits.
	outflow, err := strconv.ParseUint(entry.Outflow, 10, 64)
	switch {
	case entry.Timestamp.IsZero():
		return audit.Record{}, errors.New("has no timestamp")
	case entry.Decision != audit.Signed && entry.Decision != audit.Refused:
		return audit.Record{}, errors.New("is neither signed nor refused")
	case entry.Decision == audit.Signed && errors.Is(err, strconv.ErrSyntax):
		return audit.Record{}, errors.New("has no whole number for netOutflowLovelace")
	}
	record := audit.Record{
		Time: entry.Timestamp, Event: entry.Decision, By: audit.ByReference,
		Outflow: amount.Lovelace(outflow), Note: untrusted.Clean(entry.Reason, maxNote),
	}
	if record.TxHash.UnmarshalText([]byte(entry.TxHash)) != nil {
		clear(record.TxHash[:]) // the budget does not depend on it
	}
	return record, nil
}
