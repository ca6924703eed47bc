package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const buildMint = "vector_build_mint"

func TestIssueATokenAndBurnIt(t *testing.T) {
	s := newStage(t, instantBlocks)
	s.give(20 * oneAP3X)
	minted := s.runApproved(buildMint, harness.Args{"assetName": "Gold", "quantity": 1000, "metadata": harness.Args{"name": "Gold", "image": "ipfs://x"}})
	policy := minted.Get("policyId").String()
	assert.Contains(t, s.OK("vector_get_transaction", harness.Args{"txHash": minted.Get("txHash").String()}).Text, "721")
	assert.Equal(t, "a11902d1a17838"+cardano.Hex(policy).String()+"a164476f6c64a265696d61676568697066733a2f2f78646e616d6564476f6c64", cardano.Hex(decoded(t, minted).AuxData).String())

	s.runApproved(buildMint, harness.Args{"assetName": minted.Get("fingerprint").String(), "quantity": -400})
	assert.Equal(t, "600", s.OK("vector_get_balance", harness.Args{"address": s.signer.Address}).Get("tokens.0.quantity").String())
	s.refuses(buildMint, s.own(harness.Args{"assetName": "Gold", "quantity": -601}), "insufficient_funds", "601")
	s.refuses(buildMint, s.own(harness.Args{"assetName": "Gold", "quantity": 0}), "invalid_argument", "quantity")
	s.refuses(buildMint, s.own(harness.Args{"assetName": "476f6c64", "quantity": 1}), "ambiguous_asset", "0x")
	s.refuses(buildMint, s.own(harness.Args{"assetName": strings.Repeat("€", 11), "quantity": 1}), "invalid_argument", "33 bytes")
}

func TestAPolicyClosesAtItsTime(t *testing.T) {
	s := newStage(t, instantBlocks)
	s.give(20 * oneAP3X)
	closes := time.Now().Add(20 * time.Minute).Truncate(time.Second)
	args := harness.Args{"assetName": "Ticket", "quantity": 1, "closesAt": closes.Format(time.RFC3339)}
	first, second := s.runApproved(buildMint, args), s.OK(buildMint, s.own(args))
	assert.True(t, first.Get("expiresAt").Time().Equal(closes))
	assert.Equal(t, first.Get("unit").String(), second.Get("unit").String())

	s.chain.Advance(21 * 60)
	s.refuses(buildMint, s.own(args), "invalid_argument", "has closed")
	s.refuses(buildAny, s.own(harness.Args{"mint": harness.Args{"policyId": first.Get("policyId").String(), "assetName": "Ticket", "quantity": 1}}), "ledger_rule", "validity interval")
}

func TestALabelledTokenIsShownAndAcceptedByName(t *testing.T) {
	s := newStage(t, instantBlocks)
	usdx := tokenNamed("\x00\x14\xdf\x10USDX", 10)
	s.give(20*oneAP3X, usdx)
	held := s.OK("vector_get_balance", harness.Args{"address": s.signer.Address})
	assert.Equal(t, "(333) USDX", held.Get("tokens.0.assetName").String())
	assert.Contains(t, held.Text, usdx.Asset.Fingerprint())

	send := harness.Args{"recipientAddress": shop, "amount": 1, "policyId": testPolicy}
	for _, naming := range []harness.Args{{"assetName": "USDX"}, {"assetName": "(333) USDX"}, {"assetName": usdx.Asset.Fingerprint(), "policyId": nil}} {
		built := s.OK("vector_build_send_tokens", s.own(send, naming))
		assert.Equal(t, usdx.Asset.String(), built.Get("token.unit").String())
		assert.Contains(t, s.signer.OK("vector_signer_decode_transaction", harness.HandOff(built)).Text, `(333) "USDX"`)
	}
	s.give(2*oneAP3X, tokenNamed("\x00\x06\x43\xb0USDX", 1))
	s.refuses("vector_build_send_tokens", s.own(send, harness.Args{"assetName": "USDX"}), "ambiguous_asset", usdx.Asset.Fingerprint())
}

func TestIssueATokenAndPayItTo300Addresses(t *testing.T) {
	s := newCourierStage(t, instantBlocks, false)
	s.give(700 * oneAP3X)
	unit := s.runApproved(buildMint, harness.Args{"assetName": "Points", "quantity": 3000}).Get("unit").String()

	policy := filepath.Join(t.TempDir(), "policy.toml")
	require.NoError(t, os.WriteFile(policy, fmt.Appendf(nil, "per_transaction_ap3x = 700\ndaily_ap3x = 700\n[[token]]\nunit = %q\nper_transaction = 3000\ndaily = 3000\n", unit), 0o600))
	s.signer.Env = append(s.signer.Env, "VECTOR_SIGNER_POLICY_FILE="+policy)
	payments := make([]harness.Args, 300)
	for n := range payments {
		payments[n] = harness.Args{"to": numberedPayee(n), "assets": harness.Args{unit: 10}}
	}
	assertAnswer(t, s.window().OK("vector_pay", harness.Args{"payments": payments, "idempotencyKey": "points"}), "confirmed", 2000)

	for n := range payments {
		require.Equal(t, "10", s.OK("vector_get_balance", harness.Args{"address": numberedPayee(n)}).Get("tokens.0.quantity").String())
	}
	assert.Empty(t, s.OK("vector_get_balance", harness.Args{"address": s.signer.Address}).Get("tokens").Array())
}
