package tool

import (
	"fmt"
	"time"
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

// Paginate cuts one page from rows, which must be in a stable order.
func Paginate[T any](rows []T, paging Paging) ([]T, Page) {
	start := min(paging.Offset, len(rows))
	end := min(start+min(paging.Limit, MaxLimit), len(rows))
	page := Page{Total: len(rows), Offset: paging.Offset}
	if end < len(rows) {
		page.NextOffset = end
	}
	return rows[start:end], page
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
