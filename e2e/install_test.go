package e2e

import (
	"encoding/json/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
)

// desk is somebody's home directory, in which they run the signer's commands.
type desk struct {
	t            *testing.T
	home, signer string
	env          []string
}

func newDesk(t *testing.T, env ...string) desk {
	return desk{t: t, home: t.TempDir(), signer: harness.Binary(t, "vector-signer"), env: env}
}

func (d desk) command(args ...string) *exec.Cmd {
	return harness.Command(d.home, d.env, d.signer, args...)
}

func (d desk) path(name string) string { return filepath.Join(d.home, name) }

func (d desk) read(name string) string {
	d.t.Helper()
	content, err := os.ReadFile(d.path(name))
	require.NoError(d.t, err)
	return string(content)
}

func (d desk) run(args ...string) transcript { return transcribe(d.t, d.command(args...)) }

// init makes a wallet, with its mnemonic in the file words, and returns its address.
func (d desk) init() string {
	d.t.Helper()
	return strings.TrimSpace(d.run("init", "--mnemonic-out", "words").succeeded().stdout)
}

const storedKey = ".config/vector-signer/key.json"

// transcript is all that a finished command gave.
type transcript struct {
	t              *testing.T
	stdout, stderr string
	exitCode       int
}

func transcribe(t *testing.T, cmd *exec.Cmd) transcript {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	require.NoError(t, cmd.Start())
	_ = cmd.Wait() // the exit code tells
	return transcript{t: t, stdout: stdout.String(), stderr: stderr.String(), exitCode: cmd.ProcessState.ExitCode()}
}

func (r transcript) succeeded() transcript {
	r.t.Helper()
	require.Zero(r.t, r.exitCode, "%s%s", r.stdout, r.stderr)
	return r
}

func (r transcript) failedWith(cause string) transcript {
	r.t.Helper()
	require.NotZero(r.t, r.exitCode, "%s%s", r.stdout, r.stderr)
	assert.Contains(r.t, r.stdout+r.stderr, cause)
	return r
}

// clientEntry is a server in a client's configuration file.
type clientEntry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
}

func (d desk) entries(configFile string) map[string]clientEntry {
	d.t.Helper()
	var config struct {
		Servers map[string]clientEntry `json:"mcpServers"`
	}
	require.NoError(d.t, json.Unmarshal([]byte(d.read(configFile)), &config))
	return config.Servers
}

// start runs exactly what the entry says, as a client does: from another
// directory, and with nothing of the owner's environment but HOME.
func (d desk) start(entry clientEntry) *harness.Client {
	d.t.Helper()
	var env []string
	for name, value := range entry.Env {
		env = append(env, name+"="+value)
	}
	cmd := harness.Command(d.home, env, entry.Command, entry.Args...)
	cmd.Dir = "/"
	return harness.ConnectStdio(d.t, cmd)
}

func payFromNewWallet(t *testing.T, builder harness.Builder, signer harness.Signer) {
	t.Helper()
	payee := newDesk(t).init()
	builder.Fund(signer.Address, "50")
	builder.Run(signer, "vector_build_send_apex", harness.Args{"recipientAddress": payee, "amount": 5})
	assert.EqualValues(t, 5_000_000, builder.Balance(payee))
}

// payInOneCall uses only the builder's entry, which setup has told of the signer.
func (d desk) payInOneCall(entry clientEntry, address string) {
	d.t.Helper()
	builder := harness.Builder{Client: d.start(entry)}
	builder.Fund(address, "50")
	paid := builder.OK("vector_pay", harness.Args{"to": signerPayee.String(), "amount": 5, "idempotencyKey": "first"})
	assert.Equal(d.t, "confirmed", paid.Get("status").Str, paid.Text)
	assert.EqualValues(d.t, 5_000_000, builder.Balance(signerPayee.String()))
}

// cloneWorkTree copies what git would, with changes that are not yet committed.
func cloneWorkTree(t *testing.T) string {
	clone := t.TempDir()
	listed, err := exec.Command("git", "-C", harness.Root(), "ls-files", "-z", "--cached", "--others", "--exclude-standard").Output()
	skiptest.Unless(t, err == nil, "a git clone")
	for name := range strings.SplitSeq(strings.TrimSuffix(string(listed), "\x00"), "\x00") {
		if content, err := os.ReadFile(filepath.Join(harness.Root(), name)); !os.IsNotExist(err) {
			require.NoError(t, err)
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(clone, name)), 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(clone, name), content, 0o700))
		}
	}
	return clone
}

func TestInstallFromACloneThatIsThenDeleted(t *testing.T) {
	t.Parallel()
	d := desk{t: t, home: t.TempDir()}
	prefix, clone := d.path("my programs"), cloneWorkTree(t)
	transcribe(t, exec.Command("make", "-C", clone, "install", "PREFIX="+prefix)).succeeded()
	require.NoError(t, os.RemoveAll(clone))

	for _, program := range []string{"vector-builder", "vector-signer"} {
		version := transcribe(t, harness.Command(d.home, nil, filepath.Join(prefix, "bin", program), "--version")).succeeded()
		assert.Regexp(t, `^`+program+` .*\d+\.\d+\.\d+`, version.stdout)
		assert.Contains(t, d.read("my programs/share/bash-completion/completions/"+program), "__start_"+program)
	}
	d.signer = filepath.Join(prefix, "bin", "vector-signer")
	address := d.init()
	require.NoError(t, os.Remove(d.path("words")))
	d.run("setup", "claude-code", "--network", "devnet").succeeded()

	servers := d.entries(".claude.json")
	d.payInOneCall(servers["vector"], address)
	assert.Contains(t, d.start(servers["vector-signer"]).OK("vector_signer_get_spend_limits", nil).Text, "Committed today: 5.")
	assert.Contains(t, d.run("doctor").succeeded().stdout, address)
}
