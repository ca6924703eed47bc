package socket

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"sync/atomic"
	"syscall"
	"time"
)

// Failure is a way in which the bridge fails. Its value is the exit code.
type Failure int

// The failures of Bridge, which wraps them with the socket's path.
const (
	NotRunning Failure = 10 + iota
	Denied
	Busy
	NotASigner
	Lost
)

// ExitCode tells this failure from the others.
func (f Failure) ExitCode() int { return int(f) }

func (f Failure) Error() string {
	switch f {
	case NotRunning:
		return "no signer is listening there; check the path, or start it with `sudo systemctl start vector-signer`"
	case Denied:
		return "this user may not connect; name it in the signer's --allow-user, and let it enter the socket's directory"
	case Busy:
		return fmt.Sprintf("the signer already has %d connections; close a client and try again", MaxConnections)
	case NotASigner:
		return "what listens there did not greet as this version of vector-signer does; check the path and the versions"
	default:
		return "the signer closed the connection; see its log, then reconnect"
	}
}

// Bridge joins a client's stdio to the signer at path. It returns nil once the
// client has closed its input and has been sent every reply.
func Bridge(path string, in io.Reader, out io.Writer) error {
	if err := bridge(path, in, out); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Dial connects to path. Its errors are Failures.
func Dial(path string) (*net.UnixConn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path, Net: "unix"})
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, Denied
	case errors.Is(err, syscall.EAGAIN):
		return nil, Busy
	case err != nil:
		return nil, NotRunning
	}
	return conn, nil
}

func bridge(path string, in io.Reader, out io.Writer) error {
	conn, err := Dial(path)
	if err != nil {
		return err
	}
	defer conn.Close()
	replies := bufio.NewReader(conn)
	if err := AwaitGreeting(conn, replies); err != nil {
		return err
	}

	var clientDone atomic.Bool
	go func() {
		_, err := io.Copy(conn, in)
		clientDone.Store(err == nil)
		_ = conn.CloseWrite()
	}()
	if _, err := io.Copy(out, replies); err != nil || !clientDone.Load() {
		return Lost
	}
	return nil
}

// AwaitGreeting reads the server's first line from replies, which wraps conn.
func AwaitGreeting(conn net.Conn, replies *bufio.Reader) error {
	if err := conn.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	// A read that fails leaves a line that is no greeting.
	switch greeting, _ := replies.ReadSlice('\n'); string(greeting) {
	case greetingReady:
		return conn.SetReadDeadline(time.Time{})
	case greetingBusy:
		return Busy
	case greetingDenied:
		return Denied
	default:
		return NotASigner
	}
}
