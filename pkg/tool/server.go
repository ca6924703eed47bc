package tool

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/version"
)

// Middleware wraps every call of a tool, for limits, logs and metrics.
type Middleware func(spec Spec, next Handler) Handler

// NewServer offers tools over MCP.
func NewServer(name, instructions string, tools []Tool) *server.MCPServer {
	mcpServer := server.NewMCPServer(name, version.Number,
		server.WithToolCapabilities(false), server.WithInstructions(instructions))
	mcpServer.AddTools(Define(tools)...)
	return mcpServer
}

// Define gives tools the definitions and handlers that an MCP server takes. The first
// middleware is the outermost. Deriving the schemas is a good part of a server's start, so
// it is done side by side.
func Define(tools []Tool, middleware ...Middleware) []server.ServerTool {
	var deriving sync.WaitGroup
	defined := make([]server.ServerTool, len(tools))
	for i, t := range tools {
		call := recovering(t.Call)
		for _, wrap := range slices.Backward(middleware) {
			call = wrap(t.Spec, call)
		}
		deriving.Go(func() { defined[i] = server.ServerTool{Tool: t.definition(), Handler: t.serve(call)} })
	}
	deriving.Wait()
	return defined
}

func recovering(call Handler) Handler {
	return func(ctx context.Context, arguments []byte) (result Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		return call(ctx, arguments)
	}
}

func (s Spec) serve(call Handler) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
			ctx = context.WithValue(ctx, progressKey{}, meta.ProgressToken)
		}
		result, err := call(ctx, request.Params.RawArguments)
		if err != nil {
			return s.failure(ctx, err), nil
		}
		structured, err := json.Marshal(result, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return s.failure(ctx, err), nil
		}
		reply := mcp.NewToolResultText(result.Text())
		reply.RawStructuredContent = structured
		return reply, nil
	}
}

// failure has no structured content: clients check any that is present against
// the output schema, even on an error.
func (s Spec) failure(ctx context.Context, err error) *mcp.CallToolResult {
	failure := Failure(ctx, err)
	text := failure.Message
	if !failure.Standalone {
		text = s.Failure + ": " + text
	}
	return mcp.NewToolResultError(text + "\n\nError code: " + string(failure.Code))
}

// Failure returns what a caller may be told of err. It logs an error that the
// caller may not see.
func Failure(ctx context.Context, err error) *fault.Error {
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return failure
	}
	if ctx.Err() != nil {
		return fault.New(fault.Cancelled, "the call was cancelled.")
	}
	slog.ErrorContext(ctx, "tool failed", "error", err)
	return fault.New(fault.Internal, "an internal error occurred; the server's log has the detail.")
}

type progressKey struct{}

// Progress tells a client that asked for it how far the call has come.
func Progress(ctx context.Context, done, total int, message string) {
	token, mcpServer := ctx.Value(progressKey{}), server.ServerFromContext(ctx)
	if token == nil || mcpServer == nil {
		return
	}
	// Progress is a courtesy: a client that misses it still gets the result.
	_ = mcpServer.SendNotificationToClient(ctx, string(mcp.MethodNotificationProgress),
		map[string]any{"progressToken": token, "progress": done, "total": total, "message": message})
}
