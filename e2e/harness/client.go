package harness

import (
	"encoding/json"
	"io"
	"os/exec"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"
)

// Args are a tool's arguments. They are loose so that a test can send wrong ones.
type Args map[string]any

// Result is a tool's answer.
type Result struct {
	Text       string
	IsError    bool
	Structured []byte
}

// Get reads the structured content by a gjson path, such as "utxos.0.lovelace".
func (r Result) Get(path string) gjson.Result { return gjson.GetBytes(r.Structured, path) }

// Code is a failure's stable code.
func (r Result) Code() string {
	_, code, _ := strings.CutLast(r.Text, "Error code: ")
	return code
}

// Client is an MCP client whose transport failures stop its T.
type Client struct {
	MCP *client.Client
	// Process is the server, if the client started it.
	Process *Process
	// Instructions is what the server tells a model on connecting.
	Instructions string
	t            T
}

// ConnectHTTP connects to a server's /mcp URL.
func ConnectHTTP(t T, url string, options ...transport.StreamableHTTPCOption) *Client {
	t.Helper()
	connection, err := transport.NewStreamableHTTP(url, options...)
	Check(t, err)
	return connect(t, connection, nil)
}

// ConnectStdio starts cmd and connects to it.
func ConnectStdio(t T, cmd *exec.Cmd) *Client {
	t.Helper()
	requests, err := cmd.StdinPipe()
	Check(t, err)
	replies, err := cmd.StdoutPipe()
	Check(t, err)
	process := Start(t, cmd)
	return connect(t, transport.NewIO(replies, requests, io.NopCloser(strings.NewReader(""))), process)
}

func connect(t T, connection transport.Interface, process *Process) *Client {
	t.Helper()
	c := &Client{MCP: client.NewClient(connection), Process: process, t: t}
	c.check(c.MCP.Start(t.Context()))
	t.Cleanup(func() { _ = c.MCP.Close() })
	var hello mcp.InitializeRequest
	hello.Params.ClientInfo = mcp.Implementation{Name: "vector-mcp-harness", Version: "1"}
	welcome, err := c.MCP.Initialize(t.Context(), hello)
	c.check(err)
	c.Instructions = welcome.Instructions
	return c
}

// For returns the same connection with its failures reported to t, a subtest.
func (c *Client) For(t T) *Client {
	return &Client{MCP: c.MCP, Process: c.Process, Instructions: c.Instructions, t: t}
}

// Tools lists what the server offers.
func (c *Client) Tools() []mcp.Tool {
	c.t.Helper()
	listed, err := c.MCP.ListTools(c.t.Context(), mcp.ListToolsRequest{})
	c.check(err)
	return listed.Tools
}

// Call runs a tool, whether it succeeds or fails.
func (c *Client) Call(name string, args Args) Result {
	c.t.Helper()
	if args == nil {
		args = Args{}
	}
	reply, err := c.MCP.CallTool(c.t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: args}})
	c.check(err)
	result := Result{IsError: reply.IsError, Structured: reply.RawStructuredContent}
	for _, content := range reply.Content {
		result.Text += mcp.GetTextFromContent(content)
	}
	if result.Structured == nil && reply.StructuredContent != nil {
		result.Structured, err = json.Marshal(reply.StructuredContent)
		c.check(err)
	}
	return result
}

// OK runs a tool that must succeed.
func (c *Client) OK(name string, args Args) Result {
	c.t.Helper()
	result := c.Call(name, args)
	if result.IsError {
		c.t.Fatalf("%s failed: %s", name, result.Text)
	}
	return result
}

// Refused runs a tool that must fail.
func (c *Client) Refused(name string, args Args) Result {
	c.t.Helper()
	result := c.Call(name, args)
	if !result.IsError {
		c.t.Fatalf("%s should have failed: %s", name, result.Text)
	}
	return result
}

func (c *Client) check(err error) {
	c.t.Helper()
	if err != nil && c.Process != nil {
		c.t.Fatalf("%v\n%s", err, c.Process.Log())
	}
	Check(c.t, err)
}
