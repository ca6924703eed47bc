package socket

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/mark3labs/mcp-go/server"
)

// Listener admits the users that it was told to.
type Listener struct {
	socket *net.UnixListener
	users  []int
}

// Listen opens path for this process's user and the given user ids. It replaces
// a socket that a stopped signer left behind, and nothing else.
func Listen(path string, users []int) (*Listener, error) {
	if runtime.GOOS == "windows" && len(users) > 0 {
		return nil, errors.New("this system cannot tell which user connects to a socket")
	}
	if abandoned(path) {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is taken by a running server or another file; stop that server or choose another path", path)
	} else if err != nil {
		return nil, err
	}
	// The kernel's word on who is calling decides, rather than the file's mode:
	// a shared group would need a fresh login, and may hold other users.
	if err := os.Chmod(path, 0o666); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return &Listener{socket: socket, users: append([]int{os.Geteuid()}, users...)}, nil
}

func abandoned(path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSocket == 0 {
		return false
	}
	conn, err := net.Dial("unix", path)
	if err == nil {
		conn.Close()
	}
	return errors.Is(err, errRefused)
}

// KeepFile leaves the socket's file when the listener closes, since by then it may be another's.
func (l *Listener) KeepFile() { l.socket.SetUnlinkOnClose(false) }

// Serve answers MCP clients until ctx ends, and lets calls in flight finish.
func (l *Listener) Serve(ctx context.Context, tools *server.MCPServer) error {
	return l.Accept(ctx, func(ctx context.Context, conn *net.UnixConn) error { return converse(ctx, conn, tools) })
}

// Accept greets each client that it admits and hands it to serve, until ctx ends.
func (l *Listener) Accept(ctx context.Context, serve func(context.Context, *net.UnixConn) error) error {
	var clients sync.WaitGroup
	defer clients.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(ctx, func() { l.socket.Close() })

	slots := make(chan struct{}, MaxConnections)
	for {
		conn, err := l.socket.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		if !l.admits(conn) {
			turnAway(conn, greetingDenied)
			continue
		}
		select {
		case slots <- struct{}{}:
			clients.Go(func() {
				defer conn.Close()
				defer func() { <-slots }()
				_, err := io.WriteString(conn, greetingReady)
				if err == nil {
					err = serve(ctx, conn)
				}
				if err != nil {
					slog.Warn("connection dropped", "error", err)
				}
			})
		default:
			turnAway(conn, greetingBusy)
		}
	}
}

func (l *Listener) admits(conn *net.UnixConn) bool {
	peer, err := PeerOf(conn)
	return err == nil && slices.Contains(l.users, peer.User)
}

// Peer is the other end of a connection, as the kernel names it.
type Peer struct{ User, Process int }

// PeerOf asks the kernel.
func PeerOf(conn *net.UnixConn) (peer Peer, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return peer, err
	}
	failed := raw.Control(func(fd uintptr) { peer, err = peerOf(fd) })
	return peer, errors.Join(failed, err)
}

// turnAway cannot block: a greeting fits the empty buffer of a new connection.
func turnAway(conn net.Conn, greeting string) {
	_, _ = io.WriteString(conn, greeting)
	conn.Close()
}

// converse answers one client's messages in order.
func converse(ctx context.Context, conn *net.UnixConn, tools *server.MCPServer) error {
	defer context.AfterFunc(ctx, func() { _ = conn.CloseRead() })()
	// mcp-go's messages are made for the first version of encoding/json.
	replies := json.NewEncoder(conn)
	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, maxMessage)
	for ctx.Err() == nil && lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		reply := tools.HandleMessage(context.WithoutCancel(ctx), lines.Bytes())
		if reply == nil {
			continue
		}
		if err := errors.Join(conn.SetWriteDeadline(time.Now().Add(patience)), replies.Encode(reply)); err != nil {
			return err
		}
	}
	return lines.Err()
}
