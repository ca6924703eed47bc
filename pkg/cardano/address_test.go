package cardano_test

import (
	"slices"
	"testing"

	"github.com/btcsuite/btcd/btcutil/bech32"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

func TestAPointerIsKeptAsWrittenOrRefused(t *testing.T) {
	const huge = "81ffffffffffffffff7f"
	for pointer, accepted := range map[string]bool{"8198bd431b03": true, huge + huge + huge: false, "80010203": false, "0102": false} {
		raw := slices.Concat([]byte{0x41}, make([]byte, 28), cardano.Must[cardano.Hex](pointer))
		text, err := bech32.EncodeFromBase256("addr", raw)
		require.NoError(t, err)
		address, err := cardano.ParseAddress(text)
		if !accepted {
			require.ErrorContains(t, err, "stake pointer")
			continue
		}
		require.EqualValues(t, raw, address.Bytes())
		require.Equal(t, text, address.String())
	}
}

func TestAnAddressHasOneSpelling(t *testing.T) {
	groups, err := bech32.ConvertBits(cardano.Must[cardano.Address](enterprise).Bytes(), 8, 5, true)
	require.NoError(t, err)
	otherPrefix, _ := bech32.Encode("addr_test", groups)
	otherChecksum, _ := bech32.EncodeM("addr", groups)
	for _, text := range []string{otherPrefix, otherChecksum, ""} {
		_, err := cardano.ParseAddress(text)
		require.ErrorContains(t, err, "well-formed")
	}
}
