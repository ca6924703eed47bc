package tool

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	// MaxMessage is the most bytes in one message on a stream.
	MaxMessage = 4 << 20
	// maxSkipped is how far the end of a longer line is looked for.
	maxSkipped = 16 * MaxMessage
)

// ErrEndlessLine ends a stream on which no next message can be found.
var ErrEndlessLine = fmt.Errorf("a line of input did not end within %d bytes", maxSkipped)

// ServeStdio serves one client until its input ends or ctx is cancelled. A message
// over MaxMessage is answered with an error and dropped.
func ServeStdio(ctx context.Context, mcpServer *server.MCPServer, in io.Reader, out io.Writer, options ...server.StdioOption) error {
	stdio := server.NewStdioServer(mcpServer)
	for _, option := range options {
		option(stdio)
	}
	stdio.SetErrorLogger(slog.NewLogLogger(slog.Default().Handler(), slog.LevelError))
	out = &lockedWriter{out: out}
	err := stdio.Listen(ctx, &boundedLines{in: bufio.NewReader(in), out: out}, out)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// boundedLines passes on whole lines only, since mcp-go would buffer any length.
type boundedLines struct {
	in   *bufio.Reader
	out  io.Writer
	line []byte
	err  error
}

func (b *boundedLines) Read(p []byte) (int, error) {
	for len(b.line) == 0 {
		if b.err != nil {
			return 0, b.err
		}
		b.line, b.err = b.next()
	}
	n := copy(p, b.line)
	b.line = b.line[n:]
	return n, nil
}

func (b *boundedLines) next() (line []byte, err error) {
	for length := 0; length <= maxSkipped; {
		part, err := b.in.ReadSlice('\n')
		fitted := length <= MaxMessage
		if length += len(part); length <= MaxMessage {
			line = append(line, part...)
		} else if fitted {
			line = nil
			fmt.Fprintf(b.out, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"The message is too large: the most is %d bytes."}}`+"\n",
				mcp.INVALID_REQUEST, MaxMessage)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
	return nil, ErrEndlessLine
}

type lockedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(p)
}
