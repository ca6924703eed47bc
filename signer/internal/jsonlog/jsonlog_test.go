package jsonlog_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/jsonlog"
)

func FuzzRecords(f *testing.F) {
	f.Add(`[{"timestamp": "2026-01-01T00:00:00.000Z", "decision": "signed", "netOutflowLovelace": "5"}]`)
	f.Fuzz(func(t *testing.T, content string) {
		for record, err := range jsonlog.Records(strings.NewReader(content)) {
			assert.True(t, err != nil || record.Event == audit.Signed || record.Event == audit.Refused)
		}
	})
}
