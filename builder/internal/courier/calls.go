package courier

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// The codes of a call that gave no usable answer.
const (
	CodeBadAnswer fault.Code = "bad_answer"
	CodeTimedOut  fault.Code = "timed_out"
)

// callTimeout outlasts a builder's own limit on one call.
const callTimeout = 25 * time.Second

// Tools are a server's tools, as a client calls them.
type Tools interface {
	// Call gives the structured content, or a *fault.Error with the tool's code.
	Call(ctx context.Context, name string, arguments []byte) (jsontext.Value, error)
}

// Local calls tools within this process, as its owner.
type Local []tool.Tool

// Call implements Tools.
func (l Local) Call(ctx context.Context, name string, arguments []byte) (jsontext.Value, error) {
	i := slices.IndexFunc(l, func(t tool.Tool) bool { return t.Name == name })
	if i < 0 {
		return nil, fault.New(fault.NotFound, "there is no tool %s.", name)
	}
	result, err := l[i].Call(tool.WithCaller(tool.WithoutProgress(ctx), tool.ProcessOwner()), arguments)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result, jsontext.AllowInvalidUTF8(true))
}

// MCP calls the tools of another process.
type MCP func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error)

// Reply gives a call's whole result, which may be a failure.
func (m MCP) Reply(ctx context.Context, name string, arguments []byte) (*mcp.CallToolResult, error) {
	return m(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: jsontext.Value(arguments), RawArguments: arguments}})
}

// Call implements Tools.
func (m MCP) Call(ctx context.Context, name string, arguments []byte) (jsontext.Value, error) {
	reply, err := m.Reply(ctx, name, arguments)
	switch {
	case err != nil:
		return nil, err
	case reply.IsError:
		return nil, FailureOf(reply)
	}
	return reply.RawStructuredContent, nil
}

// TextOf gives a result's text, without the control characters by which a hosted builder
// could steer a terminal.
func TextOf(reply *mcp.CallToolResult) string {
	var lines []string
	for _, content := range reply.Content {
		for line := range strings.Lines(mcp.GetTextFromContent(content)) {
			lines = append(lines, untrusted.Clean(strings.TrimSuffix(line, "\n"), len(line)))
		}
	}
	return strings.Join(lines, "\n")
}

// FailureOf reads the message and the code of a tool's failure.
func FailureOf(reply *mcp.CallToolResult) *fault.Error {
	message, code, found := strings.CutLast(TextOf(reply), "\n\nError code: ")
	if !found {
		code = string(CodeBadAnswer)
	}
	return &fault.Error{Code: fault.Code(code), Message: message, Standalone: true}
}

// Ask calls a tool, and reads those fields of its result that Out has.
func Ask[Out, In any](ctx context.Context, tools Tools, name string, arguments In) (Out, error) {
	return askWithin[Out](ctx, callTimeout, tools, name, arguments)
}

func askWithin[Out, In any](ctx context.Context, limit time.Duration, tools Tools, name string, arguments In) (out Out, err error) {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return out, err
	}
	callCtx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	result, err := tools.Call(callCtx, name, encoded)
	if _, explained := errors.AsType[*fault.Error](err); err != nil && !explained && errors.Is(callCtx.Err(), context.DeadlineExceeded) {
		return out, fault.New(CodeTimedOut, "%s did not answer in time.", name).Because(err)
	} else if err != nil {
		return out, err
	}
	return readAnswer[Out](name, result)
}

// AskPatiently is Ask for a query that is part of a long job. It rides out a rate limit
// or a short outage.
func AskPatiently[Out, In any](ctx context.Context, tools Tools, name string, arguments In) (Out, error) {
	for pause := firstPause; ; pause *= 2 {
		out, err := Ask[Out](ctx, tools, name, arguments)
		longest := 2 * longestPause
		if fault.CodeOf(err) == "rate_limited" {
			longest = time.Minute // the limit's own period
		}
		if !slices.Contains(passing, fault.CodeOf(err)) || pause > longest || !sleep(ctx, pause) {
			return out, err
		}
	}
}

func readAnswer[Out any](name string, result jsontext.Value) (out Out, err error) {
	if err := json.Unmarshal(result, &out); err != nil {
		return out, fault.New(CodeBadAnswer, "the answer of %s is not what this version expects.", name).Because(err)
	}
	return out, nil
}

// object is a JSON object whose members are passed on as they were written, so that
// no number is rounded.
type object map[string]jsontext.Value

func (o object) set(name, text string) {
	o[name], _ = jsontext.AppendQuote(nil, text) // invalid UTF-8 is replaced
}

// lacks takes null and "" for absent, as tools do.
func (o object) lacks(name string) bool {
	return slices.Contains([]string{"", "null", `""`}, string(o[name]))
}

func (o object) encoded() jsontext.Value {
	encoded, _ := json.Marshal(o, json.Deterministic(true)) // the members were read as JSON
	return encoded
}
