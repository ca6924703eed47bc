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
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

// startJournalled gives an agent with a fixed wallet on a new chain, and its journal's path.
func startJournalled(t *testing.T) (harness.Devnet, harness.Builder, string) {
	t.Helper()
	words := filepath.Join(t.TempDir(), "mnemonic")
	require.NoError(t, os.WriteFile(words, []byte(strings.Repeat("abandon ", 11)+"about"), 0o600))
	chain, folder := harness.StartChain(t, instantBlocks), t.TempDir()
	_, agent := chain.Wallet("VECTOR_SIGNER_MNEMONIC_FILE="+words, "VECTOR_JOURNAL_DIR="+folder)
	return chain, agent, filepath.Join(folder, "journal-"+agent.OK("vector_get_network_status", nil).Get("chainId").Str+".db")
}

// The stored journal holds one payment and one hire, as release 0.2.0 wrote them. It is
// made only if it is missing, so a new format gets a new path here.
func TestAJournalOfFormat1Opens(t *testing.T) {
	t.Parallel()
	const stored = "testdata/format2/journal.db"
	invoice, job := harness.Args{"to": shop, "amount": 5, "idempotencyKey": "invoice"}, harness.Job("job", "hello")

	content, err := os.ReadFile(stored)
	if errors.Is(err, fs.ErrNotExist) && *update {
		chain, agent, path := startJournalled(t)
		chain.Supplier(harness.Shout)
		agent.OK("vector_pay", invoice)
		agent.OK("vector_hire", job)
		agent.Process.Kill()
		content, err = os.ReadFile(path)
		require.NoError(t, os.WriteFile(stored, content, 0o600))
	}
	require.NoError(t, err)

	_, agent, path := startJournalled(t)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	paid := agent.OK("vector_pay", invoice)
	assert.Equal(t, "confirmed", paid.Get("status").Str)
	assert.Zero(t, agent.Balance(shop), "the key is remembered, so nothing is paid on this chain")
	assert.EqualValues(t, 5*oneAP3X, agent.OK("vector_get_transaction", harness.Args{"txHash": paid.Get("txHash").Str}).Get("outputs.0.lovelace").Int())
	assert.Equal(t, `["done","valid","HELLO"]`, agent.OK("vector_hire", job).Get("[status,receipt,result]").Raw)
}

// The stored drafts hold one build that nobody signed, and are likewise made only if missing.
func TestDraftsOfFormat1Open(t *testing.T) {
	t.Parallel()
	const stored = "testdata/format2/journal-drafts"
	draftsOf := func(journal string) string { return strings.TrimSuffix(journal, ".db") + "-drafts" }
	if _, err := os.Stat(stored); errors.Is(err, fs.ErrNotExist) && *update {
		_, agent, path := startJournalled(t)
		agent.OK(sendCoin, harness.Args{"recipientAddress": shop, "amount": 5})
		require.NoError(t, os.CopyFS(stored, os.DirFS(draftsOf(path))))
	}
	builds, err := filepath.Glob(stored + "/v1/builds/*")
	require.NoError(t, err)
	require.Len(t, builds, 1)
	build, err := os.ReadFile(builds[0])
	require.NoError(t, err)

	_, agent, path := startJournalled(t)
	require.NoError(t, os.CopyFS(draftsOf(path), os.DirFS(stored)))
	found := agent.OK("vector_get_transaction", harness.Args{"txHash": gjson.GetBytes(build, "details").Str})
	assert.Equal(t, "unsubmitted", found.Get("status").Str)
	assert.EqualValues(t, 5*oneAP3X, found.Get("outputs.0.lovelace").Int())
}
