package e2e

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

func TestTheBuilderLinksNothingThatHoldsKeys(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-deps", "./builder/cmd/vector-builder")
	list.Dir = harness.Root()
	packages, err := list.Output()
	require.NoError(t, err)
	require.Contains(t, string(packages), "/builder/internal/txbuild\n")
	assert.NotRegexp(t, `vector-mcp/signer|bip39|bip32|keyring`, string(packages))
}
