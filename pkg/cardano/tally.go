package cardano

import (
	"maps"
	"math/big"
	"slices"
)

// Tally is a signed sum of values. Several outputs can hold more than 2^64 of a
// token between them, so it has no bound. The zero value is empty.
type Tally struct {
	Coin   big.Int
	tokens map[Asset]*big.Int
}

// Add counts v in.
func (t *Tally) Add(v Value) { t.apply(v, (*big.Int).Add) }

// Sub counts v out.
func (t *Tally) Sub(v Value) { t.apply(v, (*big.Int).Sub) }

func (t *Tally) apply(v Value, op func(z, x, y *big.Int) *big.Int) {
	var operand big.Int
	op(&t.Coin, &t.Coin, operand.SetUint64(uint64(v.Coin)))
	if t.tokens == nil && len(v.Tokens) > 0 {
		t.tokens = make(map[Asset]*big.Int, len(v.Tokens))
	}
	for _, token := range v.Tokens {
		sum := t.tokens[token.Asset]
		if sum == nil {
			sum = new(big.Int)
			t.tokens[token.Asset] = sum
		}
		if op(sum, sum, operand.SetUint64(uint64(token.Quantity))).Sign() == 0 {
			delete(t.tokens, token.Asset)
		}
	}
}

// Assets lists, in order, the assets whose sum is not zero.
func (t *Tally) Assets() []Asset { return slices.SortedFunc(maps.Keys(t.tokens), Asset.Compare) }

// Quantity returns an asset's sum, which the caller must not change.
func (t *Tally) Quantity(asset Asset) *big.Int {
	if sum := t.tokens[asset]; sum != nil {
		return sum
	}
	return new(big.Int)
}
