package txbuild

import (
	"math/big"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// bulkyTokens is the size past which tokens get change of their own, so that later
// payments need not carry them.
const bulkyTokens = 200

// makeChange lays out what is left after the fee, and returns the coin that it lacks.
func (d *draft) makeChange() amount.Lovelace {
	coinTo, tokensTo := d.wallet.Address, d.wallet.Address
	if !d.Sweep.To.IsZero() {
		coinTo = d.Sweep.To
	}
	if d.Sweep.WithTokens {
		tokensTo = coinTo
	}
	d.change = d.change[:0]
	committed := d.fee
	for _, bundle := range d.bundles() {
		output := AtLeastMinimum(d.params, cardano.Output{Address: tokensTo, Value: bundle})
		d.change = append(d.change, output)
		committed += output.Value.Coin
	}
	spare := new(big.Int).Sub(&d.surplus.Coin, new(big.Int).SetUint64(uint64(committed)))
	plain := AtLeastMinimum(d.params, cardano.Output{Address: coinTo, Value: cardano.Value{Coin: d.Refund}})
	affordsPlain := !d.oneChange && amount.Lovelace(saturate(spare)) >= plain.Value.Coin
	if len(d.change) == 0 || coinTo != tokensTo || d.Refund > 0 || affordsPlain && tokenBytes(d.change[0].Value) > bulkyTokens {
		d.change = slices.Insert(d.change, 0, plain)
		spare.Sub(spare, new(big.Int).SetUint64(uint64(plain.Value.Coin)))
	}
	if spare.Sign() < 0 {
		return amount.Lovelace(saturate(spare.Neg(spare)))
	}
	d.change[0].Value.Coin += amount.Lovelace(saturate(spare))
	return 0
}

// bundles packs the tokens that are left into values within the ledger's size limit.
// A quantity over 64 bits continues in the next value.
func (d *draft) bundles() []cardano.Value {
	const framing = 1 + 9 + 3 // the pair, the widest coin and the map of policies
	var bundles []cardano.Value
	room, previous := 0, cardano.Asset{}
	for _, asset := range d.surplus.Assets() {
		left := new(big.Int).Set(d.surplus.Quantity(asset))
		for ; left.Sign() > 0; previous = asset {
			token := cardano.Token{Asset: asset, Quantity: amount.Quantity(saturate(left))}
			left.Sub(left, new(big.Int).SetUint64(uint64(token.Quantity)))
			room -= tokenSize(token)
			if asset.Policy != previous.Policy {
				room -= policySize
			}
			if room < 0 || asset == previous {
				bundles = append(bundles, cardano.Value{})
				room = int(d.params.MaxValueSize) - framing - policySize - tokenSize(token)
			}
			last := &bundles[len(bundles)-1]
			last.Tokens = append(last.Tokens, token)
		}
	}
	return bundles
}
