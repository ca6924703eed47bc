package server_test

import (
	"context"
	"encoding/json/jsontext"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/server"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

const callOfOnly = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"only","arguments":{"words":"a"}}}`

// handlerOf serves one tool, behind a trusted proxy.
func handlerOf(t require.TestingT, run func(context.Context, said) (said, error)) http.Handler {
	env := map[string]string{"VECTOR_TRUSTED_PROXIES": "192.0.2.0/24"}
	settings, err := config.Load(func(name string) string { return env[name] }, config.HTTP)
	require.NoError(t, err)
	return server.New(server.Config{Tools: []tool.Tool{tool.New(tool.Spec{Name: "only"}, run)}, Access: settings.Access, Limits: settings.Limits})
}

func record(handler http.Handler, body, forwardedFor string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(body))
	request.Header = http.Header{"Content-Type": {"application/json"}, "X-Forwarded-For": {forwardedFor}}
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, request)
	return reply
}

func TestAnyToolThatHangsFailsWithin20Seconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := handlerOf(t, func(ctx context.Context, in said) (said, error) {
			<-ctx.Done()
			return in, ctx.Err()
		})
		began := time.Now()
		assert.Contains(t, record(handler, callOfOnly, "").Body.String(), "Error code: timed_out")
		assert.Less(t, time.Since(began), 20*time.Second)
	})
}

func FuzzRequest(f *testing.F) {
	f.Add(callOfOnly, "198.51.100.1, 192.0.2.7:80")
	f.Add(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":[]}}`, "[::1%x],,")
	f.Add(`{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"_meta":{}}}`, ",")
	f.Add(`[{"id":1e999}]`, "")
	handler := handlerOf(f, func(_ context.Context, in said) (said, error) { return in, nil })
	f.Fuzz(func(t *testing.T, body, forwardedFor string) {
		reply := record(handler, body, forwardedFor)
		require.Less(t, reply.Code, http.StatusInternalServerError, reply.Body.String())
		if reply.Code == http.StatusOK {
			require.True(t, jsontext.Value(reply.Body.Bytes()).IsValid(jsontext.AllowInvalidUTF8(true)), reply.Body.String())
		}
	})
}
