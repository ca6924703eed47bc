package effects_test

import (
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/preview"
	"github.com/vectormcp/vector-mcp/signer/internal/signertest"
)

// FuzzOutflow takes the outputs of one transaction as the known inputs of another. The
// outflow must cover all that leaves beyond what they bring, and any key must be able to
// judge and show it.
func FuzzOutflow(f *testing.F) {
	for _, c := range signertest.Load().Cases {
		f.Add(c.Request().Data, c.Request().Data)
		f.Add(c.Request().Data, []byte{})
	}
	f.Fuzz(func(t *testing.T, data, earlier []byte) {
		offered, err := effects.Decode(data, false)
		if err != nil {
			return
		}
		wallet := effects.Wallet{Address: signertest.Load().Address, Deployments: config.Deployments("")}
		if parent, err := effects.Decode(earlier, false); err == nil {
			wallet.KnownInputs = parent.Body.Outputs
		}
		lost := new(big.Int).SetUint64(uint64(offered.Body.Fee))
		for _, output := range offered.Body.Outputs {
			if !slices.Contains(wallet.Address.Wallet(), output.Address) {
				lost.Add(lost, new(big.Int).SetUint64(uint64(output.Value.Coin)))
			}
		}
		for _, input := range wallet.KnownInputs {
			if _, guarded := input.Address.PaymentScript(); guarded {
				lost.Sub(lost, new(big.Int).SetUint64(uint64(input.Value.Coin)))
			}
		}
		e := wallet.Effects(offered)
		require.True(t, e.Overflow || lost.Cmp(new(big.Int).SetUint64(uint64(e.Outflow))) <= 0)

		for _, wallet.Key.Use = range []keys.Use{keys.Wallet, keys.Shared, keys.Party, keys.Delegate} {
			e := wallet.Effects(offered)
			verdict := policy.Default().Judge(e, policy.Past{}).Verdict()
			require.False(t, wallet.Key.Use == keys.Party && verdict == policy.Sign)
			require.Contains(t, preview.Of(e).Text(), e.Outflow.String())
		}
	})
}
