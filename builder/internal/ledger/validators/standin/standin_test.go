package standin_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators/standin"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// After a change to the sources, copy the new hashes into pkg/network. The
// module's scripts contain the registry's hash, so that one comes first.
func TestSourcesHaveThePublishedHashes(t *testing.T) {
	scripts, err := standin.ByName()
	require.NoError(t, err)
	contracts := network.Devnet.Deployment.Contracts()
	assert.Len(t, scripts, len(contracts))
	for name, script := range scripts {
		isPublished := slices.ContainsFunc(contracts, func(contract network.Contract) bool { return contract.Hash == script.Hash() })
		assert.True(t, isPublished, "%s has hash %s", name, script.Hash())
	}
}
