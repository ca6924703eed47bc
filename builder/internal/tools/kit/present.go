package kit

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// Describe names a sum of values, as in `2.000000 AP3X and 4000 of token "gold" (asset1…)`.
func Describe(values ...cardano.Value) string {
	var sum cardano.Tally
	for _, value := range values {
		sum.Add(value)
	}
	if tokens := DescribeTokens(&sum); tokens != "" {
		return amount.FormatBig(&sum.Coin) + " and " + tokens
	}
	return amount.FormatBig(&sum.Coin)
}

// DescribeTokens names a sum's tokens, counting any past the first 20. It is "" if there are none.
func DescribeTokens(sum *cardano.Tally) string {
	const most = 20
	assets := sum.Assets()
	var parts []string
	for _, asset := range assets[:min(len(assets), most)] {
		parts = append(parts, fmt.Sprintf("%s of token %s (%s)", sum.Quantity(asset), asset.Label(), asset.Fingerprint()))
	}
	if len(assets) > most {
		parts = append(parts, fmt.Sprintf("%d more token(s)", len(assets)-most))
	}
	return strings.Join(parts, ", ")
}

// Quote takes a stranger's text that is already cleaned and bounded. It gives "" for
// none, which leaves a Row out.
func Quote(text string) string {
	if text == "" {
		return ""
	}
	return untrusted.Quote(text, len(text))
}

// TextPage gives up to size bytes from an offset, cut between characters, and the offset
// of the next page, which is 0 after the last.
func TextPage(text string, offset, size int) (page string, next int) {
	page = text[min(offset, len(text)):]
	if len(page) <= size {
		return page, 0
	}
	end := size
	for end > size-utf8.UTFMax && !utf8.RuneStart(page[end]) {
		end--
	}
	return page[:end], offset + end
}

// When converts a datum's time for a result. A datum can hold any number, and a year
// without four digits would fail the whole result in a client that parses it.
func When(t records.Timestamp) tool.Time {
	const endOf9999 = 253_402_300_799_999
	return tool.Time(time.UnixMilli(int64(min(max(t, 0), endOf9999))))
}
