package validators_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

func TestFetchedScriptsAreReadBackWithoutTheChain(t *testing.T) {
	c := testbed.Start(t)
	deployment, err := c.Kit.Deployment(t.Context())
	require.NoError(t, err)
	folder := validators.Folder(filepath.Join(t.TempDir(), "scripts"))
	files, err := folder.Fetch(t.Context(), c.Client, deployment)
	require.NoError(t, err)
	require.Len(t, files, len(deployment.Contracts()))

	saved, err := os.ReadFile(files[0])
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(files[0], []byte("\ufeff"+strings.ToUpper(strings.TrimSpace(string(saved)))+"\r\n"), 0o600))
	for _, contract := range deployment.Contracts() {
		script, err := validators.NewSource(nil, folder).Script(t.Context(), contract.Hash)
		require.NoError(t, err)
		assert.Equal(t, contract.Hash, script.Hash())
	}

	require.NoError(t, os.WriteFile(files[1], saved, 0o600))
	_, err = validators.NewSource(c.Client, folder).Script(t.Context(), deployment.ProposalSpend)
	assert.Equal(t, validators.Unavailable, fault.CodeOf(err))
}

func TestOnlyAPlainOutputIsReferenced(t *testing.T) {
	c := testbed.Start(t)
	deployment, err := c.Kit.Deployment(t.Context())
	require.NoError(t, err)
	published, err := c.Client.UTxOsAt(t.Context(), validators.Addresses(deployment.CritiqueMint)...)
	require.NoError(t, err)
	source := validators.NewSource(c.Client, "")
	found, err := source.Find(t.Context(), deployment.CritiqueMint, published)
	require.NoError(t, err)
	assert.Equal(t, &published[0], found.Reference)

	published[0].Datum = []byte{0x80}
	found, err = source.Find(t.Context(), deployment.CritiqueMint, published)
	require.NoError(t, err)
	assert.Nil(t, found.Reference)
	assert.Equal(t, deployment.CritiqueMint, found.Script.Hash())
}

func TestGenesisRefusesAFolderThatIsWrong(t *testing.T) {
	folder := t.TempDir()
	genesis, err := validators.NewGenesis(validators.Folder(folder))
	require.NoError(t, err)
	assert.Equal(t, network.Devnet, genesis.Network)

	_, err = validators.NewGenesis(validators.Folder(filepath.Join(folder, "absent")))
	require.ErrorContains(t, err, "VECTOR_SCRIPTS_DIR")
	require.NoError(t, os.WriteFile(filepath.Join(folder, network.Testnet.Deployment.Registry.String()+".hex"), []byte("4100"), 0o600))
	_, err = validators.NewGenesis(validators.Folder(folder))
	assert.ErrorContains(t, err, "holds another script")
}
