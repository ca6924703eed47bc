package e2e

import (
	"crypto/ed25519"
	"debug/buildinfo"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

func TestTheSignerLinksFewModulesAndNoLedgerLibrary(t *testing.T) {
	t.Parallel()
	info, err := buildinfo.ReadFile(harness.Binary(t, "vector-signer"))
	require.NoError(t, err)
	t.Logf("%d modules beside its own", len(info.Deps))
	assert.Less(t, len(info.Deps), 32)
	assert.NotContains(t, info.String(), "blinklabs")
}

func TestTheBuilderVerifiesTheSignersMessage(t *testing.T) {
	t.Parallel()
	builder, signer := harness.StartBuilder(t), harness.StartSigner(t)
	const text = "Log in to example.org\nNonce: 42\n"
	signed := signer.OK("vector_signer_sign_message", harness.Args{"message": text})
	verify := func(message, address string) harness.Result {
		return builder.OK("vector_verify_message", harness.Args{"signature": signed.Get("signature").Str, "key": signed.Get("key").Str, "message": message, "address": address})
	}
	good, public := verify(text, signer.Address), signer.OK("vector_signer_get_public_key", nil)
	assert.True(t, good.Get("valid").Bool())
	assert.Equal(t, public.Get("[address,publicKey,keyHash]").Raw, good.Get("[address,publicKey,keyHash]").Raw)
	assert.Contains(t, public.Text, "Key hash (blake2b-224, hex): "+good.Get("keyHash").Str)
	assert.Contains(t, verify(strings.TrimSpace(text), signer.Address).Text, "NOT VALID: another message")
	assert.Contains(t, verify(text, cardano.EnterpriseAddress(cardano.Hash28{1}).String()).Text, "NOT VALID: it was signed by")
	assert.Equal(t, "invalid_argument", builder.Refused("vector_verify_message", harness.Args{"signature": "00", "key": "00"}).Code())

	signer.OK("vector_signer_pause", nil)
	assert.Equal(t, "refused", signer.Refused("vector_signer_sign_message", harness.Args{"message": text}).Code())
}

func TestTheSignerPutsEnvelopesAndReceiptsTogetherItself(t *testing.T) {
	t.Parallel()
	signer := harness.StartSigner(t)
	requireSigns := func(signed harness.Result, message []byte) {
		key, signature := cardano.Must[cardano.Hex](signed.Get("publicKey").Str), cardano.Must[cardano.Hex](signed.Get("signature").Str)
		require.True(t, ed25519.Verify([]byte(key), message, signature))
	}
	party := signer.OK("vector_signer_get_public_key", harness.Args{"key": "party-3"})
	assert.False(t, party.Get("address").Exists())
	a := records.Attestation{
		Subject: cardano.Hash32{1}, IssuerID: &cardano.Hash32{2}, Digest: cardano.Hash32{3}, IssuedAt: 1_800_000_000_000, Format: new(int64(50)),
		Issuer: cardano.Must[records.PublicKey](party.Get("publicKey").Str),
	}
	requireSigns(signer.OK("vector_signer_sign_attestation", harness.Args{
		"key": "party-3", "subject": records.Canonical(a.Subject), "issuer_did": a.IssuerID, "digest": a.Digest, "issued_at": a.IssuedAt, "format": 50,
	}), a.Envelope())

	supplier, _ := cardano.Must[cardano.Address](signer.Address).PaymentKey()
	r := receipt.Receipt{Model: "echo", WallclockMS: 12, Supplier: supplier, AgentDID: "did:vector:" + strings.Repeat("ab", 32)}
	message, err := r.Message()
	require.NoError(t, err)
	requireSigns(signer.OK("vector_signer_sign_receipt", harness.Args{"receipt": r}), message)
}
