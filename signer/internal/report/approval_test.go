package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

func FuzzMemoIn(f *testing.F) {
	for _, seed := range []string{"a1 1902a2 a1 636d7367 81 6472656e74", "d90103 a1 00 a1 1902a2 a1 636d7367 81 6472656e74"} {
		lines, only := memoIn(cardano.Must[cardano.Hex](seed))
		require.True(f, only)
		require.Equal(f, []string{"rent"}, lines)
		f.Add([]byte(cardano.Must[cardano.Hex](seed)))
	}
	f.Fuzz(func(t *testing.T, auxData []byte) {
		if lines, only := memoIn(auxData); only {
			assert.LessOrEqual(t, len(strings.Join(lines, "")), len(auxData))
		}
	})
}
