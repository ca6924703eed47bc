package kit

import (
	"time"

	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// When converts a datum's time for a result. A datum can hold any number, and a year
// without four digits would fail the whole result in a client that parses it.
func When(t records.Timestamp) tool.Time {
	const endOf9999 = 253_402_300_799_999
	return tool.Time(time.UnixMilli(int64(min(max(t, 0), endOf9999))))
}
