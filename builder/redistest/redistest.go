// Package redistest runs a real redis-server for tests. It is not internal,
// because the end-to-end module uses it too.
package redistest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/skiptest"
)

// Server listens on a Unix socket, and keeps nothing across a restart.
type Server struct {
	// URL suits VECTOR_REDIS_URL.
	URL      string
	socket   string
	settings []string
	cmd      *exec.Cmd
}

// Start runs a server until the test ends. Without the program it skips the
// test, unless CI is set. The settings are more of redis-server's arguments.
func Start(t *testing.T, settings ...string) *Server {
	t.Helper()
	_, err := exec.LookPath("redis-server")
	skiptest.Unless(t, err == nil, "redis-server")
	// t.TempDir can be too long for a socket's path.
	dir, err := os.MkdirTemp("", "redis")
	require.NoError(t, err)
	socket := filepath.Join(dir, "socket")
	s := &Server{URL: "unix://" + socket, socket: socket, settings: settings}
	t.Cleanup(func() {
		s.Stop()
		_ = os.RemoveAll(dir)
	})
	s.Restart(t)
	return s
}

// Restart starts an empty server at the same URL.
func (s *Server) Restart(t *testing.T) {
	t.Helper()
	s.Stop()
	s.cmd = exec.Command("redis-server", "--port", "0", "--unixsocket", s.socket, "--save", "", "--dir", filepath.Dir(s.socket))
	s.cmd.Args = append(s.cmd.Args, s.settings...)
	require.NoError(t, s.cmd.Start())
	require.Eventually(t, func() bool {
		connection, err := net.Dial("unix", s.socket)
		return err == nil && connection.Close() == nil
	}, 30*time.Second, 5*time.Millisecond, "redis-server did not start")
}

// Stop kills the server.
func (s *Server) Stop() {
	if s.cmd != nil && s.cmd.Process != nil {
		_ = s.cmd.Process.Kill() // It may have ended already.
		_ = s.cmd.Wait()
	}
}
