// Package link connects to a signer as an ordinary MCP client: to a program that it
// starts, or to the socket of one that runs as another OS user.
package link

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/pkg/version"
)

// Unavailable is the code of a signer that cannot be reached.
const Unavailable fault.Code = "signer_unavailable"

const (
	greeting       = "vector-signer 1 ready\n"
	connectTimeout = 20 * time.Second
	maxLastWords   = 500
)

// keyVariables hold a key itself, and not the place of one.
var keyVariables = []string{"VECTOR_SIGNER_MNEMONIC", "VECTOR_SIGNER_PRIVATE_KEY"}

// Target says where a signer is. It has either Program or Socket.
type Target struct {
	Program, Socket string
	// Profile picks one of the Program's wallets.
	Profile string
}

// Beside finds the signer that was installed with this program, or else leaves it to PATH.
func Beside() string {
	const name = "vector-signer"
	self, _ := os.Executable() // without it, the path below is relative, and refused
	if found, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil && filepath.IsAbs(found) {
		return found
	}
	return name
}

// Command prepares the signer's program with some arguments, in this process's environment.
func (t Target) Command(args ...string) *exec.Cmd {
	if t.Profile != "" {
		args = append([]string{"--profile", t.Profile}, args...)
	}
	return exec.Command(t.Program, args...)
}

// Signer connects on first use, and again after a failure.
type Signer struct {
	Target
	mu   sync.Mutex
	open *connection
}

type connection struct {
	*client.Client
	// end closes it, and gives the program's last words.
	end func() string
}

// New does no I/O. It refuses if a key is in this process, which talks to the network.
func New(target Target) (*Signer, error) {
	for _, name := range keyVariables {
		if strings.TrimSpace(os.Getenv(name)) != "" {
			return nil, fmt.Errorf("%s is set, and a builder must never hold a key. Unset it, and store the key with `vector-signer init` or name a file in VECTOR_SIGNER_MNEMONIC_FILE", name)
		}
	}
	return &Signer{Target: target}, nil
}

// CallTool tries a second connection if an old one has broken, as it has once the signer
// was restarted. The signer's tools are safe to repeat.
func (s *Signer) CallTool(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	for {
		open, fresh, err := s.connection(ctx)
		if err != nil {
			return nil, err
		}
		result, err := open.CallTool(ctx, request)
		switch {
		case err == nil || ctx.Err() != nil:
			return result, err
		case errors.Is(err, mcp.ErrInvalidParams):
			return nil, fault.New(fault.NotFound, "the signer has no tool %s.", untrusted.Quote(request.Params.Name, 80))
		}
		if lastWords := s.drop(open); fresh {
			return nil, unavailable(lastWords, err)
		}
	}
}

// Close ends the connection, and with it a program that was started.
func (s *Signer) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open != nil {
		s.open.end()
		s.open = nil
	}
}

func (s *Signer) drop(broken *connection) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == broken {
		s.open = nil
	}
	return broken.end()
}

func (s *Signer) connection(ctx context.Context) (open *connection, fresh bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open != nil {
		return s.open, false, nil
	}
	if s.Socket != "" {
		open, err = s.dial()
	} else {
		open, err = s.start()
	}
	if err != nil {
		return nil, true, unavailable("", err)
	}
	ctx = context.WithoutCancel(ctx)
	if err = open.Start(ctx); err == nil {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		_, err = open.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "vector-builder", Version: version.Number}}})
	}
	if err != nil {
		return nil, true, unavailable(open.end(), err)
	}
	s.open = open
	return open, true, nil
}

func unavailable(lastWords string, cause error) error {
	if lastWords == "" {
		lastWords = cause.Error()
	}
	return fault.New(Unavailable, "the signer cannot be reached: %s", untrusted.Clean(lastWords, maxLastWords)).Because(cause)
}

func connect(replies io.Reader, requests io.WriteCloser, end func() string) *connection {
	return &connection{client.NewClient(transport.NewIO(replies, requests, nil)), sync.OnceValue(end)}
}

func (s *Signer) dial() (*connection, error) {
	socket, err := net.DialTimeout("unix", s.Socket, connectTimeout)
	if err != nil {
		return nil, err
	}
	replies := bufio.NewReader(socket)
	late := time.AfterFunc(connectTimeout, func() { socket.Close() })
	line, _ := replies.ReadSlice('\n') // a read that fails leaves a line that is no greeting
	if late.Stop(); string(line) != greeting {
		socket.Close()
		return nil, fmt.Errorf("%s did not admit this user; `vector-signer connect --socket %[1]s` says why", s.Socket)
	}
	return connect(replies, socket, func() string { socket.Close(); return "" }), nil
}

func (s *Signer) start() (*connection, error) {
	cmd, log := s.Command(), new(lastLine)
	cmd.Stderr, cmd.WaitDelay = log, time.Second
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	return connect(replies, requests, func() string {
		requests.Close() // The signer ends with its input.
		defer time.AfterFunc(2*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		if cmd.Wait() == nil {
			return ""
		}
		return string(log.text)
	}), nil
}

// lastLine keeps what a program last wrote, which on failure is its reason.
type lastLine struct{ text []byte }

func (l *lastLine) Write(written []byte) (int, error) {
	if text := bytes.TrimSpace(written); len(text) > 0 {
		l.text = bytes.Clone(text[bytes.LastIndex(text, []byte("\nvector-signer:"))+1:])
	}
	return len(written), nil
}
