package e2e

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

// The stored journal holds one payment and one hire, as release 0.2.0 wrote them. It is
// made only if it is missing, so a new format gets a new path here.
func TestAJournalOfFormat1Opens(t *testing.T) {
	t.Parallel()
	const stored = "testdata/format2/journal.db"
	words := filepath.Join(t.TempDir(), "mnemonic")
	require.NoError(t, os.WriteFile(words, []byte(strings.Repeat("abandon ", 11)+"about"), 0o600))
	start := func() (harness.Devnet, harness.Builder, string) {
		chain, folder := harness.StartChain(t, instantBlocks), t.TempDir()
		_, agent := chain.Wallet("VECTOR_SIGNER_MNEMONIC_FILE="+words, "VECTOR_JOURNAL_DIR="+folder)
		return chain, agent, filepath.Join(folder, "journal-"+agent.OK("vector_get_network_status", nil).Get("chainId").Str+".db")
	}
	invoice, job := harness.Args{"to": shop, "amount": 5, "idempotencyKey": "invoice"}, harness.Job("job", "hello")

	content, err := os.ReadFile(stored)
	if errors.Is(err, fs.ErrNotExist) && *update {
		chain, agent, path := start()
		chain.Supplier(harness.Shout)
		agent.OK("vector_pay", invoice)
		agent.OK("vector_hire", job)
		agent.Process.Kill()
		content, err = os.ReadFile(path)
		require.NoError(t, os.WriteFile(stored, content, 0o600))
	}
	require.NoError(t, err)

	_, agent, path := start()
	require.NoError(t, os.WriteFile(path, content, 0o600))
	paid := agent.OK("vector_pay", invoice)
	assert.Equal(t, "confirmed", paid.Get("status").Str)
	assert.Zero(t, agent.Balance(shop), "the key is remembered, so nothing is paid on this chain")
	assert.EqualValues(t, 5*oneAP3X, agent.OK("vector_get_transaction", harness.Args{"txHash": paid.Get("txHash").Str}).Get("outputs.0.lovelace").Int())
	assert.Equal(t, `["done","valid","HELLO"]`, agent.OK("vector_hire", job).Get("[status,receipt,result]").Raw)
}
