package chain_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// The figures include the devnet's side of each exchange, which is the smaller.
func BenchmarkUTxOsAt(b *testing.B) {
	for _, count := range []int{10, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			d := testbed.Start(b)
			d.Create(slices.Repeat([]cardano.Output{{Address: alice.Address, Value: cardano.Value{Coin: 5_000_000}}}, count)...)
			b.ReportAllocs()
			for b.Loop() {
				_, err := d.Client.UTxOsAt(b.Context(), alice.Address.Wallet()...)
				require.NoError(b, err)
			}
		})
	}
}

func BenchmarkTip(b *testing.B) {
	d := testbed.Start(b)
	b.ReportAllocs()
	for b.Loop() {
		_, err := d.Client.Tip(b.Context())
		require.NoError(b, err)
	}
}
