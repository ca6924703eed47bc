package cardano

import (
	"iter"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// Token is a quantity of one asset.
type Token struct {
	Asset    Asset           `json:"unit"`
	Quantity amount.Quantity `json:"quantity"`
}

// Value is what one output holds. Tokens are sorted by asset, distinct and
// positive; values share them, so they are never changed in place.
type Value struct {
	Coin   amount.Lovelace
	Tokens []Token
}

// NewValue takes ownership of tokens, which must be distinct, drops the empty
// ones and sorts the rest.
func NewValue(coin amount.Lovelace, tokens ...Token) Value {
	tokens = slices.DeleteFunc(tokens, func(t Token) bool { return t.Quantity == 0 })
	slices.SortFunc(tokens, func(a, b Token) int { return a.Asset.Compare(b.Asset) })
	return Value{Coin: coin, Tokens: tokens}
}

// Quantity returns how much of the asset the value holds.
func (v Value) Quantity(asset Asset) amount.Quantity {
	i, found := slices.BinarySearchFunc(v.Tokens, asset, func(t Token, a Asset) int { return t.Asset.Compare(a) })
	if !found {
		return 0
	}
	return v.Tokens[i].Quantity
}

// Under returns the tokens of one policy.
func (v Value) Under(policy Hash28) []Token {
	for run := range v.Policies() {
		if run[0].Asset.Policy == policy {
			return run
		}
	}
	return nil
}

// Policies yields the tokens one policy at a time.
func (v Value) Policies() iter.Seq[[]Token] {
	return func(yield func([]Token) bool) {
		for start, end := 0, 1; end <= len(v.Tokens); end++ {
			if end == len(v.Tokens) || v.Tokens[end].Asset.Policy != v.Tokens[start].Asset.Policy {
				if !yield(v.Tokens[start:end:end]) {
					return
				}
				start = end
			}
		}
	}
}

// AppendCBOR appends the value as it stands in an output.
func (v Value) AppendCBOR(b []byte) []byte {
	if len(v.Tokens) == 0 {
		return wire.Uint(b, uint64(v.Coin))
	}
	b = wire.Uint(wire.Array(b, 2), uint64(v.Coin))
	return v.AppendTokens(b, func(b []byte, t Token) []byte { return wire.Uint(b, uint64(t.Quantity)) })
}

// AppendTokens appends the map of policies to names, each quantity written by
// appendQuantity, since a mint's are signed.
func (v Value) AppendTokens(b []byte, appendQuantity func([]byte, Token) []byte) []byte {
	policies := slices.Collect(v.Policies())
	b = wire.Map(b, len(policies))
	for _, run := range policies {
		b = wire.Map(wire.Bytes(b, run[0].Asset.Policy[:]), len(run))
		// Canonical CBOR, which hardware wallets insist on, puts shorter names first.
		run = slices.Clone(run)
		slices.SortStableFunc(run, func(x, y Token) int { return len(x.Asset.Name) - len(y.Asset.Name) })
		for _, token := range run {
			b = appendQuantity(wire.Bytes(b, token.Asset.Name), token)
		}
	}
	return b
}
