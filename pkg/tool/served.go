package tool

import (
	"context"

	"github.com/mark3labs/mcp-go/server"
)

// Served lists a server's tools with their handlers, in no order.
func Served(mcpServer *server.MCPServer) (tools []server.ServerTool) {
	for _, t := range mcpServer.ListTools() {
		tools = append(tools, *t)
	}
	return tools
}

// WithoutProgress is for a tool that calls another, whose progress is not the caller's.
func WithoutProgress(ctx context.Context) context.Context {
	return context.WithValue(ctx, progressKey{}, nil)
}
