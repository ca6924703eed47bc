package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// The codes of the server's own refusals.
const (
	RateLimited     fault.Code = "rate_limited"
	TooManyCalls    fault.Code = "too_many_calls"
	Busy            fault.Code = "server_busy"
	ShuttingDown    fault.Code = "shutting_down"
	Unauthorized    fault.Code = "unauthorized"
	ForbiddenOrigin fault.Code = "forbidden_origin"
	ForbiddenHost   fault.Code = "forbidden_host"
	BadRequest      fault.Code = "bad_request"
	TimedOut        fault.Code = "timed_out"
)

const (
	maxLoggedReason = 300
	// callTimeout bounds a tool that meets several slow upstreams, one after another.
	callTimeout = 18 * time.Second
)

// observe logs and measures each call, and ties a failure to its line in the log.
func (s *Server) observe(spec tool.Spec, next tool.Handler) tool.Handler {
	// The metrics count successes; only those that change something earn a line.
	successLevel := slog.LevelDebug
	if spec.Effect&tool.Writes != 0 {
		successLevel = slog.LevelInfo
	}
	return func(ctx context.Context, arguments []byte) (tool.Result, error) {
		if requestOf(ctx) == nil {
			ctx = withRequest(ctx, &request{id: newRequestID(), caller: tool.ProcessOwner()})
		}
		start := time.Now()
		result, err := next(ctx, arguments)
		took := time.Since(start)
		if err == nil {
			s.config.Metrics.observeCall(spec.Name, "", took)
			slog.LogAttrs(ctx, successLevel, "call", slog.String("tool", spec.Name), slog.Duration("took", took))
			return result, nil
		}
		failure := *tool.Failure(ctx, err)
		s.config.Metrics.observeCall(spec.Name, failure.Code, took)
		logFailure(ctx, spec, &failure, took)
		failure.Message += "\n\nRequest ID: " + requestOf(ctx).id
		return nil, &failure
	}
}

func logFailure(ctx context.Context, spec tool.Spec, failure *fault.Error, took time.Duration) {
	level := slog.LevelInfo
	attrs := []slog.Attr{
		slog.String("tool", spec.Name), slog.String("code", string(failure.Code)), slog.Duration("took", took),
		slog.String("reason", untrusted.Clean(failure.Message, maxLoggedReason)),
	}
	if failure.Cause != nil && failure.Code != fault.Cancelled {
		level, attrs = slog.LevelWarn, append(attrs, slog.String("cause", failure.Cause.Error()))
	}
	if failure.Code == RateLimited || failure.Code == TooManyCalls || failure.Code == Busy {
		level = slog.LevelDebug // A flood must not fill the disk.
	}
	slog.LogAttrs(ctx, level, "call failed", attrs...)
}

// admit runs a call only within its caller's rights and limits.
func (s *Server) admit(spec tool.Spec, next tool.Handler) tool.Handler {
	places, query := s.calls, isQuery(spec)
	if spec.Waits {
		places, next = s.awaits, s.interruptible(next)
	} else {
		next = bounded(next)
	}
	return func(ctx context.Context, arguments []byte) (tool.Result, error) {
		r := requestOf(ctx)
		if r.queryOnly && !query {
			return nil, fault.New(ForbiddenOrigin, "a page of another site may only query this builder. "+
				"Its operator can list the site in VECTOR_ALLOWED_ORIGINS.")
		}
		if refusal := places.enter(r.caller.ID); refusal != nil {
			return nil, refusal
		}
		defer places.leave(r.caller.ID)
		if s.config.Limiter != nil {
			if wait := s.config.Limiter.Take(ctx, r.caller.ID); wait > 0 {
				refusal := fault.New(RateLimited, "Rate limit exceeded. Retry after %dms.", (wait + time.Millisecond - 1).Milliseconds())
				refusal.Standalone = true
				return nil, refusal
			}
		}
		return next(ctx, arguments)
	}
}

// bounded gives a call its deadline.
func bounded(next tool.Handler) tool.Handler {
	return func(ctx context.Context, arguments []byte) (tool.Result, error) {
		if requestOf(ctx).caller.OwnProcess {
			// mcp-go cancels at the end of input, which would leave a piped request unanswered.
			ctx = context.WithoutCancel(ctx)
		}
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		result, err := next(ctx, arguments)
		if _, explained := errors.AsType[*fault.Error](err); !explained && errors.Is(err, context.DeadlineExceeded) {
			err = fault.New(TimedOut, "it did not finish within %s. Try again shortly.", callTimeout).Because(err)
		}
		return result, err
	}
}

// interruptible ends a wait that its client cancels, or that could outlast the
// drain. Other calls are short, and a submission is better finished than cut off.
func (s *Server) interruptible(next tool.Handler) tool.Handler {
	shuttingDown := fault.New(ShuttingDown, "the builder is shutting down, which does not affect the transaction. "+
		"Await the same txHash again, and do not rebuild it.")
	return func(ctx context.Context, arguments []byte) (tool.Result, error) {
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(s.draining, func() { cancel(shuttingDown) })()
		r := requestOf(ctx)
		defer s.running.add(callKey{r.caller.ID, r.messageID}, func() { cancel(nil) })()
		result, err := next(ctx, arguments)
		switch {
		case err == nil:
			return result, nil
		case errors.Is(context.Cause(ctx), shuttingDown):
			return nil, shuttingDown
		default:
			return nil, tool.Failure(ctx, err)
		}
	}
}

func outcome(code fault.Code) string { return cmp.Or(string(code), "ok") }
