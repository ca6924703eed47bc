package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

type env map[string]string

func (e env) get(name string) string { return e[name] }

func load(t *testing.T, e env) config.Config {
	t.Helper()
	settings, err := config.Load(e.get, config.HTTP)
	require.NoError(t, err)
	return settings
}

func TestDefaults(t *testing.T) {
	settings := load(t, env{"PORT": " ", "MCP_AUTH_TOKENS": ""})
	assert.Equal(t, "127.0.0.1:3000", settings.Address)
	assert.Empty(t, settings.MetricsAddress)
	assert.Empty(t, settings.Access.Tokens)
	assert.Equal(t, network.TestnetName, settings.Chain.Network)
	assert.Equal(t, config.Limits{
		RatePerMinute: 60, Calls: config.Bound{Total: 512, PerCaller: 64}, Awaits: config.Bound{Total: 1024, PerCaller: 64},
	}, settings.Limits)
}

func TestALocalUserHasNoRateLimitUnlessOneIsSet(t *testing.T) {
	stdio, err := config.Load(env{}.get, config.Stdio)
	require.NoError(t, err)
	assert.Zero(t, stdio.Limits.RatePerMinute)
	assert.Zero(t, load(t, env{"VECTOR_NETWORK": "devnet"}).Limits.RatePerMinute)
	assert.Equal(t, 5, load(t, env{"VECTOR_NETWORK": "devnet", "VECTOR_RATE_LIMIT_PER_MINUTE": "5"}).Limits.RatePerMinute)
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	settings := load(t, env{
		"HOST": "[::1]", "VECTOR_NETWORK": " Mainnet ", "VECTOR_READ_ONLY": "YES", "VECTOR_METRICS_ADDRESS": "9090",
		"VECTOR_OGMIOS_URL":      "http://a:1337, https://b/,",
		"VECTOR_ALLOWED_ORIGINS": "https://App.example.com:443/, http://localhost:6274",
	})
	assert.Equal(t, "[::1]:3000", settings.Address)
	assert.Equal(t, "127.0.0.1:9090", settings.MetricsAddress)
	assert.True(t, settings.ReadOnly)
	assert.Equal(t, []string{"http://a:1337", "https://b/"}, settings.Chain.Ogmios)
	assert.Equal(t, []string{network.Mainnet.Endpoints.Submit}, settings.Chain.Submit)
	assert.Equal(t, []string{"https://app.example.com", "http://localhost:6274"}, settings.Access.Origins)
}

func TestPartlyOverriddenURLsStayOnOneChain(t *testing.T) {
	const own = "http://127.0.0.1:1"
	assert.Equal(t, network.TestnetName, load(t, env{"VECTOR_OGMIOS_URL": own}).Chain.Network, "a default URL binds the network")
	assert.Empty(t, load(t, env{"VECTOR_OGMIOS_URL": own, "VECTOR_KOIOS_URL": own, "VECTOR_SUBMIT_URL": own}).Chain.Network)
	assert.True(t, load(t, env{"VECTOR_NETWORK": "devnet"}).Chain.Embedded())

	_, err := config.Load(env{"VECTOR_SUBMIT_URL": own}.get, config.HTTP)
	require.ErrorContains(t, err, "set VECTOR_NETWORK")
	_, err = config.Load(env{"VECTOR_NETWORK": "devnet", "VECTOR_OGMIOS_URL": own, "VECTOR_KOIOS_URL": own}.get, config.HTTP)
	require.ErrorContains(t, err, "VECTOR_SUBMIT_URL: is missing")
}

func TestRedisURLs(t *testing.T) {
	for url, want := range map[string]config.Redis{
		"redis://":                     {Network: "tcp", Address: "localhost:6379"},
		"redis://:p%40ss@[::1]/2":      {Network: "tcp", Address: "[::1]:6379", Password: "p@ss", Database: 2},
		"rediss://u:p@cache:6380?db=3": {Network: "tcp", Address: "cache:6380", TLS: true, Username: "u", Password: "p", Database: 3},
		"unix://u:p@/run/r.sock?db=1":  {Network: "unix", Address: "/run/r.sock", Username: "u", Password: "p", Database: 1},
	} {
		assert.Equal(t, &want, load(t, env{"VECTOR_REDIS_URL": url}).Redis, url)
	}
}

