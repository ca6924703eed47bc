package records

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/sharedtest"
)

type marketVectors struct {
	Cases []struct {
		Type    string
		CBOR    cardano.Hex
		Decoded jsontext.Value
	}
	Redeemers map[string]map[string]cardano.Hex
}

func readMarketVectors(t testing.TB) (v marketVectors) {
	content, err := os.ReadFile("testdata/market.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(content, &v, json.MatchCaseInsensitiveNames(true)))
	require.NotEmpty(t, v.Cases)
	return v
}

// marketFields has an advert's and an escrow's fields, as the vectors name them.
type marketFields struct {
	Buyer           cardano.Hash28  `json:"buyer_pkh"`
	Supplier        cardano.Hash28  `json:"supplier_pkh"`
	Advert          cardano.OutRef  `json:"advert_ref"`
	Capability      string          `json:"capability_id"`
	Model           string          `json:"model"`
	MaxOutputTokens uint64          `json:"max_output_tokens"`
	MaxProcessingMS uint64          `json:"max_processing_ms"`
	Price           uint64          `json:"price_lovelace"`
	Payment         uint64          `json:"payment_lovelace"`
	SupplierBond    uint64          `json:"supplier_bond_lovelace"`
	BuyerBond       uint64          `json:"buyer_bond_lovelace"`
	Endpoint        string          `json:"endpoint_url"`
	DetailURI       string          `json:"detail_uri"`
	DetailHash      cardano.Hash32  `json:"detail_hash"`
	AdvertisedAt    Timestamp       `json:"advertised_at"`
	SpecHash        cardano.Hash32  `json:"request_spec_hash"`
	PromptHash      cardano.Hash32  `json:"prompt_hash"`
	DeliverBy       Timestamp       `json:"deliver_by"`
	PostedAt        Timestamp       `json:"posted_at"`
	SubmittedAt     *Timestamp      `json:"submitted_at"`
	ReceiptHash     *cardano.Hash32 `json:"result_receipt_hash"`
	State           string          `json:"state"`
	Agent           cardano.Hash32  `json:"agent_id"`
	Refund          *refundFields   `json:"refund"`
}

type refundFields struct {
	Address cardano.Address `json:"address"`
	Datum   cardano.Hex     `json:"datum"`
}

func advertFields(a Advert) marketFields {
	return marketFields{
		Supplier: a.Supplier, Capability: a.Capability, Model: a.Model, MaxOutputTokens: a.MaxOutputTokens, MaxProcessingMS: a.MaxProcessingMS,
		Price: uint64(a.Price), SupplierBond: uint64(a.SupplierBond), BuyerBond: uint64(a.BuyerBond),
		Endpoint: a.Endpoint, DetailURI: a.DetailURI, DetailHash: a.DetailHash, AdvertisedAt: a.AdvertisedAt, Agent: a.Agent,
	}
}

func escrowFields(e Escrow) marketFields {
	fields := marketFields{
		Buyer: e.Buyer, Supplier: e.Supplier, Advert: e.Advert, Capability: e.Capability, SpecHash: e.SpecHash, PromptHash: e.PromptHash,
		Payment: uint64(e.Payment), SupplierBond: uint64(e.SupplierBond), BuyerBond: uint64(e.BuyerBond), DeliverBy: e.DeliverBy, PostedAt: e.PostedAt,
		SubmittedAt: e.SubmittedAt, ReceiptHash: e.ReceiptHash, State: e.State.String(), Agent: e.Agent,
	}
	if e.Refund != nil {
		fields.Refund = &refundFields{e.Refund.Address, e.Refund.Datum}
	}
	return fields
}

func assertFields(t *testing.T, decoded jsontext.Value, got marketFields) {
	var want marketFields
	require.NoError(t, json.Unmarshal(decoded, &want))
	assert.Equal(t, want, got)
}

func TestMarketDatums(t *testing.T) {
	vectors := readMarketVectors(t)
	for _, c := range vectors.Cases {
		if c.Type == "advert" {
			advert, err := Decode[Advert](c.CBOR)
			require.NoError(t, err)
			assertFields(t, c.Decoded, advertFields(advert))
			assert.Equal(t, []byte(c.CBOR), Encode(advert))
			assert.NoError(t, advert.Check())
			continue
		}
		escrow, err := Decode[Escrow](c.CBOR)
		require.NoError(t, err)
		assertFields(t, c.Decoded, escrowFields(escrow))
		assert.Equal(t, []byte(c.CBOR), Encode(escrow))
		if escrow.Refund != nil && escrow.Refund.Datum != nil {
			returned, err := Decode[Vault](escrow.Refund.Datum)
			require.NoError(t, err)
			script, _ := escrow.Refund.Address.PaymentScript()
			assert.Equal(t, escrow.Refund, Vault{Owner: returned.Owner, Spent: 1}.Refund(script))
		}
	}

	escrow := map[string]cardano.Hex{}
	for action, name := range []string{"Claim", "Submit", "Accept", "Reclaim", "Release", "RefundRevoked"} {
		hash := cardano.Must[cardano.Hash32]("fc771b20717608e641b26b8da6741716a8536f485d976f4d8e74d6060284e503")
		escrow[name] = Encode(EscrowRedeemer{Action: EscrowAction(action), ReceiptHash: hash})
	}
	assert.Equal(t, vectors.Redeemers, map[string]map[string]cardano.Hex{
		"escrow": escrow,
		"advert": {"Update": UpdateAdvertRedeemer(), "Retire": RetireAdvertRedeemer()},
		"vault":  {"Pay": PayVaultRedeemer(), "Close": CloseVaultRedeemer()},
	})
}

func TestLegacyMarketDatumsFromMainnet(t *testing.T) {
	var shared struct{ MainnetLegacy marketVectors }
	require.NoError(t, json.Unmarshal(sharedtest.Read(t, "data/marketplace-vectors.json"), &shared, json.MatchCaseInsensitiveNames(true)))
	cases := shared.MainnetLegacy.Cases
	advert, err := Decode[LegacyAdvert](cases[0].CBOR)
	require.NoError(t, err)
	assertFields(t, cases[0].Decoded, advertFields(Advert(advert)))
	escrow, err := Decode[LegacyEscrow](cases[1].CBOR)
	require.NoError(t, err)
	assertFields(t, cases[1].Decoded, escrowFields(Escrow(escrow)))
	_, err = Decode[Escrow](cases[1].CBOR)
	assert.ErrorIs(t, err, ErrMalformed)
}

func TestRefundsKeepEveryKindOfAddress(t *testing.T) {
	for header, hashes := range map[byte]int{0x01: 2, 0x11: 2, 0x21: 2, 0x31: 2, 0x61: 1, 0x71: 1} {
		raw := slices.Concat([]byte{header}, slices.Repeat([]byte{1}, 28), slices.Repeat([]byte{2}, 28*(hashes-1)))
		at, err := cardano.AddressFromBytes(raw)
		require.NoError(t, err)
		refund := Refund{Address: at, Datum: []byte{0xa1, 0x01, 0x9f, 0x40, 0xff}}
		read, err := Decode[Refund](Encode(refund))
		require.NoError(t, err)
		assert.Equal(t, refund, read)
	}
}

func TestEscrowSumsDoNotWrap(t *testing.T) {
	escrow := Escrow{Payment: math.MaxUint64, SupplierBond: 2}.Submitted(math.MaxInt64, cardano.Hash32{})
	assert.Greater(t, escrow.Total(), MaxEscrowTotal)
	assert.Positive(t, escrow.AcceptBy())
}

func FuzzMarketDatums(f *testing.F) {
	for _, c := range readMarketVectors(f).Cases {
		f.Add([]byte(c.CBOR))
	}
	f.Fuzz(func(t *testing.T, datum []byte) {
		_, _ = Decode[Advert](datum)
		_, _ = Decode[Vault](datum)
		if escrow, err := Decode[Escrow](datum); err == nil {
			again, err := Decode[Escrow](Encode(escrow))
			require.NoError(t, err)
			require.Equal(t, escrow, again)
		}
	})
}
