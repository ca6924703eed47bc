package e2e

import (
	"encoding/json/jsontext"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
)

func TestEscrowsAreAcceptedAndReclaimedWithNoBudgetLeft(t *testing.T) {
	seller := newStage(t, instantBlocks)
	policy := filepath.Join(t.TempDir(), "policy.toml")
	require.NoError(t, os.WriteFile(policy, []byte("payees = ['"+seller.signer.Address+"']"), 0o600))
	buyer := seller
	buyer.signer = harness.StartSigner(t, "VECTOR_SIGNER_POLICY_FILE="+policy)
	seller.give(100 * oneAP3X)
	buyer.give(100 * oneAP3X)

	key := seller.signer.OK("vector_signer_get_public_key", nil)
	did := seller.run("vector_build_identity_register", harness.Args{
		"controller": key.Get("publicKey").Str, "name": "echo", "capabilities": []string{"echo"},
		"keys":    []harness.Args{{"key": key.Get("publicKey").Str, "purposes": []string{"transaction"}}},
		"parties": []harness.Args{{"role": "Accountable", "signer": "controller"}},
	}).Get("did").Str
	advert := harness.Args{"advert_ref": seller.run("vector_build_marketplace_advert_post", harness.Args{
		"did": did, "capability_id": "echo", "model": "echo", "endpoint_url": "http://127.0.0.1:1", "max_output_tokens": 0,
		"max_processing_ms": 600_000, "price_lovelace": 8_000_000, "supplier_bond_lovelace": 1_000_000, "buyer_bond_lovelace": 1_000_000,
	}).Get("advert_ref").Str}
	claimed := func(payload string) (harness.Args, cardano.Hash32) {
		posted := buyer.run("vector_build_marketplace_post_escrow", advert, harness.Args{"payload": payload})
		escrow, prompt := harness.Args{"escrow_ref": posted.Get("escrow_ref").Str}, cardano.Must[cardano.Hash32](posted.Get("prompt_hash").Str)
		seller.run("vector_build_marketplace_claim", escrow, advert, harness.Args{"prompt_hash": prompt})
		return escrow, prompt
	}
	served, prompt := claimed("one")
	abandoned, _ := claimed("two")
	message, err := receipt.Receipt{
		PromptHash: prompt, Model: "echo", AgentDID: did,
		Supplier: cardano.Must[cardano.Hash28](key.Get("keyHash").Str), Escrow: cardano.Must[cardano.OutRef](served["escrow_ref"].(string)),
	}.Message()
	require.NoError(t, err)
	unsigned := harness.Args{"receipt": jsontext.Value(message)}
	before := committedBy(seller.signer)
	submitted := seller.run("vector_build_marketplace_submit", served, unsigned,
		harness.Args{"receipt_signature": seller.signer.OK("vector_signer_sign_receipt", unsigned).Get("signature").Str})
	assert.Less(t, committedBy(seller.signer)-before, 2*feesOf(submitted), "the escrow was charged with the claim")

	require.NoError(t, os.WriteFile(policy, []byte("daily_ap3x = 0\npayees = []"), 0o600))
	before = committedBy(buyer.signer)
	buyer.run("vector_build_marketplace_accept", served)
	buyer.chain.Advance(900)
	buyer.run("vector_build_marketplace_reclaim", abandoned)
	assert.LessOrEqual(t, committedBy(buyer.signer), before)
}
