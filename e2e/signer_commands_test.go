package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// TestSignerCommands runs testdata/signer. Each script has the wallet of the
// signer's cases, and each case as NAME.hex and NAME.cbor, with its hash in ${NAME}.
func TestSignerCommands(t *testing.T) {
	file, err := os.ReadFile(filepath.Join(harness.Root(), "signer/internal/signertest/testdata/signer-cases.json"))
	require.NoError(t, err)
	suite, binaries := gjson.ParseBytes(file), filepath.Dir(harness.Binary(t, "vector-signer"))
	testscript.Run(t, testscript.Params{
		Dir: "testdata/signer",
		Setup: func(env *testscript.Env) (err error) {
			env.Setenv("PATH", binaries)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("TESTDATA", filepath.Join(harness.Root(), "e2e", "testdata"))
			env.Setenv("VECTOR_SIGNER_MNEMONIC", suite.Get("mnemonic").Str)
			env.Setenv("ADDRESS", suite.Get("address").Str)
			env.Setenv("NOW", time.Now().UTC().Format(time.RFC3339))
			for _, c := range suite.Get("cases").Array() {
				name, text := c.Get("name").Str, c.Get("txCbor").Str
				env.Setenv(name, c.Get("txHash").Str)
				err = errors.Join(err,
					os.WriteFile(filepath.Join(env.WorkDir, name+".hex"), []byte(text+"\n"), 0o600),
					os.WriteFile(filepath.Join(env.WorkDir, name+".cbor"), cardano.Must[cardano.Hex](text), 0o600))
			}
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE PROGRAM ARGS... is exec with an exact exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				failure, failed := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...))
				if !failed || strconv.Itoa(failure.ExitCode()) != args[0] {
					ts.Fatalf("wanted exit code %s, got %v", args[0], failure)
				}
			},
			// expand FILE fills in the file's variables.
			"expand": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
			},
			// keep NAME PATH sets a variable to a part of the JSON on standard output.
			"keep": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], gjson.Get(strings.TrimSpace(ts.ReadFile("stdout")), args[1]).String())
			},
		},
	})
}
