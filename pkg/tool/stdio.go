package tool

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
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
	// MaxTokens is the most JSON names, values and brackets in one. mcp-go builds a
	// tree of them all, at some forty times the size of their text.
	MaxTokens = 100_000
	// maxSkipped is how far the end of a longer line is looked for.
	maxSkipped = 16 * MaxMessage
)

// ErrEndlessLine ends a stream on which no next message can be found.
var ErrEndlessLine = fmt.Errorf("a line of input did not end within %d bytes", maxSkipped)

// ServeStdio serves one client until its input ends or ctx is cancelled. A message
// over MaxMessage or MaxTokens is answered with an error and dropped.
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
		if b.line, b.err = b.next(); HasTooManyTokens(b.line) {
			b.refuse(b.line, MaxTokens, "JSON tokens")
			b.line = nil
		}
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
			b.refuse(nil, MaxMessage, "bytes")
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
	return nil, ErrEndlessLine
}

// refuse answers to the message's id, if it has one.
func (b *boundedLines) refuse(message []byte, limit int, unit string) {
	var request struct {
		ID jsontext.Value `json:"id"`
	}
	if json.Unmarshal(message, &request) != nil || request.ID.Kind() != '"' && request.ID.Kind() != '0' {
		request.ID = jsontext.Value("null")
	}
	fmt.Fprintf(b.out, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":"The message is too large: the most is %d %s."}}`+"\n",
		request.ID, mcp.INVALID_REQUEST, limit, unit)
}

// HasTooManyTokens reports whether a message is over MaxTokens.
func HasTooManyTokens(message []byte) bool {
	if len(message) <= MaxTokens {
		return false
	}
	// It must read as far as mcp-go's decoder would.
	tokens := jsontext.NewDecoder(bytes.NewBuffer(message), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for range MaxTokens + 1 {
		if _, err := tokens.ReadToken(); err != nil {
			return false
		}
	}
	return true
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
