//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
)

// openSockets lists a signer's sockets. Only root can see them, since the signer
// forbids its own user to inspect it.
func openSockets(t *testing.T, signer *harness.Process) (sockets []string) {
	files, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", signer.Cmd.Process.Pid))
	require.NoError(t, err)
	for _, file := range files {
		if target, _ := os.Readlink(file); strings.HasPrefix(target, "socket:") {
			sockets = append(sockets, target)
		}
	}
	return sockets
}

func assertFiltered(t *testing.T, signer *harness.Process) {
	t.Helper()
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", signer.Cmd.Process.Pid))
	require.NoError(t, err)
	require.NotEmpty(t, threads)
	for _, thread := range threads {
		status, err := os.ReadFile(thread)
		require.NoError(t, err)
		assert.Contains(t, string(status), "NoNewPrivs:\t1\nSeccomp:\t2\n")
	}
}

func TestConfinedSigner(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "VECTOR_NETWORK=devnet")
	address := d.init()
	signer := harness.Signer{Client: harness.ConnectStdio(t, d.command()), Address: address}
	builder := harness.StartBuilder(t)
	payFromNewWallet(t, builder, signer)
	assertFiltered(t, signer.Process)
	assert.Empty(t, openSockets(t, signer.Process))

	status := d.run("status").succeeded().stdout
	assert.Contains(t, status, "new sockets blocked (seccomp)")
	assert.Contains(t, status, "other programs blocked (seccomp)")
	skiptest.Unless(t, !strings.Contains(status, "does not offer Landlock"), "a kernel with Landlock")

	// The one file that the running signer opens again is its policy.
	const policy = "version = 1\nper_transaction_ap3x = 20\n"
	payment := harness.HandOff(builder.OK("vector_build_send_apex", harness.Args{"changeAddress": address, "recipientAddress": address, "amount": 2}))
	own := d.path(".config/vector-signer/policy.toml")
	require.NoError(t, os.WriteFile(d.path("foreign.toml"), []byte(policy), 0o600))
	require.NoError(t, os.Symlink(d.path("foreign.toml"), own))
	assert.Contains(t, signer.Refused("vector_signer_sign", payment).Text, "permission denied")

	// An owner who keeps it among their dotfiles has only to restart.
	harness.ConnectStdio(t, d.command()).OK("vector_signer_sign", payment)

	require.NoError(t, os.Rename(d.path("foreign.toml"), own))
	signer.OK("vector_signer_sign", payment)
}

// account is an OS user with a private home directory.
type account struct {
	desk
	credential *syscall.Credential
}

func newAccount(t *testing.T, shared, name string) account {
	found, err := user.Lookup(name)
	skiptest.Unless(t, err == nil, "the user "+name)
	uid, _ := strconv.Atoi(found.Uid)
	gid, _ := strconv.Atoi(found.Gid)
	d := desk{t: t, home: filepath.Join(shared, name), signer: filepath.Join(shared, "vector-signer"), env: []string{"VECTOR_NETWORK=devnet"}}
	require.NoError(t, os.Mkdir(d.home, 0o700))
	require.NoError(t, os.Chown(d.home, uid, gid))
	return account{d, &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
}

func (a account) as(cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: a.credential}
	return cmd
}

func (a account) run(args ...string) transcript { return transcribe(a.t, a.as(a.command(args...))) }

func (a account) program(name string, args ...string) transcript {
	return transcribe(a.t, a.as(harness.Command(a.home, nil, name, args...)))
}

// sharedFolder is open to every user, and holds both programs.
func sharedFolder(t *testing.T) string {
	shared, err := os.MkdirTemp("", "vector-users-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(shared) })
	require.NoError(t, os.Chmod(shared, 0o777|os.ModeSticky))
	transcribe(t, exec.Command("install", harness.Binary(t, "vector-signer"), harness.Binary(t, "vector-builder"), shared)).succeeded()
	return shared
}

func TestTwoUsers(t *testing.T) {
	t.Parallel()
	skiptest.Unless(t, os.Geteuid() == 0, "root, to act as other users")
	shared := sharedFolder(t)
	owner, agent, stranger := newAccount(t, shared, "daemon"), newAccount(t, shared, "nobody"), newAccount(t, shared, "bin")
	socket := filepath.Join(shared, "signer.sock")
	assert.Equal(t, 10, agent.run("connect", "--socket", socket).failedWith("no signer is listening").exitCode)

	address := strings.TrimSpace(owner.run("init", "--mnemonic-out", "words").succeeded().stdout)
	policy := owner.path(".config/vector-signer/policy.toml")
	require.NoError(t, os.WriteFile(policy, []byte("version = 1\nper_transaction_ap3x = 10\n"), 0o644))
	server := harness.Start(t, owner.as(owner.command("serve", "--socket", socket, "--allow-user", "nobody")))
	require.Eventually(t, func() bool { return strings.Contains(server.Log(), "listening") }, time.Minute, 5*time.Millisecond)
	assertFiltered(t, server)
	assert.Equal(t, 11, stranger.run("connect", "--socket", socket).failedWith("may not connect").exitCode)

	agent.run("setup", "cursor", "--socket", socket).succeeded()
	// Root, as under sudo, leaves the file to its owner.
	agent.desk.run("setup", "cursor", "--socket", socket, "--network", "mainnet").succeeded()
	assert.Contains(t, agent.program("cat", cursorConfig).succeeded().stdout, "mainnet")
	entry := agent.entries(cursorConfig)["vector-signer"]
	// Limits in the client's environment are not the server's.
	bridge := harness.Command(agent.home, []string{"VECTOR_SIGNER_SPEND_LIMIT_PER_TX=999000000"}, entry.Command, entry.Args...)
	signer, builder := harness.Signer{Client: harness.ConnectStdio(t, agent.as(bridge)), Address: address}, harness.StartBuilder(t)
	payFromNewWallet(t, builder, signer)
	payee := newDesk(t).init()
	large := builder.OK("vector_build_send_apex", harness.Args{"changeAddress": address, "recipientAddress": payee, "amount": 20})
	hash := large.Get("txHash").String()
	assert.Contains(t, signer.Refused("vector_signer_sign", harness.HandOff(large)).Text, "sudo -u daemon vector-signer approve")

	agent.program("cat", owner.path(storedKey)).failedWith("Permission denied")
	agent.program("tee", policy).failedWith("Permission denied")
	require.NotZero(t, agent.run("approve", hash, "--yes").exitCode)
	agent.env = append(agent.env, "VECTOR_SIGNER_AUDIT_LOG_PATH="+owner.path(".local/state/vector-signer/audit.db"), "XDG_CONFIG_HOME="+owner.path(".config"))
	agent.run("approve", hash, "--yes").failedWith("permission denied")
	for _, tool := range signer.Tools() {
		assert.NotRegexp(t, "approve|resume|policy", tool.Name)
	}
	signer.Refused("vector_signer_sign", harness.HandOff(large))

	owner.run("approve", hash, "--yes").succeeded()
	builder.Await(builder.Submit(signer, large))
	assert.EqualValues(t, 20_000_000, builder.Balance(payee))

	require.NoError(t, server.Cmd.Process.Signal(syscall.SIGTERM))
	<-server.Exited()
	<-signer.Process.Exited()
	assert.Zero(t, server.Cmd.ProcessState.ExitCode(), server.Log())
	assert.Equal(t, 14, signer.Process.Cmd.ProcessState.ExitCode())
}
