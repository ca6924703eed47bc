package server

import (
	"context"
	"io"
	"log/slog"
	"math/rand/v2"
	"regexp"
	"strconv"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// request is what is known of whoever asked.
type request struct {
	id string
	// caller's ID is what limits and pending transactions go by.
	caller tool.Caller
	// messageID is the JSON-RPC id, as written.
	messageID string
	// queryOnly marks a web page that the operator has not vouched for.
	queryOnly bool
}

type requestKey struct{}

func withRequest(ctx context.Context, r *request) context.Context {
	return context.WithValue(tool.WithCaller(ctx, r.caller), requestKey{}, r)
}

func requestOf(ctx context.Context) *request {
	r, _ := ctx.Value(requestKey{}).(*request)
	return r
}

func newRequestID() string { return strconv.FormatUint(rand.Uint64()|1<<63, 16) }

// A proxy's request id is kept if it is safe to put in a log and a tool result.
var plainID = regexp.MustCompile(`^[\w.=-]+$`)

func requestID(offered string) string {
	if len(offered) <= 64 && plainID.MatchString(offered) {
		return offered
	}
	return newRequestID()
}

// NewLogger returns a logger that adds the request id and the caller to every
// line logged with a call's context.
func NewLogger(out io.Writer, settings config.Log) *slog.Logger {
	options := &slog.HandlerOptions{Level: settings.Level}
	if settings.JSON {
		return slog.New(requestLog{slog.NewJSONHandler(out, options)})
	}
	return slog.New(requestLog{slog.NewTextHandler(out, options)})
}

type requestLog struct{ slog.Handler }

func (l requestLog) Handle(ctx context.Context, record slog.Record) error {
	if r := requestOf(ctx); r != nil {
		record.AddAttrs(slog.String("request_id", r.id), slog.String("caller", r.caller.ID))
	}
	return l.Handler.Handle(ctx, record)
}

func (l requestLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	return requestLog{l.Handler.WithAttrs(attrs)}
}
