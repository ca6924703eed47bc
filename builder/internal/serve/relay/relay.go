// Package relay offers a remote builder's tools to a client that can only start
// stdio servers. It connects on first use, and again after a failure.
package relay

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/vectormcp/vector-mcp/builder/internal/serve/server"
	"github.com/vectormcp/vector-mcp/pkg/remote"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/pkg/version"
)

const (
	connectTimeout = 20 * time.Second
	// callTimeout outlasts the longest await.
	callTimeout = 6 * time.Minute
	maxReason   = 400
)

// Relay is a remote builder's client, and a server that mirrors its tools.
type Relay struct {
	// Server is what the local client talks to.
	Server *mcpserver.MCPServer
	// Adapt, if set before the first use, changes the mirrored tools.
	Adapt func([]mcpserver.ServerTool) []mcpserver.ServerTool

	url     *url.URL
	headers map[string]string

	mu     sync.Mutex
	remote *client.Client

	// listeners maps a progress token to the context of the call that gave it.
	listeners sync.Map
}

// New returns a relay to the builder at remoteURL. It does no I/O.
func New(remoteURL, token, instructions string) (*Relay, error) {
	u, err := remote.URL(remoteURL, token)
	if err != nil {
		return nil, fmt.Errorf("--remote: %w", err)
	}
	r := &Relay{url: u}
	if token != "" {
		r.headers = map[string]string{"Authorization": "Bearer " + token}
	}
	hooks := &mcpserver.Hooks{}
	hooks.AddOnRequestInitialization(r.connectForTools)
	r.Server = mcpserver.NewMCPServer(server.Name, version.Number,
		mcpserver.WithToolCapabilities(false), mcpserver.WithInstructions(instructions), mcpserver.WithHooks(hooks))
	return r, nil
}

// connectForTools runs before each request. The handshake is answered here, so
// that a client starts while the remote builder is away.
func (r *Relay) connectForTools(ctx context.Context, _, message any) error {
	var request struct {
		Method mcp.MCPMethod `json:"method"`
	}
	raw, _ := message.(jsontext.Value)
	_ = json.Unmarshal(raw, &request, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // mcp-go has parsed it already.
	if request.Method != mcp.MethodToolsList && (request.Method != mcp.MethodToolsCall || len(r.Server.ListTools()) > 0) {
		return nil
	}
	_, err := r.Tools(ctx)
	return err
}

// Tools connects if need be, and lists the mirrored tools.
func (r *Relay) Tools(ctx context.Context) ([]mcpserver.ServerTool, error) {
	if _, err := r.connect(ctx); err != nil {
		return nil, errors.New(r.explain(err))
	}
	return tool.Served(r.Server), nil
}

// Host names the remote builder without any secret that its URL holds.
func (r *Relay) Host() string { return r.url.Host }

// connect returns the remote client, and mirrors its tools when it is new.
func (r *Relay) connect(ctx context.Context) (*client.Client, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.remote != nil {
		return r.remote, nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), connectTimeout)
	defer cancel()
	remote, err := client.NewStreamableHttpClient(r.url.String(), transport.WithHTTPHeaders(r.headers))
	if err != nil {
		return nil, err
	}
	remote.OnNotification(r.passProgress)
	if err := remote.Start(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	hello := mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "vector-builder-relay", Version: version.Number}}}
	if _, err := remote.Initialize(ctx, hello); err != nil {
		return nil, err
	}
	list, err := remote.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return nil, err
	}
	tools := make([]mcpserver.ServerTool, len(list.Tools))
	for i, definition := range list.Tools {
		tools[i] = mcpserver.ServerTool{Tool: definition, Handler: r.Forward}
		if !tool.Waits(definition) {
			tools[i].Handler = r.forwardToTheEnd
		}
	}
	if r.Adapt != nil {
		tools = r.Adapt(tools)
	}
	r.Server.SetTools(tools...)
	r.remote = remote
	return remote, nil
}

// forwardToTheEnd ignores cancellation: the end of input cancels too, and a piped
// request needs its answer.
func (r *Relay) forwardToTheEnd(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return r.Forward(context.WithoutCancel(ctx), request)
}

// Forward passes the arguments on as they were written, so that no number is
// rounded. Cancelling an await closes the request, which cancels the remote call.
func (r *Relay) Forward(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	params := mcp.CallToolParams{Name: request.Params.Name, Arguments: request.Params.RawArguments}
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		params.Meta = &mcp.Meta{ProgressToken: meta.ProgressToken}
		r.listeners.Store(fmt.Sprint(meta.ProgressToken), ctx)
		defer r.listeners.Delete(fmt.Sprint(meta.ProgressToken))
	}
	result, err := r.call(ctx, params)
	if errors.Is(err, transport.ErrSessionTerminated) {
		// A server that keeps sessions has dropped ours, and ran nothing.
		result, err = r.call(ctx, params)
	}
	if err != nil {
		return mcp.NewToolResultError(r.explain(err) +
			" If this was a submission, repeat it as it is; do not build again.\n\nError code: remote_unavailable"), nil
	}
	// The rest of a result belongs to the protocol revision spoken with the remote builder.
	return &mcp.CallToolResult{Content: result.Content, RawStructuredContent: result.RawStructuredContent, IsError: result.IsError}, nil
}

func (r *Relay) call(ctx context.Context, params mcp.CallToolParams) (*mcp.CallToolResult, error) {
	remote, err := r.connect(ctx)
	if err != nil {
		return nil, err
	}
	result, err := remote.CallTool(ctx, mcp.CallToolRequest{Params: params})
	if err != nil && ctx.Err() == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.remote == remote {
			r.remote = nil // Not closed: other calls may still be using it.
		}
	}
	return result, err
}

func (r *Relay) passProgress(notification mcp.JSONRPCNotification) {
	fields := notification.Params.AdditionalFields
	listener, _ := r.listeners.Load(fmt.Sprint(fields["progressToken"]))
	if ctx, ok := listener.(context.Context); ok && notification.Method == string(mcp.MethodNotificationProgress) {
		_ = r.Server.SendNotificationToClient(ctx, notification.Method, fields) // The result follows regardless.
	}
}

func (r *Relay) explain(err error) string {
	if _, refused := errors.AsType[*transport.AuthorizationRequiredError](err); refused {
		return fmt.Sprintf("Failed to use the builder at %s: it needs a valid token in VECTOR_REMOTE_TOKEN.", r.url.Host)
	}
	if errors.Is(err, transport.ErrLegacySSEServer) {
		err = errors.New("it refused the MCP handshake; check the URL's path, and that the builder's VECTOR_ALLOWED_HOSTS lists this name")
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // The URL may hold a secret.
	}
	return fmt.Sprintf("Failed to use the builder at %s: %s.", r.url.Host, untrusted.Clean(err.Error(), maxReason))
}
