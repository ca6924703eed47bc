package jobs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Program is a shell command that does a job: from standard input to standard output.
type Program struct {
	Command string
	// Raw gives it the payload as it arrived, without undoing the message that buyers wrap it in.
	Raw       bool
	MaxOutput int
	Stderr    io.Writer
}

// Run is a Work. The buyer's text reaches the command only on its standard input.
func (p Program) Run(ctx context.Context, escrow cardano.OutRef, payload string) (string, error) {
	if !p.Raw {
		payload = supplier.Unwrap(payload)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := &boundedBuffer{limit: p.MaxOutput, overflow: stop}
	cmd := shell(ctx, p.Command)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), isPrivate), "VECTOR_ESCROW_REF="+escrow.String())
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(payload), out, p.Stderr, 2*time.Second
	err := cmd.Run()
	if cmd.Process != nil {
		_ = cmd.Cancel() // ends whatever it left running, if anything
	}
	switch {
	case out.overflowed:
		return "", fault.New(CodeWorkFailed, "the result is over the limit of %d bytes.", p.MaxOutput)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", fault.New(CodeWorkFailed, "the supplier's program failed: %v.", err)
	case len(bytes.TrimSpace(out.content)) == 0:
		return "", fault.New(CodeWorkFailed, "the supplier's program gave no result.")
	case !utf8.Valid(out.content):
		return "", fault.New(CodeWorkFailed, "the supplier's program gave a result that is not UTF-8 text.")
	}
	return string(out.content), nil
}

// isPrivate reports whether a variable is among this program's settings that hold
// credentials, or the place of the wallet's key.
func isPrivate(variable string) bool {
	variable = strings.ToUpper(variable) // Windows ignores a name's case
	return strings.HasPrefix(variable, "VECTOR_") || strings.HasPrefix(variable, "MCP_AUTH_") || strings.HasPrefix(variable, "FILEBASE_")
}

type boundedBuffer struct {
	content    []byte
	limit      int
	overflow   func()
	overflowed bool
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if len(b.content)+len(data) > b.limit {
		b.overflowed = true
		b.overflow()
		return 0, io.ErrShortWrite
	}
	b.content = append(b.content, data...)
	return len(data), nil
}
