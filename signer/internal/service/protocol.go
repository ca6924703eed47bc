package service

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// A connection carries one request. The service sends package socket's greeting and a
// hello, the client a request, and the service a reply: each but the first is a JSON value.

const (
	protocolVersion = 1
	// maxMessage has room for the largest policy file.
	maxMessage = 12 << 20
	// patience is how long a request may take to arrive, and a reply to be read.
	patience = 10 * time.Second
	// workTime is how long a reply may take. Checking a long log takes the longest.
	workTime = 45 * time.Second
)

var anyText = jsontext.AllowInvalidUTF8(true)

type hello struct {
	Version   int            `json:"version"`
	Challenge cardano.Hash32 `json:"challenge"`
}

// request has one of Tool, Sign, Restrict and Act.
type request struct {
	Tool      string             `json:"tool,omitempty"`
	Arguments []byte             `json:"arguments,omitzero"`
	Sign      *signing.Request   `json:"sign,omitzero"`
	Restrict  *audit.Restriction `json:"restrict,omitzero"`
	// Act is the JSON of a signing.Act, exactly as Proof covers it.
	Act   []byte `json:"act,omitzero"`
	Proof []byte `json:"proof,omitzero"`
}

type reply struct {
	Result   *toolResult       `json:"result,omitzero"`
	Decision *signing.Decision `json:"decision,omitzero"`
	Failure  *failure          `json:"failure,omitzero"`
}

type toolResult struct {
	Structured jsontext.Value `json:"structured"`
	Text       string         `json:"text"`
}

// forwarded is a toolResult as a tool gives it.
type forwarded struct{ result toolResult }

func (f forwarded) Text() string { return f.result.Text }

func (f forwarded) MarshalJSON() ([]byte, error) { return f.result.Structured, nil }

type failure struct {
	Code       fault.Code `json:"code"`
	Message    string     `json:"message"`
	Standalone bool       `json:"standalone,omitzero"`
}

func replyOf(answer reply, err error) reply {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return reply{Failure: &failure{known.Code, known.Message, known.Standalone}}
	} else if err != nil {
		return reply{Failure: &failure{Code: fault.Internal, Message: err.Error()}}
	}
	return answer
}

func (r reply) err() error {
	switch f := r.Failure; {
	case f == nil:
		return nil
	case f.Code == fault.Internal:
		return errors.New(f.Message)
	default:
		return &fault.Error{Code: f.Code, Message: f.Message, Standalone: f.Standalone}
	}
}

func send[T any](to io.Writer, message T) error {
	return json.MarshalEncode(jsontext.NewEncoder(to, anyText), message)
}

func receiver(from io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(io.LimitReader(from, maxMessage), anyText)
}

var workingDirectory sync.Mutex

// byShortName gives use a name for the socket that fits the 104 bytes that some systems allow.
func byShortName(path string, use func(name string) error) error {
	if len(path) < 104 {
		return use(path)
	}
	workingDirectory.Lock()
	defer workingDirectory.Unlock()
	// A working directory that was removed, or that macOS keeps from this program, is no
	// reason to take the wallet for locked.
	if back, err := os.Getwd(); err == nil {
		defer func() { _ = os.Chdir(back) }()
	}
	if err := os.Chdir(filepath.Dir(path)); err != nil {
		return err
	}
	return use(filepath.Base(path))
}
