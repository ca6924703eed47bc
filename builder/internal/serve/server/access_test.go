package server_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	twoTokens = "MCP_AUTH_TOKENS=alice:a-secret,bob:b-secret"
	asAlice   = "Authorization: Bearer a-secret"
	asBob     = "Authorization: bearer  b-secret"
)

func TestTokens(t *testing.T) {
	f := start(t, twoTokens)
	for _, header := range []string{"X: y", "Authorization: Bearer", "Authorization: Bearer a-secre", "Authorization: Basic a-secret"} {
		refused := f.call("whoami", header)
		assert.Equal(t, http.StatusUnauthorized, refused.status, header)
		assert.Equal(t, "Bearer", refused.header.Get("WWW-Authenticate"))
	}
	assert.Contains(t, f.call("whoami", asAlice).body, "<token:alice>")
	assert.Contains(t, f.call("submit", asBob, "Origin: https://app.example").body, "<token:bob>")
	assert.Regexp(t, `^{"status":"ok","version":"[^"]+"}$`, f.send(http.MethodGet, "/health", nil).body)
}

func TestForwardedForIsBelievedOnlyFromTrustedProxies(t *testing.T) {
	assert.Contains(t, start(t).call("whoami", "X-Forwarded-For: 192.0.2.1").body, "<127.0.0.1>")

	f := start(t, "VECTOR_TRUSTED_PROXIES=127.0.0.1, 10.0.0.0/8")
	for forwarded, caller := range map[string]string{
		"":                                  "127.0.0.1",
		"192.0.2.1":                         "192.0.2.1",
		"192.0.2.66, 192.0.2.1:80,10.1.1.1": "192.0.2.1",
		"192.0.2.66, nonsense":              "127.0.0.1",
		"::ffff:192.0.2.1":                  "192.0.2.1",
		"[2001:db8:0:1:2:3:4:5]:443":        "2001:db8:0:1::/64",
	} {
		assert.Contains(t, f.call("whoami", "X-Forwarded-For: "+forwarded).body, "<"+caller+">", forwarded)
	}
}

func TestHostGuard(t *testing.T) {
	f := start(t)
	assert.Equal(t, http.StatusOK, f.call("whoami", "Host: localhost:3000").status)
	assert.Equal(t, http.StatusOK, f.call("whoami", "Host: [::1]:3000").status)
	refused := f.call("whoami", "Host: localhost.rebound.example:3000")
	assert.Equal(t, http.StatusForbidden, refused.status)
	assert.Contains(t, refused.body, "VECTOR_ALLOWED_HOSTS")

	f = start(t, "VECTOR_ALLOWED_HOSTS=builder.example")
	assert.Equal(t, http.StatusOK, f.call("whoami", "Host: Builder.example:443").status)
	assert.Equal(t, http.StatusForbidden, f.call("whoami", "Host: other.example").status)
}

func TestAnotherSitesPageOnlyQueriesOnItsOwnBudget(t *testing.T) {
	f := start(t, "VECTOR_RATE_LIMIT_PER_MINUTE=2")
	preflight := f.send(http.MethodOptions, "/mcp", nil, "Origin: https://site.example", "Access-Control-Request-Headers: mcp-method")
	assert.Equal(t, http.StatusNoContent, preflight.status)
	assert.Equal(t, "*", preflight.header.Get("Access-Control-Allow-Origin"))
	assert.Equal(t, "mcp-method", preflight.header.Get("Access-Control-Allow-Headers"))

	for _, origin := range []string{"Origin: https://localhost.site.example", "Origin: null"} {
		assert.Contains(t, f.call("whoami", origin).body, "<web:127.0.0.1>")
		assert.Contains(t, f.call("vector_build_it", origin).body, "forbidden_origin")
		assert.Contains(t, f.call("submit", origin).body, "forbidden_origin")
	}
	assert.Contains(t, f.call("whoami", "Origin: https://site.example").body, "rate_limited")
	assert.Contains(t, f.call("submit").body, "<127.0.0.1>")
	assert.Contains(t, f.call("submit", "Origin: http://localhost:6274").body, "<127.0.0.1>")
}

func TestAListOfOriginsIsEnforced(t *testing.T) {
	f := start(t, "VECTOR_ALLOWED_ORIGINS=https://app.example")
	listed := f.call("submit", "Origin: https://app.example")
	assert.Contains(t, listed.body, "<127.0.0.1>")
	assert.Equal(t, "https://app.example", listed.header.Get("Access-Control-Allow-Origin"))
	other := f.call("whoami", "Origin: https://other.example")
	assert.Equal(t, http.StatusForbidden, other.status)
	assert.Empty(t, other.header.Get("Access-Control-Allow-Origin"))
	assert.Equal(t, http.StatusOK, f.call("whoami").status)
}

func TestReadOnly(t *testing.T) {
	f := start(t, "VECTOR_READ_ONLY=true")
	listed := f.post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).body
	assert.Contains(t, listed, "whoami")
	for _, name := range []string{"vector_build_it", "submit"} {
		assert.NotContains(t, listed, name)
		assert.Contains(t, f.call(name).body, "not found")
	}
}

func TestOnlyLocalCallersAndTokenHoldersAreTrusted(t *testing.T) {
	for _, test := range []struct {
		setting, header string
		trusted         bool
	}{
		{"", "X: y", true},
		{"", "Origin: http://localhost:6274", true},
		{"VECTOR_ALLOWED_ORIGINS=https://app.example", "Origin: https://app.example", true},
		{twoTokens, asAlice, true},
		{"", "Origin: https://site.example", false},
		{"VECTOR_ALLOWED_ORIGINS=*", "Origin: https://site.example", false},
		{"", "X-Forwarded-For: 127.0.0.1", false},
		{"", "Forwarded: for=192.0.2.1", false},
		{"", "X-Real-IP: 192.0.2.1", false},
		{"VECTOR_ALLOWED_HOSTS=builder.example", "Host: builder.example", false},
		{"VECTOR_TRUSTED_PROXIES=127.0.0.1", "X: y", false},
	} {
		assert.Contains(t, start(t, test.setting).call("rights", test.header).body, fmt.Sprintf("OwnProcess:false Trusted:%t", test.trusted), test)
	}
}
