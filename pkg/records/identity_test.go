package records_test

import (
	"crypto/ed25519"
	"encoding/json/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/sharedtest"
)

type cases[T any] struct {
	Cases []T `json:"cases"`
}

type datumVector struct {
	Type  string      `json:"type"`
	CBOR  cardano.Hex `json:"cbor"`
	Value struct {
		Name        string             `json:"name"`
		Controller  records.PublicKey  `json:"controller"`
		CreatedAt   records.Timestamp  `json:"created_at"`
		Digest      cardano.Hash32     `json:"digest"`
		IssuerID    *cardano.Hash32    `json:"issuer_id"`
		ValidUntil  *records.Timestamp `json:"valid_until"`
		Actions     []string           `json:"actions"`
		NotAfter    records.Timestamp  `json:"not_after"`
		Remaining   int64              `json:"remaining"`
		Kind        string             `json:"kind"`
		Spent       uint64             `json:"spent"`
		PeriodStart records.Timestamp  `json:"period_start"`
	} `json:"value"`
}

type identityVectors struct {
	Addresses cases[struct {
		Script  string `json:"script"`
		Address string `json:"address"`
	}] `json:"addresses"`
	Identifiers cases[struct {
		TxID  cardano.Hash32 `json:"txId"`
		Index uint32         `json:"index"`
		ID    cardano.Hash32 `json:"id"`
	}] `json:"identifiers"`
	Mainnet   cases[datumVector] `json:"mainnet"`
	Datums    cases[datumVector] `json:"datums"`
	Documents cases[datumVector] `json:"documents"`
	VaultPay  struct {
		Before datumVector `json:"before"`
		After  datumVector `json:"after"`
	} `json:"vaultPay"`
	Redeemers cases[struct {
		Type string      `json:"type"`
		CBOR cardano.Hex `json:"cbor"`
	}] `json:"redeemers"`
	Envelopes cases[struct {
		Subject   cardano.Hash32    `json:"subject"`
		Issuer    records.PublicKey `json:"issuer"`
		IssuerID  *cardano.Hash32   `json:"issuer_id"`
		Format    *int64            `json:"format"`
		Digest    cardano.Hash32    `json:"digest"`
		IssuedAt  records.Timestamp `json:"issued_at"`
		Signed    cardano.Hex       `json:"signedBytes"`
		Signature cardano.Hex       `json:"envelope_sig"`
	}] `json:"envelopes"`
}

func readIdentityVectors(t *testing.T) (vectors identityVectors) {
	require.NoError(t, json.Unmarshal(sharedtest.Read(t, "data/identity-vectors.json"), &vectors))
	return vectors
}

func TestPublishedNamesAndEnvelopes(t *testing.T) {
	vectors, d := readIdentityVectors(t), network.Mainnet.Deployment
	scripts := map[string]cardano.Hash28{
		"identity": d.Identity.Registry.Hash, "attestation": d.Identity.Attestation.Hash, "delegation": d.Identity.Delegation.Hash,
		"vault": d.Market.Vault.Hash, "escrow": d.Market.Escrow.Hash, "configHolder": d.Identity.ConfigHolder, "legacyRegistry": d.Registry,
	}
	require.Len(t, vectors.Addresses.Cases, len(scripts))
	for _, c := range vectors.Addresses.Cases {
		assert.Equal(t, c.Address, cardano.ScriptAddress(scripts[c.Script]).String())
	}
	require.NotEmpty(t, vectors.Identifiers.Cases)
	for _, c := range vectors.Identifiers.Cases {
		assert.Equal(t, c.ID, records.IDOf(cardano.OutRef{TxHash: c.TxID, Index: c.Index}))
	}
	require.NotEmpty(t, vectors.Envelopes.Cases)
	for _, c := range vectors.Envelopes.Cases {
		envelope := records.Attestation{Subject: c.Subject, Issuer: c.Issuer, IssuerID: c.IssuerID, Format: c.Format, Digest: c.Digest, IssuedAt: c.IssuedAt}.Envelope()
		assert.Equal(t, c.Signed, cardano.Hex(envelope))
		assert.True(t, ed25519.Verify(c.Issuer[:], envelope, c.Signature))
	}
}

// sameBytes decodes a datum that must encode to the same bytes again.
func sameBytes[T any](t *testing.T, datum []byte, decode func([]byte) (T, error), encode func(T) []byte) T {
	t.Helper()
	record, err := decode(datum)
	require.NoError(t, err)
	assert.Equal(t, datum, encode(record))
	return record
}

