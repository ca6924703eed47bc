package service

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/socket"
)

func TestASocketWithALongPathIsReachedFromAnyDirectory(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "Library", "Application Support", "vector-signer", "profiles", strings.Repeat("p", 32))
	require.NoError(t, os.MkdirAll(folder, 0o700))
	client := Client{config.Config{Socket: filepath.Join(folder, "service.sock")}}
	start := t.TempDir()
	t.Chdir(start)
	require.NoError(t, byShortName(client.Config.Socket, func(name string) error {
		listener, err := socket.Listen(name, nil)
		if err == nil {
			listener.KeepFile()
			go func() { _ = listener.Serve(t.Context(), nil) }()
		}
		return err
	}))
	now, err := os.Getwd()
	require.NoError(t, err)
	assert.Equal(t, start, now)

	require.NoError(t, os.Remove(start))
	process, err := client.Process()
	require.NoError(t, err)
	assert.Equal(t, os.Getpid(), process)
}
