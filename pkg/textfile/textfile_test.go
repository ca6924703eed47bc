package textfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/textfile"
)

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for _, saved := range []string{"é=1", "\ufeffé=1", "\xff\xfe\xe9\x00=\x001\x00", "\xfe\xff\x00\xe9\x00=\x001"} {
		require.NoError(t, os.WriteFile(path, []byte(saved), 0o600))
		text, err := textfile.Read(path, 4)
		require.NoError(t, err)
		require.Equal(t, "é=1", text)
		_, err = textfile.Read(path, 3)
		require.ErrorContains(t, err, "the most is 3 bytes")
	}
}

func TestEveryLineEndEndsAComment(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte("# note\rA=1\r\nB=2\r#\u0085C=3\u2028D=4\u2029"), 0o600))
	text, err := textfile.Read(path, 100)
	require.NoError(t, err)
	require.Equal(t, "# note\nA=1\r\nB=2\n#\nC=3\nD=4\n", text)
}