func TestPublishedDatums(t *testing.T) {
	vectors, checked := readIdentityVectors(t), 0
	for _, c := range slices.Concat(vectors.Mainnet.Cases, vectors.Datums.Cases, vectors.Documents.Cases, []datumVector{vectors.VaultPay.Before, vectors.VaultPay.After}) {
		switch want := c.Value; c.Type {
		case "record":
			got := sameBytes(t, c.CBOR, records.Decode[records.Identity], records.Encode)
			assert.True(t, got.Name == want.Name && got.Controller == want.Controller && got.CreatedAt == want.CreatedAt, got)
		case "attestation":
			got := sameBytes(t, c.CBOR, records.Decode[records.Attestation], records.Encode)
			assert.Equal(t, want.Digest, got.Digest)
			assert.Equal(t, want.IssuerID, got.IssuerID)
			assert.Equal(t, want.ValidUntil, got.ValidUntil)
		case "delegation":
			got := sameBytes(t, c.CBOR, records.Decode[records.Delegation], records.Encode)
			assert.True(t, slices.Equal(got.Actions, want.Actions) && got.NotAfter == want.NotAfter && got.Remaining == want.Remaining, got)
		case "vault":
			got := sameBytes(t, c.CBOR, records.Decode[records.Vault], records.Encode)
			assert.True(t, got.Returned == (want.Kind == "Returned") && uint64(got.Spent) == want.Spent && got.PeriodStart == want.PeriodStart, got)
		default:
			continue
		}
		checked++
	}
	assert.Equal(t, 15, checked)
}

func TestPublishedRedeemers(t *testing.T) {
	filled := func(b string) cardano.Hash32 { return cardano.Must[cardano.Hash32](strings.Repeat(b, 32)) }
	others := [][]byte{
		records.RegisterRedeemer(cardano.OutRef{TxHash: filled("f1"), Index: 24}), records.AdoptRedeemer([]cardano.Hash32{filled("f2"), filled("f3")}),
		records.RegisterRedeemer(cardano.OutRef{TxHash: filled("f4")}), records.BurnRedeemer(),
		records.RevokeAttestationRedeemer(5), records.ContestRedeemer(), records.WithdrawAttestationRedeemer(),
		records.RegisterRedeemer(cardano.OutRef{TxHash: filled("f5"), Index: 300}), records.BurnRedeemer(),
		records.PayVaultRedeemer(), records.CloseVaultRedeemer(),
	}
	action := records.UpdateIdentity
	for _, c := range readIdentityVectors(t).Redeemers.Cases {
		if c.Type == "identitySpend" {
			assert.Equal(t, action, sameBytes(t, c.CBOR, records.Decode[records.IdentityRedeemer], records.Encode).Action)
			action++
		} else {
			assert.Equal(t, c.CBOR, cardano.Hex(others[0]))
			others = others[1:]
		}
	}
	assert.Equal(t, records.CompleteRecovery+1, action)
	assert.Empty(t, others)
}

func TestPatterns(t *testing.T) {
	for wanted, covered := range map[string]bool{"ocr.x": true, "ocr.x.*": true, "ocr": false, "ocrx.y": false, "mcp:a.*": true, "mcp:a.b": false, "*": false} {
		assert.Equal(t, covered, records.Covers([]string{"ocr.*", "mcp:a.*"}, wanted), wanted)
	}
	assert.False(t, records.Covers(nil, "*"))
}

func FuzzIdentityRecords(f *testing.F) {
	f.Add(records.Encode(records.Identity{
		Keys: make([]records.IdentityKey, 1), Parties: make([]records.Party, 1), Lineage: new(records.Lineage), Recovery: new(records.Recovery),
		Status: records.IdentityStatus{Standing: records.Suspended, Holds: make([]records.Hold, 1)},
	}))
	f.Add(records.Encode(records.Attestation{Revocation: new(records.Revocation), Contested: new(records.Reply), Links: make([]records.Link, 1)}))
	f.Add(records.Encode(records.Delegation{Limit: new(records.ValueLimit)}))
	f.Add([]byte("did:vector:" + strings.Repeat("a", 64)))
	f.Fuzz(func(t *testing.T, datum []byte) {
		roundTrip(t, datum, records.Decode[records.Identity], records.Encode)
		roundTrip(t, datum, records.Decode[records.Attestation], records.Encode)
		roundTrip(t, datum, records.Decode[records.Delegation], records.Encode)
		if did := new(records.DID); did.UnmarshalText(datum) == nil {
			assert.Equal(t, *did, cardano.Must[records.DID](did.String()))
		}
	})
}
