package cardano_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	base       = "addr1qx4va266suscntsljewv2lnpk4g5ky4n5pqx7jetuchvfehelqphrzf6cp5dkerun7ap9tq4fvm7c4tzvf49z4n6j5qs4gcley"
	enterprise = "addr1vx4va266suscntsljewv2lnpk4g5ky4n5pqx7jetuchvfes9l2km3"
)

func TestAWalletIncludesItsEnterpriseAddress(t *testing.T) {
	wallet := cardano.Must[cardano.Address](" " + strings.ToUpper(base) + "\n").Wallet()
	require.Len(t, wallet, 2)
	assert.Equal(t, base, wallet[0].String())
	assert.Equal(t, enterprise, wallet[1].String())
	assert.Len(t, wallet[1].Wallet(), 1)
}

func TestAnUnpayableAddressSaysWhyWithoutRepeatingIt(t *testing.T) {
	for text, cause := range map[string]string{
		base[:len(base)-1] + "q": "checksum",
		"Addr" + base[4:]:        "case",
		"stake1u8ulsqm33yavq6xmv37flwsj4s25kdlv243xy6j32eaf2qgky0z5j":     "stake address",
		"addr_test1vz2fxv2umyhttkxyxp8x0dlpdt3k6cwng5pxj3jhsydzerspjrlsz": "test network",
		"giraffe tuna enlist amount arena behind":                         "well-formed",
	} {
		err := new(cardano.Address).UnmarshalText([]byte(text))
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), text)
	}
}

func TestATallyGoesPast64Bits(t *testing.T) {
	value := cardano.NewValue(0, cardano.Token{Quantity: math.MaxUint64})
	var tally cardano.Tally
	tally.Add(value)
	tally.Add(value)
	assert.Equal(t, "36893488147419103230", tally.Quantity(cardano.Asset{}).String())
	tally.Sub(value)
	tally.Sub(value)
	assert.Empty(t, tally.Assets())
}
