package e2e

import (
	"encoding/hex"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

type builderRun struct {
	stdout, stderr string
	ok             bool
}

// runBuilderCommand is on a devnet unless env says otherwise, and never on the public endpoints.
func runBuilderCommand(t *testing.T, dir string, env []string, args ...string) builderRun {
	t.Helper()
	cmd := harness.Command(dir, append([]string{"VECTOR_NETWORK=devnet"}, env...), harness.Binary(t, "vector-builder"), args...)
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	return builderRun{stdout.String(), stderr.String(), err == nil}
}

func TestTheBuilderImportsNoKeyHandling(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-deps", "./builder/...")
	list.Dir = harness.Root()
	imports, err := list.Output()
	require.NoError(t, err)
	require.Contains(t, string(imports), "vector-mcp/builder/internal/txbuild")
	for name := range strings.FieldsSeq(string(imports)) {
		assert.NotRegexp(t, `(?i)vector-mcp/(signer|e2e)|bip-?3[29]|mnemonic|keyring`, name)
	}
}

func TestBuilderDoctor(t *testing.T) {
	t.Parallel()
	devnet := harness.StartChain(t, "1s")
	doctor := func(env ...string) builderRun {
		return runBuilderCommand(t, t.TempDir(), append(harness.Upstreams(devnet.URL), env...), "doctor")
	}
	healthy := doctor()
	assert.True(t, healthy.ok, healthy)
	assert.Regexp(t, `(?s)ok +ogmios 1.*ok +koios 1.*ok +submit 1.*ok +network +devnet`, healthy.stdout)

	broken := startFlakyUpstream(t, devnet)
	broken.fail(servesHTML(http.StatusBadGateway))
	for setting, finding := range map[string]string{
		"VECTOR_KOIOS_URL=" + devnet.URL + "," + broken.base():          `FAIL +koios 2 .*HTTP 502.*VECTOR_KOIOS_URL`,
		"VECTOR_SUBMIT_URL=" + devnet.URL + "/api/submit":               `FAIL +submit 1 .*VECTOR_SUBMIT_URL`,
		"VECTOR_NETWORK=mainnet":                                        `FAIL +network +VECTOR_NETWORK is mainnet`,
		"VECTOR_REDIS_URL=unix://" + filepath.Join(t.TempDir(), "none"): `FAIL +redis .*VECTOR_REDIS_URL`,
	} {
		run := doctor(setting)
		assert.False(t, run.ok, setting)
		assert.Regexp(t, finding, run.stdout)
		assert.NotContains(t, run.stdout+run.stderr, urlSecret)
	}
}

func TestScriptsFetchSavesEachValidatorUnderItsHash(t *testing.T) {
	t.Parallel()
	dir, upstreams := t.TempDir(), harness.Upstreams(harness.StartChain(t, "1s").URL)
	run := runBuilderCommand(t, dir, upstreams, "scripts", "fetch", "saved")
	require.True(t, run.ok, run.stderr)
	files := strings.Fields(run.stdout)
	require.Len(t, files, len(network.Devnet.Deployment.Contracts()))
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(dir, file))
		require.NoError(t, err)
		script, err := hex.DecodeString(strings.TrimSpace(string(text)))
		require.NoError(t, err)
		assert.Equal(t, cardano.Script{Language: cardano.PlutusV3, Bytes: script}.Hash().String()+".hex", filepath.Base(file))
	}
	assert.True(t, runBuilderCommand(t, dir, append(upstreams, "VECTOR_SCRIPTS_DIR=saved"), "doctor").ok)
}

func TestATokenIsMadeUsedAndRevoked(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	made := runBuilderCommand(t, dir, nil, "token", "alice")
	secret := strings.TrimSpace(strings.TrimPrefix(made.stderr, "Token for alice:"))
	require.NotContains(t, made.stdout, secret)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tokens"), []byte(made.stdout), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, ".env"), []byte("MCP_AUTH_TOKENS_FILE=tokens\nVECTOR_LOG_LEVEL=debug\n"), 0o600))
	builder := harness.Serve(t, harness.Command(dir, []string{"VECTOR_NETWORK=devnet", "PORT=0"}, harness.Binary(t, "vector-builder")))
	assert.Contains(t, builder.Log(), "access=tokens")

	client := harness.ConnectHTTP(t, builder.URL, transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + secret}))
	client.OK("vector_get_network_status", nil)
	relay := harness.ConnectStdio(t, harness.Command(t.TempDir(), []string{"VECTOR_REMOTE_TOKEN=" + secret},
		harness.Binary(t, "vector-builder"), "--stdio", "--remote", builder.URL))
	assert.Equal(t, "devnet", relay.OK("vector_get_network_status", nil).Get("network").Str)

	require.NoError(t, os.WriteFile(filepath.Join(dir, "tokens"), nil, 0o600))
	require.Eventually(t, func() bool {
		return strings.Contains(relay.Call("vector_get_network_status", nil).Text, "needs a valid token")
	}, 20*time.Second, 100*time.Millisecond)
	assert.NotContains(t, builder.Log()+relay.Process.Log(), secret)
}

func TestBuilderCommandLine(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	assert.Regexp(t, `^vector-builder version \d+\.\d+\.\d+`, runBuilderCommand(t, dir, nil, "--version").stdout)
	assert.Contains(t, runBuilderCommand(t, dir, nil, "completion", "bash").stdout, "__start_vector-builder")
	assert.Contains(t, runBuilderCommand(t, dir, nil, "docter").stderr, "doctor")

	malformed := runBuilderCommand(t, dir, []string{"MCP_AUTH_TOKENS=a:s3cret,b:s3cret", "PORT=http"}, "--stdio")
	assert.False(t, malformed.ok)
	assert.Empty(t, malformed.stdout)
	assert.Regexp(t, `(?s)PORT: .*MCP_AUTH_TOKENS: `, malformed.stderr)
	assert.NotContains(t, malformed.stderr, "s3cret")

	builder := harness.StartBuilder(t).Process
	assert.Contains(t, builder.Log(), "access=open")
	host, port, err := net.SplitHostPort(strings.TrimPrefix(routeOf(builder, ""), "http://"))
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1", host)
	assert.True(t, runBuilderCommand(t, dir, []string{"HOST=0.0.0.0", "PORT=" + port}, "health").ok)
	assert.Contains(t, runBuilderCommand(t, dir, []string{"PORT=" + port}).stderr, "address already in use; set PORT")
}

func TestAReadOnlyBuilderOffersOnlyQueries(t *testing.T) {
	t.Parallel()
	tools := harness.StartBuilder(t, "VECTOR_READ_ONLY=true").Tools()
	require.NotEmpty(t, tools)
	for _, tool := range tools {
		assert.NotRegexp(t, `_build_|submit|devnet`, tool.Name)
		assert.True(t, *tool.Annotations.ReadOnlyHint, tool.Name)
	}
}
