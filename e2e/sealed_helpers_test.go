//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

const (
	passphrase = "marble ocean fiddle truck nine"
	policyFile = ".config/vector-signer/policy.toml"
	usualLog   = ".local/state/vector-signer/audit.db"
)

func (d desk) write(name, content string) {
	d.t.Helper()
	require.NoError(d.t, os.MkdirAll(filepath.Dir(d.path(name)), 0o700))
	require.NoError(d.t, os.WriteFile(d.path(name), []byte(content), 0o600))
}

// withPassphrase gives the owner a file for asOwner, and locks their wallet when the test ends.
func (d desk) withPassphrase() desk {
	d.write("passphrase", passphrase+"\n")
	d.t.Cleanup(func() { d.run("lock") })
	return d
}

// asOwner runs a command with the passphrase.
func (d desk) asOwner(args ...string) transcript {
	return d.run(append(args, "--passphrase-file", "passphrase")...)
}

// sealedDesk has an unlocked wallet under this policy, and an agent's client of it.
func sealedDesk(t *testing.T, policy string) (desk, harness.Signer) {
	d := newDesk(t, "VECTOR_NETWORK=devnet").withPassphrase()
	d.write(policyFile, policy)
	address := strings.TrimSpace(d.asOwner("init", "--mnemonic-out", "words").succeeded().stdout)
	return d, harness.Signer{Client: harness.ConnectStdio(t, d.command()), Address: address, Home: d.home, Env: d.env}
}

func (d desk) status(path string) gjson.Result {
	return gjson.Get(d.run("status", "--json").succeeded().stdout, path)
}

// held has the signer hold a payment, and gives its hash.
func held(t *testing.T, signer harness.Signer, payment harness.Args) string {
	t.Helper()
	refusal := signer.Refused("vector_signer_sign", payment)
	require.Equal(t, "held", refusal.Code(), refusal.Text)
	return fmt.Sprint(payment["txHash"])
}
