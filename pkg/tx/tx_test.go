package tx_test

import (
	"bytes"
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/sharedtest"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

var (
	hash28   = "581c" + strings.Repeat("11", 28)
	input    = "825820" + strings.Repeat("22", 32) + "00"
	address  = "581d61" + strings.Repeat("33", 28)
	account  = "581de1" + strings.Repeat("44", 28)
	required = "0081" + input + "018182" + address + "01" + "0202"
	body     = "a3" + required
)

func unhex(text string) []byte { return cardano.Must[cardano.Hex](text) }

func whole(body string) []byte { return unhex("84" + body + "a0f5f6") }

func withField(field string) string { return "a4" + required + field }

func withOutput(output string) string { return "a30081" + input + "0181" + output + "0202" }

func TestPublicTransactions(t *testing.T) {
	file := sharedtest.Read(t, "public/real-txs/transactions.json")
	var public []struct {
		Name      string         `json:"name"`
		CBOR      cardano.Hex    `json:"cborHex"`
		Hash      cardano.Hash32 `json:"txHash"`
		Witnesses int            `json:"vkeyWitnesses"`
	}
	require.NoError(t, json.Unmarshal(file, &public))
	require.Len(t, public, 43)
	for _, p := range public {
		t.Run(p.Name, func(t *testing.T) {
			decoded, err := tx.Decode(p.CBOR)
			require.NoError(t, err)
			assert.Equal(t, p.Hash, decoded.Body.Hash)
			assert.Len(t, decoded.Witnesses, p.Witnesses)
			for _, witness := range decoded.Witnesses {
				assert.True(t, witness.Verify(p.Hash))
			}
			checkSplice(t, decoded)
		})
	}
}

func checkSplice(t *testing.T, before *tx.Tx) {
	stale, fresh := tx.Witness{PublicKey: [32]byte{7}}, tx.Witness{PublicKey: [32]byte{7}, Signature: [64]byte{1}}
	after, err := tx.Decode(before.WithWitnesses(stale, fresh))
	require.NoError(t, err)
	assert.Equal(t, before.Body, after.Body)
	assert.Equal(t, before.AuxData, after.AuxData)
	assert.Contains(t, after.Witnesses, fresh)
	assert.NotContains(t, after.Witnesses, stale)
	assert.Equal(t, after.Raw, after.WithWitnesses(fresh))
}

func TestSigningKeepsRedeemersAsWritten(t *testing.T) {
	redeemers := "059f841800009f01ff820101ff"
	decoded, err := tx.Decode(unhex("84" + body + "bf" + redeemers + "fff5f6"))
	require.NoError(t, err)
	assert.True(t, bytes.HasSuffix(decoded.WithWitnesses(tx.Witness{}), unhex(redeemers+"f5f6")))
}

var badBodies = map[string]struct{ body, cause string }{
	"missing fee":            {"a20081" + input + "0180", "key 2 (fee) is missing"},
	"unknown key":            {withField("1700"), "unknown key 23"},
	"key in another width":   {withField("180202"), "duplicate key 2"},
	"null for a number":      {withField("03f6"), "expected an unsigned integer"},
	"big number":             {withField("03c24101"), "expected an unsigned integer"},
	"repeated input":         {withField("0d82" + input + input), "duplicate input"},
	"wrong tag on a set":     {withField("0dd9010381" + input), "expected tag 258"},
	"zero mint":              {withField("09a1" + hash28 + "a14000"), "zero"},
	"burn over 64 bits":      {withField("09a1" + hash28 + "a1403b8000000000000000"), "over 64 bits"},
	"repeated policy":        {withField("09a2" + hash28 + "a14001" + hash28 + "a1410101"), "duplicate policy"},
	"repeated withdrawal":    {withField("05a2" + account + "01" + account + "01"), "duplicate account"},
	"repeated voter":         {withField("13a28202" + hash28 + "a0821802" + hash28 + "a0"), "duplicate map key"},
	"retired certificate":    {withField("04818206a0"), "not a certificate"},
	"short certificate":      {withField("048182078200" + hash28), "not a certificate"},
	"output to an account":   {withOutput("82" + account + "01"), "stake address"},
	"address with a tail":    {withOutput("82581e61" + strings.Repeat("33", 29) + "01"), "not an address"},
	"chunked address":        {withOutput("825f" + address + "ff01"), "chunks"},
	"unknown output key":     {withOutput("a300" + address + "01010400"), "unknown key 4"},
	"datum with a tail":      {withOutput("a300" + address + "0101028201d818420000"), "extraneous"},
	"deep nesting":           {withField("14818400" + account + strings.Repeat("81", tx.MaxDepth) + "0000"), "nested"},
	"length beyond the data": {withField("0d9affffffff"), "max number of elements"},
	"too large":              {withField("075a00010000" + strings.Repeat("00", tx.MaxSize)), "the most that is read"},
}

func TestBadBodyIsRefusedAloneAndWithin(t *testing.T) {
	for name, bad := range badBodies {
		t.Run(name, func(t *testing.T) {
			_, err := tx.DecodeBody(unhex(bad.body))
			require.ErrorContains(t, err, bad.cause)
			_, err = tx.Decode(whole(bad.body))
			require.ErrorContains(t, err, bad.cause)
		})
	}
}

func TestBadEnvelopeIsRefused(t *testing.T) {
	for cause, text := range map[string]string{
		"validity flag":      "83" + body + "a0f6",
		"list of 4 items":    "85" + body + "a0f5f6f6",
		"extraneous":         "84" + body + "a0f5f600",
		"ends too soon":      "84" + body,
		"a body alone":       body,
		"unknown key 8":      "84" + body + "a10880f5f6",
		"duplicate redeemer": "84" + body + "a105a2" + strings.Repeat("8200008200820101", 2) + "f5f6",
		"duplicate label":    "84" + body + "a0f5a201000100",
		"duplicate map key":  "84" + body + "a0f5a101a26161007f6161ff00",
	} {
		_, err := tx.Decode(unhex(text))
		assert.ErrorContains(t, err, cause)
	}
}

func TestPlutusDataMayRepeatKeys(t *testing.T) {
	decoded, err := tx.DecodeBody(unhex(withOutput("a300" + address + "0101028201d81845a200000000")))
	require.NoError(t, err)
	assert.Equal(t, unhex("a200000000"), decoded.Outputs[0].Datum)
}

func TestWitnessText(t *testing.T) {
	witness := tx.Witness{PublicKey: [32]byte{1}, Signature: [64]byte{63: 2}}
	assert.Equal(t, witness, cardano.Must[tx.Witness](strings.ToUpper(witness.String())))
	assert.ErrorContains(t, witness.UnmarshalText([]byte("abcd")), "192 hex digits")
}

func FuzzDecode(f *testing.F) {
	f.Add(whole(body))
	f.Add(unhex("84" + body + "a20080059f841800009f01ff820101fff5d90103a100a101a1616100"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if decoded, err := tx.Decode(data); err == nil && len(data) < tx.MaxSize/2 {
			checkSplice(t, decoded)
		}
	})
}

// A body gets the same answer alone and within a transaction.
func FuzzDecodeBody(f *testing.F) {
	f.Add(unhex(body))
	for _, bad := range badBodies {
		if len(bad.body) < tx.MaxSize {
			f.Add(unhex(bad.body))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		alone, aloneErr := tx.DecodeBody(data)
		within, err := tx.Decode(whole(cardano.Hex(data).String()))
		if err == nil && bytes.Equal(within.Body.Raw, data) {
			assert.Equal(t, within.Body, alone)
		} else if len(data) < tx.MaxSize/2 {
			assert.Error(t, aloneErr)
		}
	})
}
