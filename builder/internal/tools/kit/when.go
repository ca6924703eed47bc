package kit

import (
	"time"

	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// When converts a datum's time for a result.
func When(t records.Timestamp) tool.Time { return tool.Time(time.UnixMilli(int64(t))) }
