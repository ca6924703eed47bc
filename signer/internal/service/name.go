package service

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/socket"
)

// A suspended service cannot notice that its socket has been moved. It would outlive a
// lock and, after the next unlock, have a budget of its own. So on Linux it also holds a
// name in the kernel's abstract namespace, which nothing but its end can take from it.

func kernelName(c config.Config) string {
	return "@vector-signer/" + cardano.Sum32([]byte(c.Dir)).String()
}

// becomeOnlyService ends any earlier service of the profile, and takes its name.
func becomeOnlyService(c config.Config) (release func(), err error) {
	if runtime.GOOS != "linux" {
		return func() {}, nil
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		name, err := net.Listen("unix", kernelName(c))
		if err == nil {
			return func() { name.Close() }, nil
		}
		if !errors.Is(err, syscall.EADDRINUSE) {
			return nil, err
		}
		if _, notEnded := endNamedService(c); time.Now().After(deadline) {
			return nil, cmp.Or(notEnded, errStillRunning(err))
		}
	}
}

// endNamedService kills the process of this user that holds the name, if there is one.
func endNamedService(c config.Config) (found bool, err error) {
	if runtime.GOOS != "linux" {
		return false, nil
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: kernelName(c), Net: "unix"})
	if errors.Is(err, syscall.ECONNREFUSED) {
		return false, nil
	} else if err != nil {
		return true, errStillRunning(err)
	}
	defer conn.Close()
	peer, err := socket.PeerOf(conn)
	if err != nil || peer.User != os.Geteuid() || peer.Process <= 0 {
		return false, err
	}
	if err := kill(peer.Process); err != nil {
		return true, errStillRunning(err)
	}
	return true, nil
}

func errStillRunning(cause error) error {
	return fmt.Errorf("an earlier service may still have this wallet's key, and cannot be ended (%w). Kill its `vector-signer %s` process, or restart the computer", cause, Command)
}
