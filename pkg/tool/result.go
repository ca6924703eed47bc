package tool

import (
	"encoding/json/v2"
	"fmt"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// Paging is embedded in the arguments of a tool that lists.
type Paging struct {
	Limit  int `json:"limit" default:"20" min:"1"`
	Offset int `json:"offset,omitzero" min:"0"`
}

// MaxLimit is the most rows on a page. A larger limit gives this many, with the
// offset of the next.
const MaxLimit = 200

// Page is embedded in a result that lists.
type Page struct {
	Total      int `json:"total"`
	Offset     int `json:"offset"`
	NextOffset int `json:"nextOffset,omitzero"`
}

// PageOf describes a page that shows some rows of a total.
func PageOf(total, offset, shown int) Page {
	page := Page{Total: total, Offset: offset}
	if shown > 0 && offset+shown < total {
		page.NextOffset = offset + shown
	}
	return page
}

// Paginate cuts one page from rows, which must be in a stable order.
func Paginate[T any](rows []T, paging Paging) ([]T, Page) {
	start := min(paging.Offset, len(rows))
	end := min(start+min(paging.Limit, MaxLimit), len(rows))
	return rows[start:end], PageOf(len(rows), paging.Offset, end-start)
}

// bytesPerRow keeps a default page of 20 rows under 10 kB.
const bytesPerRow = 400

// PaginateWithin is Paginate for rows whose size strangers choose. It presents each
// item, and ends the page early once the rows outgrow their share of bytes.
func PaginateWithin[T, Row any](items []T, paging Paging, present func(T) Row) ([]Row, Page) {
	page, _ := Paginate(items, paging)
	var rows []Row
	room := max(min(paging.Limit, MaxLimit), 20) * bytesPerRow
	for _, item := range page {
		row := present(item)
		encoded, _ := json.Marshal(row) // an error shows when the result is encoded
		if room -= len(encoded) + untrusted.Escapes(encoded); room < 0 && len(rows) > 0 {
			break
		}
		rows = append(rows, row)
	}
	return rows, PageOf(len(items), paging.Offset, len(rows))
}

// Footer is the closing line of a list's text, if there is more to say.
func (p Page) Footer() string {
	switch {
	case p.NextOffset > 0:
		return fmt.Sprintf("\nShowing %d to %d of %d. For more, pass offset %d.\n", p.Offset+1, p.NextOffset, p.Total, p.NextOffset)
	case p.Offset > 0 && p.Offset >= p.Total:
		return fmt.Sprintf("\nOffset %d is past the last of %d.\n", p.Offset, p.Total)
	default:
		return ""
	}
}

// Time is a moment in a result: ISO 8601, UTC, with milliseconds.
type Time time.Time

func (t Time) String() string { return time.Time(t).UTC().Format("2006-01-02T15:04:05.000Z") }

// MarshalText writes the same text as String.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// IsZero reports whether the time is absent.
func (t Time) IsZero() bool { return time.Time(t).IsZero() }
