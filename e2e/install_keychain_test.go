//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
)

// privateBus has no service directory, so it starts nothing by itself.
const privateBus = `<busconfig><type>session</type><listen>ADDRESS</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// desktopDesk has a session bus of its own, and returns a function that starts
// GNOME Keyring on it, unlocked.
func desktopDesk(t *testing.T) (d desk, startKeyring func() *harness.Process) {
	for _, program := range []string{"dbus-daemon", "dbus-send", "gnome-keyring-daemon"} {
		_, err := exec.LookPath(program)
		skiptest.Unless(t, err == nil, program)
	}
	d = newDesk(t)
	address := "unix:path=" + d.path("bus")
	d.env = []string{"DBUS_SESSION_BUS_ADDRESS=" + address, "XDG_RUNTIME_DIR=" + d.home}
	require.NoError(t, os.WriteFile(d.path("bus.conf"), []byte(strings.Replace(privateBus, "ADDRESS", address, 1)), 0o600))
	awaitAnswer := func(destination, path, method string, args ...string) {
		require.Eventually(t, func() bool {
			return harness.Command(d.home, d.env, "dbus-send", append([]string{"--print-reply", "--dest=" + destination, path, method}, args...)...).Run() == nil
		}, time.Minute, 20*time.Millisecond)
	}
	harness.Start(t, harness.Command(d.home, nil, "dbus-daemon", "--nofork", "--config-file", "bus.conf"))
	awaitAnswer("org.freedesktop.DBus", "/", "org.freedesktop.DBus.GetId")

	return d, func() *harness.Process {
		cmd := harness.Command(d.home, d.env, "gnome-keyring-daemon", "--foreground", "--components=secrets", "--unlock")
		cmd.Stdin = strings.NewReader("password")
		keyring := harness.Start(t, cmd)
		awaitAnswer("org.freedesktop.secrets", "/org/freedesktop/secrets/collection/login",
			"org.freedesktop.DBus.Properties.Get", "string:org.freedesktop.Secret.Collection", "string:Locked")
		return keyring
	}
}

func TestKeychain(t *testing.T) {
	t.Parallel()
	d, startKeyring := desktopDesk(t)
	keyring := startKeyring()
	made := d.run("init", "--mnemonic-out", "words").succeeded()
	address := strings.TrimSpace(made.stdout)
	assert.Contains(t, made.stderr, "in the OS keychain")
	assert.JSONEq(t, `{"version": 1, "account": 0, "place": "keychain", "address": "`+address+`"}`, d.read(storedKey))
	assert.Equal(t, d.addressOf(d.read("words")), made.stdout)

	keyring.Kill()
	d.run().failedWith("keychain cannot be used")
	d.run("init", "--mnemonic-out", "more").failedWith("never overwritten")

	startKeyring()
	signer := harness.Signer{Client: harness.ConnectStdio(t, d.command()), Address: address}
	assert.Contains(t, signer.OK("vector_signer_get_address", nil).Text, "keychain")
	assert.Empty(t, openSockets(t, signer.Process), "the bus could start programs for a confined signer")
	payFromNewWallet(t, harness.StartBuilder(t), signer)

	clear := d.read(storedKey)
	d.withPassphrase().asOwner("seal").succeeded()
	d.run("lock").succeeded()
	d.write(storedKey, clear)
	d.run("address").failedWith("not found")
}

func TestNoSecretService(t *testing.T) {
	t.Parallel()
	d, _ := desktopDesk(t)
	made := d.run("init", "--mnemonic-out", "words").succeeded()
	assert.Contains(t, made.stderr, "private file")
	assert.Equal(t, made.stdout, d.run("address").succeeded().stdout)
}
