package standin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators/standin"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// After a change to the sources, copy the new hashes into pkg/network. The
// module's scripts contain the registry's hash, so that one comes first.
func TestSourcesHaveThePublishedHashes(t *testing.T) {
	scripts, err := standin.Scripts()
	require.NoError(t, err)
	for i, published := range network.Devnet.Deployment.Scripts() {
		assert.Equal(t, published.String(), scripts[i].Hash().String())
	}
}
