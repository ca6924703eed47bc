package tx_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

func envelope(kind, cborHex string) string {
	return fmt.Sprintf("\ufeff{\r\n  \"type\": %q,\r\n  \"description\": \"\",\r\n  \"cborHex\": %q\r\n}\r\n", kind, cborHex)
}

var (
	publicKey, signature = strings.Repeat("55", 32), strings.Repeat("66", 64)
	keyWitness           = "825820" + publicKey + "5840" + signature
)

func TestAWitnessIsReadInAnyToolsEncoding(t *testing.T) {
	signed := "84" + body + "a10081" + keyWitness + "f5f6"
	for _, text := range []string{
		publicKey + signature, keyWitness, "8200" + keyWitness, "81" + keyWitness, "a10081" + keyWitness, "a200d9010281" + keyWitness + "0180", signed,
		envelope("TxWitness ConwayEra", "8200"+keyWitness), envelope("TxWitness ConwayEra", keyWitness), envelope("Witnessed Tx ConwayEra", signed),
	} {
		assert.Equal(t, tx.Witnesses{cardano.Must[tx.Witness](publicKey + signature)}, cardano.Must[tx.Witnesses](text), text)
	}
	for text, cause := range map[string]string{
		keyWitness[:len(keyWitness)-2]: "192 hex digits", "a0": "no signature", envelope("PlutusScriptV2", "00"): "of type PlutusScriptV2, not a witness",
	} {
		assert.ErrorContains(t, new(tx.Witnesses).UnmarshalText([]byte(text)), cause)
	}
}

func TestATransactionIsReadFromItsFile(t *testing.T) {
	for _, kind := range []string{"Tx ConwayEra", "Unwitnessed Tx ConwayEra", "TxBodyConway"} {
		assert.Equal(t, tx.CBOR(whole(body)), cardano.Must[tx.CBOR](envelope(kind, cardano.Hex(whole(body)).String())))
	}
	for text, cause := range map[string]string{
		envelope("TxWitness ConwayEra", keyWitness):                    "of type TxWitness ConwayEra, not a transaction",
		envelope("PaymentSigningKeyShelley_ed25519", "5820"+publicKey): "It is a secret",
		envelope("abandon ability able", publicKey):                    "neither hex nor",
	} {
		err := new(tx.CBOR).UnmarshalText([]byte(text))
		require.ErrorContains(t, err, cause)
		assert.NotRegexp(t, "5555|abandon", err.Error())
	}
}

func FuzzWitnesses(f *testing.F) {
	f.Add("a10081" + keyWitness)
	f.Add(envelope("TxWitness ConwayEra", "8200"+keyWitness))
	f.Fuzz(func(t *testing.T, text string) {
		var witnesses tx.Witnesses
		if witnesses.UnmarshalText([]byte(text)) == nil {
			require.NotEmpty(t, witnesses)
		}
	})
}