func TestAMalformedSettingIsNamedAndNotQuoted(t *testing.T) {
	for name, values := range map[string][]string{
		"PORT":                         {"s3cret", "65536", "-1", "80.5"},
		"HOST":                         {"http://s3cret", "s3cret:3000"},
		"VECTOR_NETWORK":               {"s3cret"},
		"VECTOR_OGMIOS_URL":            {"ws://s3cret", "s3cret:1337", "http://a,http://u:s3cret@b:x", ","},
		"VECTOR_REDIS_URL":             {"redis://u:s3cret@host:x", "http://s3cret", "redis://host/s3cret", "redis://host?password=s3cret", "unix://s3cret", "redis://:12#s3cret@host"},
		"MCP_AUTH_TOKENS":              {", ,"},
		"VECTOR_RATE_LIMIT_PER_MINUTE": {"0", "1e3"},
		"VECTOR_MAX_AWAITS_PER_CALLER": {"0"},
		"VECTOR_TRUSTED_PROXIES":       {"s3cret", "10.0.0.0/33"},
		"VECTOR_ALLOWED_ORIGINS":       {"s3cret.com", "https://*.s3cret.com", "https://a.com/s3cret"},
		"VECTOR_ALLOWED_HOSTS":         {"https://s3cret.com", "*"},
		"VECTOR_READ_ONLY":             {"s3cret"},
		"VECTOR_LOG_LEVEL":             {"s3cret"},
		"VECTOR_METRICS_ADDRESS":       {"s3cret"},
		"VECTOR_SCRIPTS_DIR":           {"s3cret"},
	} {
		for _, value := range values {
			_, err := config.Load(env{name: value}.get, config.HTTP)
			require.ErrorContains(t, err, name+": ", value)
			assert.NotContains(t, err.Error(), "s3cret")
		}
	}
}

func TestEnvFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".env")
	text := "\ufeffVECTOR_A = pa$$word # why\r\n\r\n# note\r\nexport vector_b=\"x#y\"\r\nVECTOR_B= # later\r\nVECTOR_C=file\r\nOTHER=1#\r\nOTHER=2\r\n"
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	t.Setenv("VECTOR_C", "environment")
	source, err := config.WithFile(path)
	require.NoError(t, err)
	assert.Equal(t, []string{"pa$$word", "x#y", "environment"}, []string{source("VECTOR_A"), source("VECTOR_B"), source("VECTOR_C")})

	for line, cause := range map[string]string{
		"s3cret":                     "is not NAME=value",
		"MCP_AUTH_TOKENS=b:s3cret":   "sets MCP_AUTH_TOKENS a second time",
		"MCP_AUTH_TOKEN=s3cret":      "names neither",
		"MCP_AUTH_TOKENS=#s3cret":    "has a #",
		"GOV_PARAMS_UTXO = s3cret#0": "has a #",
		"FILEBASE_BUCKET=“s3cret”":   "has FILEBASE_BUCKET in backticks or curly quotes",
	} {
		require.NoError(t, os.WriteFile(path, []byte("MCP_AUTH_TOKENS=a:s3cret\n"+line), 0o600))
		_, err = config.WithFile(path)
		require.ErrorContains(t, err, "line 2 "+cause)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}

func TestEveryVariableIsDocumented(t *testing.T) {
	var pages string
	for _, name := range []string{"configuration.md", "self-improvement.md"} {
		page, err := os.ReadFile("../../../docs/" + name)
		require.NoError(t, err)
		pages += string(page)
	}
	_, err := config.Load(func(name string) string {
		assert.True(t, strings.Contains(pages, "`"+name+"`"), name)
		return ""
	}, config.HTTP)
	require.NoError(t, err)
}
