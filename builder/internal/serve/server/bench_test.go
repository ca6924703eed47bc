package server_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/server"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// BenchmarkCall measures what HTTP and MCP add to a call with a payment's sizes.
func BenchmarkCall(b *testing.B) {
	settings, err := config.Load(func(string) string { return "" }, config.HTTP)
	require.NoError(b, err)
	result := said{strings.Repeat("84a400d9", 180)}
	echo := tool.New(tool.Spec{Name: "echo"}, func(context.Context, said) (said, error) { return result, nil })
	handler := server.New(server.Config{Tools: []tool.Tool{echo}, Limits: settings.Limits})
	for version, meta := range map[string]string{
		"2025-11-25": "",
		"2026-07-28": `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},` +
			`"io.modelcontextprotocol/clientInfo":{"name":"bench","version":"1"}}`,
	} {
		body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"words":"` + strings.Repeat("a", 250) + `"}` + meta + `}}`
		header := http.Header{"Content-Type": {"application/json"}, "Mcp-Protocol-Version": {version}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"echo"}}
		b.Run(version, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				request, _ := http.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(body))
				request.Header = header
				reply := httptest.NewRecorder()
				handler.ServeHTTP(reply, request)
				if reply.Body.Len() < 2*len(result.Words) {
					b.Fatal(reply.Body)
				}
			}
		})
	}
}
