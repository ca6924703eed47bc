//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

const (
	cursorConfig  = ".cursor/mcp.json"
	desktopConfig = ".config/Claude/claude_desktop_config.json"
)

func TestSetupKeepsTheFileAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const before = `{"theme": "dark", "mcpServers": {"other": {"command": "x", "env": {"KEY": "hunter2"}}}}`
	require.NoError(t, os.WriteFile(d.path(".claude.json"), []byte(before), 0o600))

	preview := d.run("setup", "claude-code", "--dry-run").succeeded()
	assert.Contains(t, preview.stdout, `"VECTOR_NETWORK": "testnet"`)
	assert.NotContains(t, preview.stdout, "hunter2")
	assert.Equal(t, before, d.read(".claude.json"))

	first := d.run("setup", "Claude Code", "--network", "Devnet").succeeded()
	assert.Contains(t, first.stderr, "vector-signer init")
	assert.Contains(t, first.stdout, `"Read(/`+d.path(".config/vector-signer")+`/**)"`)
	assert.Contains(t, first.stdout, `"Edit(/`+d.path(".local/state/vector-signer")+`/**)"`)
	assert.Equal(t, "hunter2", d.entries(".claude.json")["other"].Env["KEY"])

	after := d.read(".claude.json")
	assert.Contains(t, d.run("setup", "claude-code").succeeded().stderr, "already has both servers, for devnet")
	assert.Equal(t, after, d.read(".claude.json"))
	backups, err := filepath.Glob(d.path(".claude.json?*"))
	require.NoError(t, err)
	require.Len(t, backups, 1)
	assert.Equal(t, before, d.read(filepath.Base(backups[0])))
}

func TestSetupRefusesWhatCannotWork(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.run("setup").failedWith("claude-code, claude-desktop, cursor")
	d.run("setup", "cursor", "--network", "preview").failedWith("testnet, mainnet or devnet")
	d.run("setup", "cursor", "--remote", "localhost:3000").failedWith("http://")
	mnemonic := harness.NewMnemonic(t)
	d.env = []string{"VECTOR_SIGNER_MNEMONIC_FILE=" + mnemonic}
	assert.NotContains(t, d.run("setup", "cursor").failedWith("VECTOR_SIGNER_MNEMONIC_FILE").stderr, mnemonic)
	assert.NoFileExists(t, d.path(cursorConfig))
}

func TestSetupPassesOnTheOwnersSettingsButNoKey(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.env = []string{"XDG_CONFIG_HOME=" + d.path("elsewhere"), "VECTOR_SIGNER_SPEND_LIMIT_PER_TX=7000000", "VECTOR_SIGNER_AUDIT_LOG_PATH=logs/audit.db"}
	address := d.init()
	d.env = append(d.env, "VECTOR_SIGNER_MNEMONIC="+d.read("words"))
	d.run("setup", "cursor", "--network", "devnet").succeeded()
	assert.NotContains(t, d.read(cursorConfig), strings.TrimSpace(d.read("words")))

	signer := d.start(d.entries(cursorConfig)["vector-signer"])
	assert.Equal(t, address, signer.OK("vector_signer_get_address", nil).Get("address").String())
	limits := signer.OK("vector_signer_get_spend_limits", nil)
	assert.Contains(t, string(limits.Structured), `"7000000"`)
	assert.Contains(t, limits.Text, d.path("logs/audit.db"))
}

func TestSetupRelaysClaudeDesktopToARemoteBuilder(t *testing.T) {
	t.Parallel()
	const token = "0123456789abcdef0123456789abcdef"
	hosted := harness.Serve(t, harness.Command(t.TempDir(),
		[]string{"VECTOR_NETWORK=devnet", "PORT=0", "MCP_AUTH_TOKENS=" + token}, harness.Binary(t, "vector-builder")))
	d := newDesk(t, "VECTOR_REMOTE_TOKEN="+token)
	address := d.init()
	args := []string{"setup", "claude-desktop", "--network", "devnet", "--remote", strings.TrimSuffix(hosted.URL, "/mcp")}
	assert.NotContains(t, d.run(append(args, "--dry-run")...).succeeded().stdout, token)
	d.run(args...).succeeded()

	d.payInOneCall(d.entries(desktopConfig)["vector"], address)
}

func TestSetupTakesOverAnEarlierEntry(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	write := func(network string) {
		entry := `{"command": "node", "args": ["signer.js"], "env": {"VECTOR_NETWORK": "` + network + `", "VECTOR_SIGNER_MNEMONIC_FILE": "~/words"}}`
		require.NoError(t, os.WriteFile(d.path(".claude.json"), []byte(`{"mcpServers": {"vector-signer": `+entry+`}}`), 0o600))
	}
	write("main net")
	d.run("setup", "claude-code").failedWith("choose one with --network")

	write(" Mainnet ")
	result := d.run("setup", "claude-code").succeeded()
	assert.NotContains(t, result.stderr, "vector-signer init")
	assert.Contains(t, result.stdout, `"Read(/`+d.path("words")+`)"`)
	assert.Equal(t, "mainnet", d.entries(".claude.json")["vector"].Env["VECTOR_NETWORK"])
	assert.Empty(t, d.entries(".claude.json")["vector-signer"].Args)
}

func TestSetupGivesUpARemoteBuilderOrAnIsolatedSignerOnlyWhenTold(t *testing.T) {
	t.Parallel()
	for client, file := range map[string]string{"cursor": cursorConfig, "claude-desktop": desktopConfig} {
		d := newDesk(t)
		first := d.run("setup", client, "--remote", "https://builder.example", "--socket", "signer.sock").succeeded()
		assert.Contains(t, first.stderr, "for testnet", "a remote builder does not choose the network")
		before := d.read(file)
		d.run("setup", client, "--remote", "https://builder.example").failedWith("give --socket again")
		d.run("setup", client, "--socket", "signer.sock").failedWith("give --remote again")
		assert.Equal(t, before, d.read(file))

		d.run("setup", client, "--local", "--socket", "signer.sock").succeeded()
		assert.Equal(t, []string{"--stdio", "--signer-socket", d.path("signer.sock")}, d.entries(file)["vector"].Args)
		assert.Contains(t, d.entries(file)["vector-signer"].Args, "connect")
	}
}

func TestTheShellCompletesNamesAndValues(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for typed, offered := range map[string]string{"setup": "cursor", "setup cursor --network": "mainnet", "init --store": "keychain"} {
		assert.Contains(t, d.run(append(strings.Fields("__complete "+typed), "")...).succeeded().stdout, offered+"\n")
	}
}
