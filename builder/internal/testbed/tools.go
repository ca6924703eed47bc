package testbed

import (
	"encoding/json/v2"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// Args are a tool's arguments. They are loose so that a test can send wrong ones.
type Args map[string]any

// With gives a copy with more arguments.
func (a Args) With(more Args) Args {
	joined := maps.Clone(a)
	maps.Copy(joined, more)
	return joined
}

// Result is a tool's structured content and its text.
type Result struct {
	gjson.Result
	Text string
}

// At reads the structured content by a gjson path.
func (r Result) At(path string) string { return r.Get(path).String() }

// Caller calls tools as a client would, each by the end of its name.
type Caller struct {
	T     testing.TB
	Tools []tool.Tool
	// Payer, if set, pays for a build that names no changeAddress.
	Payer cardano.Address
}

// Try calls a tool, whether it succeeds or fails.
func (c Caller) Try(name string, args Args) (Result, error) {
	c.T.Helper()
	i := slices.IndexFunc(c.Tools, func(t tool.Tool) bool { return strings.HasSuffix(t.Name, "_"+name) })
	require.NotEqual(c.T, -1, i, name)
	if strings.HasPrefix(c.Tools[i].Name, "vector_build_") && !c.Payer.IsZero() {
		args = Args{"changeAddress": c.Payer}.With(args)
	}
	arguments, err := json.Marshal(args)
	require.NoError(c.T, err)
	out, err := c.Tools[i].Call(c.T.Context(), arguments)
	if err != nil {
		return Result{}, err
	}
	content, err := json.Marshal(out)
	require.NoError(c.T, err)
	text := out.Text()
	require.NotContains(c.T, text, "%!", "a format's verb does not fit its value")
	return Result{gjson.ParseBytes(content), text}, nil
}

// OK calls a tool that must succeed.
func (c Caller) OK(name string, args Args) Result {
	c.T.Helper()
	result, err := c.Try(name, args)
	require.NoError(c.T, err, name)
	return result
}

// Refuses asserts that a tool fails with a code, and says some words.
func (c Caller) Refuses(name string, args Args, code fault.Code, words string) {
	c.T.Helper()
	_, err := c.Try(name, args)
	assert.Equal(c.T, code, fault.CodeOf(err), "%v", err)
	assert.ErrorContains(c.T, err, words)
}
