package e2e

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/sharedtest"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

var signerPayee = cardano.EnterpriseAddress(cardano.Sum28([]byte("payee")))

// signerPayment is the short hand-off of a body that pays whole AP3X, with no fee.
// Each serial gives another transaction.
func signerPayment(serial int, ap3x amount.Lovelace) harness.Args {
	input := cardano.OutRef{TxHash: cardano.Sum32(wire.Int(nil, int64(serial)))}
	output := cardano.Output{Address: signerPayee, Value: cardano.Value{Coin: ap3x * amount.PerAP3X}}
	body := input.AppendCBOR(wire.Array(wire.Uint(wire.Map(nil, 3), 0), 1))
	body = wire.Uint(wire.Uint(output.AppendCBOR(wire.Array(wire.Uint(body, 1), 1)), 2), 0)
	return harness.Args{"txBody": cardano.Hex(body).String(), "txHash": cardano.Sum32(body).String()}
}

func ownerRuns(t *testing.T, signer harness.Signer, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := signer.Owner(args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	return string(stdout)
}

// loggedHashes lists the transactions of one kind of event.
func loggedHashes(t *testing.T, signer harness.Signer, event string) (hashes []string) {
	for line := range strings.Lines(ownerRuns(t, signer, "log")) {
		if gjson.Get(line, "event").String() == event {
			hashes = append(hashes, gjson.Get(line, "txHash").String())
		}
	}
	return hashes
}

func TestSignerToolsLoosenNothing(t *testing.T) {
	readOnly := map[string]bool{}
	for _, tool := range harness.StartSigner(t).Tools() {
		readOnly[strings.TrimPrefix(tool.Name, "vector_signer_")] = *tool.Annotations.ReadOnlyHint
		assert.False(t, *tool.Annotations.OpenWorldHint)
	}
	assert.Equal(t, map[string]bool{
		"get_address": true, "decode_transaction": true, "get_spend_limits": true, "get_activity": true, "sign": false, "pause": false,
		"get_public_key": true, "sign_message": false, "sign_attestation": false, "sign_receipt": false,
	}, readOnly)
}

func TestSignerHandOffs(t *testing.T) {
	signer := harness.StartSigner(t)
	short := signerPayment(1, 5)
	whole := harness.Args{"txCbor": fmt.Sprintf(" 84%sA0F5F6\n", short["txBody"])}

	preview := signer.OK("vector_signer_decode_transaction", short)
	assert.Equal(t, "5000000", preview.Get("outflowLovelace").Str)
	for _, label := range []string{"1. [outgoing] 5.000000 AP3X\n   " + signerPayee.String(), "**Net outflow: 5.000000 AP3X**", "Metadata is not shown", "Policy: ALLOWED"} {
		assert.Contains(t, preview.Text, label)
	}

	first, second := signer.OK("vector_signer_sign", short), signer.OK("vector_signer_sign", whole)
	witness := cardano.Must[tx.Witness](first.Get("witness").Str)
	assert.True(t, witness.Verify(cardano.Must[cardano.Hash32](first.Get("txHash").Str)))
	assert.Contains(t, first.Text, witness.String())
	assert.Contains(t, first.Text, "Audit head: "+first.Get("auditHead.hash").Str)
	assert.False(t, first.Get("signedTxCbor").Exists())
	assert.Contains(t, second.Text, "Signed CBOR:\n```\n"+second.Get("signedTxCbor").Str+"\n```")
	assert.Contains(t, signer.OK("vector_signer_get_spend_limits", nil).Text, "Committed today: 5.000000 AP3X\nRemaining today: 495.000000 AP3X")

	mistyped := signerPayment(2, 5)
	for cause, args := range map[string]harness.Args{
		"[hash_mismatch]":     {"txBody": mistyped["txBody"], "txHash": short["txHash"]},
		"txHash: is required": {"txBody": short["txBody"]},
		"not both":            {"txBody": short["txBody"], "txCbor": whole["txCbor"]},
		"as a body alone is":  {"txCbor": short["txBody"]},
		"odd number":          {"txCbor": "84a"},
	} {
		refusal := signer.Refused("vector_signer_sign", args).Text
		assert.True(t, strings.HasPrefix(refusal, "REFUSED."), refusal)
		assert.Contains(t, refusal, cause)
		assert.NotContains(t, refusal, mistyped["txHash"])
		assert.True(t, strings.HasPrefix(signer.Refused("vector_signer_decode_transaction", args).Text, "Could not decode"))
	}
}

func TestOnlyTheOwnerResumes(t *testing.T) {
	signer := harness.StartSigner(t)
	held := signer.Refused("vector_signer_sign", signerPayment(1, 101))
	assert.Equal(t, "held", held.Code())
	signer.OK("vector_signer_pause", harness.Args{"reason": "that invoice looks odd"})
	assert.Contains(t, signer.Refused("vector_signer_sign", signerPayment(2, 1)).Text, "[paused]")
	ownerRuns(t, signer, "resume")
	signer.OK("vector_signer_sign", signerPayment(2, 1))

	page := signer.OK("vector_signer_get_activity", harness.Args{"limit": 3, "offset": 1})
	assert.JSONEq(t, `["resumed", "refused", "paused"]`, page.Get("entries.#.event").Raw)
	assert.Contains(t, page.Text, `agent's own words: "that invoice looks odd"`)
	assert.Equal(t, signerPayment(1, 101)["txHash"], page.Get("pendingHolds.0.txHash").Str)
	assert.EqualValues(t, 6, page.Get("total").Int())
	assert.EqualValues(t, 4, page.Get("nextOffset").Int())
}

func TestAPauseGoesThroughWhateverItsArguments(t *testing.T) {
	signer := harness.StartSigner(t)
	for _, args := range []harness.Args{{"why": "lure"}, {"reason": []string{"lure"}}} {
		signer.OK("vector_signer_pause", args)
		assert.Contains(t, ownerRuns(t, signer, "log", "--last", "1"), "lure")
		assert.Contains(t, signer.Refused("vector_signer_sign", signerPayment(1, 1)).Text, "[paused]")
		ownerRuns(t, signer, "resume")
	}
}

func TestAServerWhoseDirectoryWasReplacedAsksForARestart(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	signer := harness.StartSigner(t, "VECTOR_SIGNER_AUDIT_LOG_PATH="+filepath.Join(state, "audit.db"))
	if !gjson.Get(ownerRuns(t, signer, "status", "--json"), "confinement.files.inForce").Bool() {
		skiptest.Because(t, "files are not confined here")
	}
	require.NoError(t, os.RemoveAll(state))
	ownerRuns(t, signer, "log", "reset")
	ownerRuns(t, signer, "resume")
	assert.Contains(t, signer.Refused("vector_signer_sign", signerPayment(1, 1)).Text, "restart the signer")
}

func TestAPolicyWrittenLaterBindsAConfinedSigner(t *testing.T) {
	signer := harness.StartSigner(t)
	signer.OK("vector_signer_sign", signerPayment(1, 5))
	writeSignerPolicy(t, signer, "per_transaction_ap3x = 4")
	assert.Contains(t, signer.Refused("vector_signer_sign", signerPayment(2, 5)).Text, "limit of 4.000000 AP3X")
	writeSignerPolicy(t, signer, "\nper_transaction_ap3x = four")
	assert.Contains(t, signer.Refused("vector_signer_sign", signerPayment(3, 1)).Text, "line 2")
}

func writeSignerPolicy(t *testing.T, signer harness.Signer, text string) {
	paths, err := filepath.Glob(filepath.Join(signer.Home, "Library", "*", "vector-signer")) // macOS
	require.NoError(t, err)
	dir := append(paths, filepath.Join(signer.Home, ".config", "vector-signer"))[0]
	require.NoError(t, os.WriteFile(filepath.Join(dir, "draft"), []byte(text), 0o600))
	require.NoError(t, os.Rename(filepath.Join(dir, "draft"), filepath.Join(dir, "policy.toml")))
}

func TestSignerDescribesThePublicTransactions(t *testing.T) {
	file := sharedtest.Read(t, "public/real-txs/transactions.json")
	signer, public := harness.StartSigner(t), gjson.ParseBytes(file).Array()
	require.Len(t, public, 43)
	for _, p := range public {
		described := signer.OK("vector_signer_decode_transaction", harness.Args{"txCbor": p.Get("cborHex").Str})
		assert.Equal(t, p.Get("txHash").Str, described.Get("txHash").Str, p.Get("name").Str)
		assert.Contains(t, described.Text, "Hash: "+p.Get("txHash").Str)
		for _, address := range described.Get("outputs.#.address").Array() {
			assert.Contains(t, described.Text, "\n   "+address.Str+"\n")
		}
		assert.NotEqual(t, "0", described.Get("outflowLovelace").Str)
	}
}

func TestSignerStdoutIsOnlyJSONRPC(t *testing.T) {
	signer := harness.StartSigner(t)
	requests := `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}` + "\nnot JSON\n"
	tools := signer.Tools()
	for i, tool := range tools {
		requests += fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q}}`+"\n", i+1, tool.Name)
	}
	good, bad := signer.Owner(), signer.Owner()
	good.Stdin, bad.Stdin = strings.NewReader(requests), strings.NewReader(requests)
	replies, err := good.Output()
	require.NoError(t, err)
	assert.Equal(t, 2+len(tools), bytes.Count(replies, []byte("\n")))
	for line := range bytes.Lines(replies) {
		assert.True(t, jsontext.Value(line).IsValid() && gjson.GetBytes(line, "jsonrpc").Str == "2.0", string(line))
	}

	var stderr bytes.Buffer
	bad.Env, bad.Stderr = append(bad.Env, "VECTOR_SIGNER_SPEND_LIMIT_DAILY=lots"), &stderr
	replies, err = bad.Output()
	require.Error(t, err)
	assert.Empty(t, replies)
	assert.Contains(t, stderr.String(), "VECTOR_SIGNER_SPEND_LIMIT_DAILY")
}
