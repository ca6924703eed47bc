package txbuild_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

type generator struct {
	*rand.Rand
	params *ledger.Params
}

func pick[T any](g generator, options ...T) T { return options[g.IntN(len(options))] }

func (g generator) tokens(most int) (tokens []cardano.Token) {
	for _, n := range g.Perm(150)[:g.IntN(most+1)] {
		asset := cardano.Asset{Policy: cardano.Hash28{byte(n % 7)}, Name: fmt.Sprintf("%0*d", n%33, n)}
		tokens = append(tokens, cardano.Token{Asset: asset, Quantity: pick[amount.Quantity](g, 1, 1000, 1<<53+1, math.MaxUint64)})
	}
	return tokens
}

func (g generator) holdings(address cardano.Address) []cardano.Output {
	outputs := make([]cardano.Output, 1+g.IntN(pick(g, 1, 4, 30)))
	for i := range outputs {
		coin := amount.Lovelace(g.Uint64N(pick[uint64](g, 2*ap3x, 20*ap3x, 5000*ap3x)))
		output := cardano.Output{Address: pick(g, address.Wallet()...), Value: cardano.NewValue(coin, g.tokens(pick(g, 0, 0, 3, 90))...)}
		outputs[i] = txbuild.AtLeastMinimum(g.params, output)
	}
	return outputs
}

// payment often aims at the edges: the ledger's minimum, and nearly all that is held.
func (g generator) payment(held *cardano.Tally) []cardano.Output {
	outputs := make([]cardano.Output, pick(g, 1, 1, 3))
	for i := range outputs {
		all := held.Coin.Uint64()
		coin := pick(g, g.Uint64N(2*ap3x), g.Uint64N(all), g.Uint64N(all)/8, all-min(all, g.Uint64N(2*ap3x)))
		var tokens []cardano.Token
		for _, token := range g.tokens(pick(g, 0, 0, 20)) {
			if held.Quantity(token.Asset).Sign() > 0 || g.IntN(100) == 0 {
				tokens = append(tokens, token)
			}
		}
		outputs[i] = cardano.Output{Address: bob.Address, Value: cardano.NewValue(amount.Lovelace(coin), tokens...)}
	}
	return outputs
}

func tally(outputs []cardano.Output) *cardano.Tally {
	var sum cardano.Tally
	for _, output := range outputs {
		sum.Add(output.Value)
	}
	return &sum
}

func TestEveryPaymentIsAcceptedOrTrulyRefused(t *testing.T) {
	chain := testbed.Start(t)
	env, outcomes := chain.Env(), map[fault.Code]int{}
	for seed := range uint64(1000) {
		g, payer := generator{rand.New(rand.NewPCG(seed, 0)), env.Params}, testbed.NewWallet(fmt.Sprint(seed))
		holdings := g.holdings(payer.Address)
		wallet := txbuild.Wallet{Address: payer.Address, UTxOs: chain.Create(holdings...)}
		if g.IntN(2) == 0 {
			wallet.Avoid = [][]cardano.OutRef{{pick(g, wallet.UTxOs...).Ref}}
		}
		outputs := g.payment(tally(holdings))
		built, err := txbuild.Build(t.Context(), env, txbuild.Intent{Outputs: outputs}, wallet)
		outcomes[fault.CodeOf(err)]++
		if err != nil {
			assert.True(t, isTrue(fault.CodeOf(err), env.Params, holdings, outputs), "seed %d: %v", seed, err)
			continue
		}
		signed := payer.Sign(t, built.CBOR)
		_, err = chain.Submit(signed)
		require.NoError(t, err, "seed %d", seed)
		least := leastFee(signed, ledger.Units{})
		assert.LessOrEqual(t, built.Fee, least+least/100, "seed %d", seed)
		assert.Equal(t, outputs, built.Outputs[:len(outputs)], "seed %d", seed)
		for _, change := range built.Outputs[len(outputs):] {
			assert.Equal(t, payer.Address, change.Address, "seed %d", seed)
		}
	}
	t.Log(outcomes)
	assert.Greater(t, outcomes[""], 200)
	assert.Greater(t, outcomes[txbuild.CodeInsufficientFunds], 50)
	assert.Greater(t, outcomes[txbuild.CodeBelowMinimum], 20)
}

// isTrue judges a refusal from the figures alone.
func isTrue(code fault.Code, params *ledger.Params, holdings, outputs []cardano.Output) bool {
	left, heldBytes := tally(holdings), 0
	for _, holding := range holdings {
		heldBytes += 38 + len(holding.Value.AppendCBOR(nil))
	}
	for _, output := range outputs {
		if output.Value.Coin < amount.Lovelace(160+len(output.AppendCBOR(nil)))*4310 {
			return code == txbuild.CodeBelowMinimum
		}
		left.Sub(output.Value)
	}
	for _, asset := range left.Assets() {
		if left.Quantity(asset).Sign() < 0 {
			return code == txbuild.CodeInsufficientFunds
		}
	}
	if code == fault.TooLarge {
		return uint64(heldBytes) > params.MaxTxSize-2000
	}
	// Spending everything costs at most this: the fee, and change shaped as the holdings are.
	enough := int64(156_253 + 45*(heldBytes+1000) + ap3x)
	for _, holding := range holdings {
		if len(holding.Value.Tokens) > 0 {
			enough += int64(params.MinCoin(cardano.Output{Address: bob.Address, Value: holding.Value}))
		}
	}
	return code == txbuild.CodeInsufficientFunds && left.Coin.Int64() < enough
}
