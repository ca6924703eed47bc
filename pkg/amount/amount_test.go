package amount_test

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/amount"
)

func TestAP3XIsReadExactly(t *testing.T) {
	for text, want := range map[string]uint64{
		"1": 1_000_000, "1.005": 1_005_000, "0.000001": 1, "1e-06": 1, "\t2.50  ": 2_500_000, ".5": 500_000,
		"010": 10_000_000, "1.0000000": 1_000_000, "18446744073709.551615": math.MaxUint64,
	} {
		var got amount.AP3X
		require.NoError(t, got.UnmarshalText([]byte(text)), text)
		assert.Equal(t, want, uint64(got), text)
	}
}

func TestABadAmountNamesItsCause(t *testing.T) {
	for text, cause := range map[string]string{
		"0.0000001": "more than 6 decimals", "-1": "negative", "1,000": "comma", "5 AP3X": "without a unit",
		"": "decimal", "1/2": "decimal", "0x10": "decimal", "1e999": "decimal", "18446744073709.551616": "too large",
	} {
		assert.ErrorContains(t, new(amount.AP3X).UnmarshalText([]byte(text)), cause, text)
	}
	assert.ErrorContains(t, new(amount.Quantity).UnmarshalText([]byte("1.9")), "not a whole number")
	assert.ErrorContains(t, new(amount.Quantity).UnmarshalText([]byte("18446744073709551616")), "too large")
}

func TestFormatting(t *testing.T) {
	assert.Equal(t, "0.000001 AP3X", amount.Lovelace(1).String())
	assert.Equal(t, "100", amount.AP3X(100_000_000).Decimal())
	assert.Equal(t, "-1.500000 AP3X", amount.FormatBig(big.NewInt(-1_500_000)))
}

func FuzzAP3X(f *testing.F) {
	for _, seed := range []string{"1", "0.000001", "1e-6", "1.", "18446744073709.551615"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var parsed, again amount.AP3X
		if parsed.UnmarshalText([]byte(text)) != nil {
			return
		}
		exact, _ := new(big.Rat).SetString(strings.TrimSpace(text))
		require.Equal(t, exact.FloatString(6)+" AP3X", parsed.Lovelace().String())
		require.NoError(t, again.UnmarshalText([]byte(parsed.Decimal())))
		require.Equal(t, parsed, again)
	})
}
