package e2e

import (
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// capped runs cmd with 128 MiB to write in, where the system enforces that.
func capped(cmd *exec.Cmd) *exec.Cmd {
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -d 131072; exec "$0" "$@"`}, cmd.Args...)
	// Each thread that runs takes memory of its own.
	cmd.Env = append(cmd.Env, "GOMAXPROCS=2")
	return cmd
}

type endlessInput struct{}

func (endlessInput) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte("a"), len(p))), nil
}

func refusesEndlessInput(t *testing.T, cmd *exec.Cmd, cause string) {
	cmd.Stdin = io.LimitReader(endlessInput{}, 1<<30)
	output, err := capped(cmd).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), cause)
}

func TestAMisplacedSecretIsNotRepeated(t *testing.T) {
	signer, words := harness.StartSigner(t), strings.Fields(harness.NewMnemonic(t))
	mistyped := strings.Join(words[:5], ", ") + " xyzzy " + strings.Join(words[6:12], ", ")
	for _, secret := range []string{strings.Join(words, " "), strings.ToUpper(mistyped), "ed25519e_sk1" + strings.Repeat("qpzry9x8", 13)} {
		commands := []*exec.Cmd{
			signer.Owner(secret), signer.Owner("sign", secret), signer.Owner("log", "--last="+secret),
			signer.Owner(append([]string{"address"}, strings.Fields(secret)...)...),
		}
		for _, name := range []string{"VECTOR_SIGNER_AUDIT_LOG_PATH", "VECTOR_SIGNER_POLICY_FILE"} {
			cmd := signer.Owner()
			cmd.Env, cmd.Dir = append(cmd.Env, name+"="+secret), t.TempDir()
			commands = append(commands, cmd)
		}
		for _, cmd := range commands {
			output, err := cmd.CombinedOutput()
			require.Error(t, err)
			assert.Contains(t, string(output), "seems to hold a mnemonic or a private key")
			assert.NotContains(t, string(output), secret[:15])
		}
	}
	ownerRuns(t, signer, "pause", "--reason", "please hold all payment until I can check that this invoice from the supplier is real and correct")
}

func TestInputPastALimitIsRefusedUnderAMemoryCap(t *testing.T) {
	signer := harness.StartSigner(t)
	builder := func(...string) *exec.Cmd {
		return harness.Command(t.TempDir(), []string{"VECTOR_NETWORK=devnet"}, harness.Binary(t, "vector-builder"), "--stdio")
	}
	refusesEndlessInput(t, signer.Owner("sign"), "far more than a transaction")

	const most = tool.MaxMessage - 1000
	quoted := func(text string) string { return `"` + text + `"` }
	causes := map[string]string{
		"max nested level":    quoted(strings.Repeat("81", 60_000) + "00"),
		"exceeded max number": quoted("84a1009b0000000fffffffff"),
		"ends too soon":       quoted("845b0000000fffffffff"),
		"the most that is":    quoted(strings.Repeat("81", most/2)),
		"4194304 bytes":       quoted(strings.Repeat("81", most)),
		"Parse error":         strings.Repeat("[", most/2) + strings.Repeat("]", most/2),
		`"id":1,"error":{"code":-32600,"message":"The message is too large: the most is 100000 JSON tokens`: "[" + strings.Repeat("{},", most/3) + "0]",
	}
	for name, program := range map[string]func(...string) *exec.Cmd{"vector_signer_sign": signer.Owner, "vector_dry_run": builder} {
		t.Run(name, func(t *testing.T) {
			refusesEndlessInput(t, program(), "did not end within")
			for cause, value := range causes {
				cmd := capped(program())
				cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":{"txCbor":%s}}}
{"jsonrpc":"2.0","id":"next","method":"ping"}`, name, value))
				output, err := cmd.CombinedOutput()
				require.NoError(t, err, "%s: %.1000s", cause, output)
				assert.Contains(t, string(output), cause)
				assert.Contains(t, string(output), `"id":"next"`)
			}
		})
	}
}
