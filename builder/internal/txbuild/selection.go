package txbuild

import (
	"cmp"
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// inputSize is the most that naming one input adds to a transaction.
const inputSize = 38

// pool holds the wallet's UTxOs that selection may still take.
type pool []*cardano.UTxO

// available leaves out what is to be avoided, and UTxOs with a reference script:
// spending one would unpublish a script that others may rely on.
func (w Wallet) available(excluded ...cardano.UTxO) pool {
	skip := make(map[cardano.OutRef]bool, len(excluded)+len(w.Avoid))
	for _, utxo := range excluded {
		skip[utxo.Ref] = true
	}
	for _, refs := range w.Avoid {
		for _, ref := range refs {
			skip[ref] = true
		}
	}
	available := make(pool, 0, len(w.UTxOs))
	for i := range w.UTxOs {
		if utxo := &w.UTxOs[i]; utxo.Script == nil && !skip[utxo.Ref] {
			available = append(available, utxo)
		}
	}
	return available
}

// Spendable lists the UTxOs that selection may take, avoided or not.
func (w Wallet) Spendable() []cardano.UTxO {
	return slices.DeleteFunc(slices.Clone(w.UTxOs), func(utxo cardano.UTxO) bool { return utxo.Script != nil })
}

// Seed picks the first input of a transaction that costs about need, for an intent
// that must know one of its inputs in advance.
func (w Wallet) Seed(params *ledger.Params, need amount.Lovelace) (cardano.UTxO, error) {
	for ; ; w.Avoid = w.Avoid[:len(w.Avoid)/2] {
		available := w.available()
		if picked, covered := available.take(params, need); len(picked) > 0 && (covered || len(w.Avoid) == 0) {
			return *picked[0], nil
		}
		if len(w.Avoid) == 0 {
			return cardano.UTxO{}, w.insufficient("the wallet has nothing to spend, and this needs about %s", need)
		}
	}
}

func (d *draft) newPool() pool {
	if d.OnlyInputs {
		return nil
	}
	available := d.wallet.available(slices.Concat(d.inputs, d.References)...)
	if d.scripts.usesV1() { // its context cannot express an inline datum
		available = slices.DeleteFunc(available, func(utxo *cardano.UTxO) bool { return utxo.Datum != nil })
	}
	return available
}

// selectTokens covers each lacking token from its largest holders, and among equals
// from those that bring the fewest other tokens along.
func (d *draft) selectTokens() error {
	holders := map[cardano.Asset]ranking{}
	for _, asset := range d.surplus.Assets() {
		if d.surplus.Quantity(asset).Sign() < 0 {
			holders[asset] = nil
		}
	}
	if len(holders) == 0 {
		return nil
	}
	for _, utxo := range d.pool {
		for _, token := range utxo.Value.Tokens {
			if found, lacking := holders[token.Asset]; lacking {
				holders[token.Asset] = append(found, candidate{utxo, uint64(token.Quantity)})
			}
		}
	}
	taken := map[*cardano.UTxO]bool{}
	for _, asset := range slices.SortedFunc(maps.Keys(holders), cardano.Asset.Compare) {
		if err := d.selectToken(asset, holders[asset], taken); err != nil {
			return err
		}
	}
	d.pool = d.pool.without(taken)
	return nil
}

func (d *draft) selectToken(asset cardano.Asset, holders ranking, taken map[*cardano.UTxO]bool) error {
	lacking := func() uint64 { return saturate(new(big.Int).Neg(d.surplus.Quantity(asset))) }
	for largest := range holders.best() {
		need := lacking()
		if need == 0 {
			break
		} else if taken[largest.utxo] {
			continue
		}
		chosen := largest.utxo
		if largest.worth >= need {
			chosen = plainest(holders, need, taken)
		}
		d.spend(*chosen)
		if taken[chosen] = true; uint64(len(d.inputs)*(inputSize-2)) > d.params.MaxTxSize {
			return d.tooLarge()
		}
	}
	if lacking() > 0 {
		return d.insufficientToken(asset)
	}
	return nil
}

// plainest picks, of the holders that have enough, one with the fewest kinds of token.
func plainest(holders ranking, need uint64, taken map[*cardano.UTxO]bool) *cardano.UTxO {
	var best *cardano.UTxO
	for _, holder := range holders {
		if holder.worth >= need && !taken[holder.utxo] &&
			(best == nil || cmp.Or(cmp.Compare(len(holder.utxo.Value.Tokens), len(best.Value.Tokens)), holder.utxo.Ref.Compare(best.Ref)) < 0) {
			best = holder.utxo
		}
	}
	return best
}

func (p pool) without(taken map[*cardano.UTxO]bool) pool {
	return slices.DeleteFunc(p, func(utxo *cardano.UTxO) bool { return taken[utxo] })
}

// selectCoin spends more of the pool, and reports whether there was any.
func (d *draft) selectCoin(lacking amount.Lovelace) bool {
	picked, _ := d.pool.take(d.params, lacking)
	// Inserting in order keeps a pick of thousands linear.
	slices.SortFunc(picked, func(a, b *cardano.UTxO) int { return byRef(*a, *b) })
	for _, utxo := range picked {
		d.spend(*utxo)
	}
	return len(picked) > 0
}

// take removes UTxOs worth need, or all of them: the smallest one without tokens
// that is enough, or else those that bring the most coin for their bytes.
func (p *pool) take(params *ledger.Params, need amount.Lovelace) (picked pool, covered bool) {
	// The fee is not final yet, so a close fit would only call for a second input.
	comfortable := need + amount.Lovelace(params.FeeConstant)
	best := -1
	for i, utxo := range *p {
		if len(utxo.Value.Tokens) == 0 && utxo.Value.Coin >= comfortable && (best < 0 || utxo.Value.Coin < (*p)[best].Value.Coin) {
			best = i
		}
	}
	if best >= 0 {
		picked = pool{(*p)[best]}
		*p = slices.Delete(*p, best, best+1)
		return picked, true
	}
	byYield := make(ranking, len(*p))
	for i, utxo := range *p {
		byYield[i] = candidate{utxo, uint64(freeCoin(params, utxo)) / uint64(inputSize+tokenBytes(utxo.Value))}
	}
	taken := map[*cardano.UTxO]bool{}
	for next := range byYield.best() {
		if need == 0 {
			break
		}
		need -= min(need, freeCoin(params, next.utxo))
		picked, taken[next.utxo] = append(picked, next.utxo), true
	}
	*p = p.without(taken)
	return picked, need == 0
}

// freeCoin is a UTxO's coin less what its tokens will tie up in the change.
func freeCoin(params *ledger.Params, utxo *cardano.UTxO) amount.Lovelace {
	return utxo.Value.Coin - min(utxo.Value.Coin, amount.Lovelace(uint64(tokenBytes(utxo.Value))*params.CoinsPerUTxOByte))
}

// policySize is the most that a policy adds to a value, its tokens aside.
const policySize = 2 + len(cardano.Hash28{}) + 3

func tokenSize(token cardano.Token) int {
	return wire.HeadSize(uint64(len(token.Asset.Name))) + len(token.Asset.Name) + wire.HeadSize(uint64(token.Quantity))
}

func tokenBytes(value cardano.Value) int {
	size := 0
	for i, token := range value.Tokens {
		size += tokenSize(token)
		if i == 0 || token.Asset.Policy != value.Tokens[i-1].Asset.Policy {
			size += policySize
		}
	}
	return size
}

// saturate clamps n to the range of a uint64.
func saturate(n *big.Int) uint64 {
	switch {
	case n.IsUint64():
		return n.Uint64()
	case n.Sign() < 0:
		return 0
	default:
		return math.MaxUint64
	}
}

// isFull reports whether a UTxO's tokens are too many to share an output with as many more.
func isFull(params *ledger.Params, utxo cardano.UTxO) bool {
	return uint64(tokenBytes(utxo.Value)) > params.MaxValueSize/2
}

// worthSweeping leaves out the UTxOs that hold only what their tokens need, unless
// merging them frees some of it.
func worthSweeping(params *ledger.Params, utxos []cardano.UTxO) []cardano.UTxO {
	mergeable := 0
	for _, utxo := range utxos {
		if len(utxo.Value.Tokens) > 0 && !isFull(params, utxo) {
			mergeable++
		}
	}
	return slices.DeleteFunc(utxos, func(utxo cardano.UTxO) bool {
		return len(utxo.Value.Tokens) > 0 && (mergeable < 2 || isFull(params, utxo)) && utxo.Value.Coin <= params.MinCoin(utxo.Output)
	})
}

// Mergeable picks the smallest UTxOs, as many as one transaction can merge, and counts
// those that are left for another.
func (w Wallet) Mergeable(params *ledger.Params) (picked []cardano.UTxO, left int) {
	utxos := slices.DeleteFunc(Wallet{UTxOs: w.UTxOs}.available(), func(utxo *cardano.UTxO) bool { return isFull(params, *utxo) })
	slices.SortFunc(utxos, func(a, b *cardano.UTxO) int {
		if order := cmp.Or(cmp.Compare(len(a.Value.Tokens), len(b.Value.Tokens)), cmp.Compare(a.Value.Coin, b.Value.Coin)); order != 0 {
			return order
		}
		return a.Ref.Compare(b.Ref)
	})
	const overhead = 800 // the body's other fields, the change's addresses and the witness
	room := int(params.MaxTxSize) - overhead
	for _, utxo := range utxos {
		if room -= inputSize + tokenBytes(utxo.Value); room < 0 {
			break
		}
		picked = append(picked, *utxo)
	}
	return picked, len(utxos) - len(picked)
}
