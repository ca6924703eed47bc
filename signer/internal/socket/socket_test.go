//go:build linux || darwin

package socket

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type echo struct {
	Word string `json:"word"`
}

func (e echo) Text() string { return e.Word }

func call(word string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"word":"` + word + `"}}}` + "\n"
}

// socketPath is shorter than t.TempDir, since a socket's path is limited.
func socketPath(t *testing.T) string {
	dir, err := os.MkdirTemp("", "socket")
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return filepath.Join(dir, "s")
}

func listen(t *testing.T, path string) *Listener {
	listener, err := Listen(path, nil)
	require.NoError(t, err)
	return listener
}

func serve(t *testing.T, listener *Listener) (stop func()) {
	tools := tool.NewServer("test", "", []tool.Tool{
		tool.New(tool.Spec{Name: "echo"}, func(_ context.Context, in echo) (echo, error) { return in, nil }),
	})
	ctx, stop := context.WithCancel(t.Context())
	var served sync.WaitGroup
	served.Go(func() { assert.NoError(t, listener.Serve(ctx, tools)) })
	t.Cleanup(served.Wait)
	return stop
}

func exchange(path, input string) (string, error) {
	var output strings.Builder
	err := Bridge(path, strings.NewReader(input), &output)
	return output.String(), err
}

func TestClientsThatShareRequestIDsGetTheirOwnReplies(t *testing.T) {
	path := socketPath(t)
	serve(t, listen(t, path))
	var clients sync.WaitGroup
	for _, word := range []string{"alpha", "beta", "gamma", "delta"} {
		clients.Go(func() {
			output, err := exchange(path, strings.Repeat(call(word), 50))
			assert.NoError(t, err)
			assert.Equal(t, 50, strings.Count(output, `{"word":"`+word+`"}`), output)
		})
	}
	clients.Wait()
}

func TestOnlyMCPIsCarried(t *testing.T) {
	path := socketPath(t)
	serve(t, listen(t, path))
	output, err := exchange(path, "approve\r\n\r\n"+`{"jsonrpc":"2.0","id":2,"method":"resume"}`+"\n"+call("still"))
	require.NoError(t, err)
	assert.Regexp(t, `^.*-32700.*\n.*-32601.*\n.*still.*\n$`, output)
}

func TestAnEndlessLineEndsOnlyItsConnection(t *testing.T) {
	path := socketPath(t)
	serve(t, listen(t, path))
	_, err := exchange(path, strings.Repeat("a", 4*maxMessage))
	require.ErrorIs(t, err, Lost)
	_, err = exchange(path, call("next"))
	assert.NoError(t, err)
}

func TestConnectionsAreBounded(t *testing.T) {
	path := socketPath(t)
	serve(t, listen(t, path))
	var last *net.UnixConn
	for range MaxConnections {
		conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
		require.NoError(t, err)
		defer conn.Close()
		require.NoError(t, AwaitGreeting(conn, bufio.NewReader(conn)))
		last = conn
	}
	_, err := exchange(path, "")
	require.ErrorIs(t, err, Busy)

	require.NoError(t, last.CloseWrite())
	_, err = io.ReadAll(last)
	require.NoError(t, err)
	_, err = exchange(path, "")
	assert.NoError(t, err)
}

func TestAUserWhoIsNotListedIsDenied(t *testing.T) {
	path := socketPath(t)
	listener := listen(t, path)
	listener.users = []int{os.Geteuid() + 1}
	serve(t, listener)
	output, err := exchange(path, call("word"))
	assert.ErrorIs(t, err, Denied)
	assert.Empty(t, output)
}

func TestAStoppedSignerIsLost(t *testing.T) {
	path := socketPath(t)
	stop := serve(t, listen(t, path))
	in, client := io.Pipe()
	defer client.Close()
	go func() {
		_, _ = io.WriteString(client, "\n") // returns once the bridge has been greeted
		stop()
	}()
	assert.ErrorIs(t, Bridge(path, in, io.Discard), Lost)
}

func TestAnotherServerIsNotASigner(t *testing.T) {
	path := socketPath(t)
	other, err := net.Listen("unix", path)
	require.NoError(t, err)
	defer other.Close()
	go func() {
		if conn, err := other.Accept(); err == nil {
			turnAway(conn, "220 hello\n")
		}
	}()
	_, err = exchange(path, "")
	assert.ErrorIs(t, err, NotASigner)
}

func TestOnlyAnAbandonedSocketIsReplaced(t *testing.T) {
	path := socketPath(t)
	_, err := exchange(path, "")
	require.ErrorIs(t, err, NotRunning)

	crashed := listen(t, path).socket
	crashed.SetUnlinkOnClose(false)
	require.NoError(t, crashed.Close())
	_, err = exchange(path, "")
	require.ErrorIs(t, err, NotRunning)

	serve(t, listen(t, path))
	_, err = Listen(path, nil)
	assert.ErrorContains(t, err, "is taken")

	require.NoError(t, os.WriteFile(path+"file", nil, 0o600))
	_, err = Listen(path+"file", nil)
	assert.ErrorContains(t, err, "is taken")
}
