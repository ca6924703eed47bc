package marketplace

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// maxText is the most characters shown of a datum's text, whose bounds are lower.
const maxText = 256

func clean(text string) string { return untrusted.Clean(text, maxText) }
func quote(text string) string { return untrusted.Quote(text, maxText) }

// show gives a value's text, or "" for the zero value, which leaves its row out.
func show[T interface {
	comparable
	fmt.Stringer
}](value T) string {
	if value == *new(T) {
		return ""
	}
	return value.String()
}

func row(label, value string) kit.Row { return kit.Row{Label: label, Value: value} }
