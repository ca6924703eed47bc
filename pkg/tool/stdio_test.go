package tool_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestStdioAnswersAnOversizedMessageAndGoesOn(t *testing.T) {
	in := strings.Repeat("x", tool.MaxMessage) + "\n" + `{"jsonrpc":"2.0","id":7,"method":"ping"}`
	var out strings.Builder
	require.NoError(t, tool.ServeStdio(t.Context(), tool.NewServer("test", "", nil), strings.NewReader(in), &out))
	replies := strings.Split(strings.TrimSpace(out.String()), "\n")
	require.Len(t, replies, 2)
	assert.Contains(t, replies[0], "too large")
	assert.Contains(t, replies[1], `"id":7`)
}

func TestStdioEndsOnAnEndlessLine(t *testing.T) {
	var out strings.Builder
	require.ErrorIs(t, tool.ServeStdio(t.Context(), tool.NewServer("test", "", nil), endless{}, &out), tool.ErrEndlessLine)
	assert.Equal(t, 1, strings.Count(out.String(), "too large"))
}
