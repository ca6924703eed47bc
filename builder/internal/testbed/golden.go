package testbed

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

var updateGolden = flag.Bool("update-golden", false, "rewrite the golden files; VECTOR_SCRIPTS_DIR must hold mainnet's validators")

// GoldenTime is where a Golden chain's clock stands until it is advanced.
var GoldenTime = time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)

// Golden is a chain that compares the transactions of a test with those that the
// deployed validators accepted, kept in testdata/<test>.golden. So a run on the
// stand-ins still shows that the builds would pass on mainnet.
type Golden struct {
	*Chain
	names *aliases
	text  strings.Builder
}

// StartGolden serves a chain whose clock stands still, so that times repeat.
func StartGolden(t testing.TB) *Golden {
	t.Helper()
	genesis := Genesis(t)
	if genesis.Network.Deployment.Identity.Registry.IsZero() {
		skiptest.Because(t, "VECTOR_SCRIPTS_DIR holds testnet's validators, which are only the first generation")
	}
	require.False(t, *updateGolden && genesis.Network == network.Devnet, "only the deployed validators can write a golden file: set VECTOR_SCRIPTS_DIR")
	g := &Golden{
		Chain: StartWith(t, devnet.Config{Genesis: genesis, Clock: func() time.Time { return GoldenTime }}),
		names: newAliases(genesis.Network.Deployment),
	}
	t.Cleanup(g.compare)
	return g
}

// Alias names bytes that differ from one deployment to another, such as a signature
// of an identifier. Script hashes, transaction hashes and minted names need none.
func (g *Golden) Alias(name string, content []byte) { g.names.add(name, content) }

// Submit signs a transaction, has the chain accept it, and records it as the step.
func (g *Golden) Submit(step string, unsigned []byte, signers ...Wallet) cardano.Hash32 {
	g.t.Helper()
	signed := unsigned
	for _, signer := range signers {
		signed = signer.Sign(g.t, signed)
	}
	decoded, err := tx.Decode(signed)
	require.NoError(g.t, err)
	named, err := g.Client.UTxOsByRef(g.t.Context(), slices.Concat(decoded.Body.ReferenceInputs, decoded.Body.Inputs, decoded.Body.Collateral)...)
	require.NoError(g.t, err)
	require.NoError(g.t, g.Client.Submit(g.t.Context(), signed), step)
	g.t.Logf("%s: fee %d", step, decoded.Body.Fee)
	description, err := g.names.describe(decoded, named, g.Env().Timeline)
	require.NoError(g.t, err)
	fmt.Fprintf(&g.text, "# %s\n%s\n", step, description)
	return decoded.Body.Hash
}

func (g *Golden) compare() {
	if g.t.Failed() {
		return
	}
	path := filepath.Join("testdata", strings.ReplaceAll(g.t.Name(), "/", "-")+".golden")
	if *updateGolden {
		assert.NoError(g.t, os.MkdirAll("testdata", 0o755))
		assert.NoError(g.t, os.WriteFile(path, []byte(g.text.String()), 0o644))
		return
	}
	accepted, err := os.ReadFile(path)
	if assert.NoError(g.t, err) {
		assert.Equal(g.t, string(accepted), g.text.String(), "if the change is meant, run the test on the deployed validators with -update-golden")
	}
}
