package txbuild

import (
	"cmp"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// collateral is what a transaction forfeits if a script fails.
type collateral struct {
	inputs []cardano.UTxO
	total  amount.Lovelace
	refund *cardano.Output
}

// pledge finds the least collateral for the fee. It tries the transaction's own
// inputs first, since pledging another UTxO ties the transaction to that one too.
func (d *draft) pledge() error {
	need := d.params.Collateral(d.fee)
	if d.wallet.Script != nil {
		return fault.New(CodeNoCollateral, "a Plutus script needs collateral, which only a key's wallet can pledge. Use one as changeAddress, and name the shared wallet's UTxOs in scriptInputs of vector_build_transaction.")
	}
	own := Wallet{UTxOs: d.inputs}.available()
	own = slices.DeleteFunc(own, func(utxo *cardano.UTxO) bool { _, isKey := utxo.Address.PaymentKey(); return !isKey })
	if d.pledgeFrom(own, need) {
		return nil
	}
	all := append(d.wallet.available(d.inputs...), own...)
	if d.pledgeFrom(all, need) || len(d.wallet.Avoid) == 0 && d.pledgeWhole(all, need) {
		return nil
	}
	return fault.New(CodeNoCollateral, "running a script needs %s of collateral from at most %d of the wallet's UTxOs, with enough left to return any tokens. %s",
		need, d.params.MaxCollateralInputs, fundTheFee)
}

// pledgeFrom tries one UTxO, with as few tokens as possible, and then the largest
// few, for which it sorts candidates.
func (d *draft) pledgeFrom(candidates pool, need amount.Lovelace) bool {
	var single *cardano.UTxO
	for _, utxo := range candidates {
		if (single == nil || len(utxo.Value.Tokens) < len(single.Value.Tokens)) && d.pledgeWithRefund(pool{utxo}, need) {
			single = utxo
		}
	}
	if single != nil {
		return true
	}
	slices.SortStableFunc(candidates, func(a, b *cardano.UTxO) int { return cmp.Compare(freeCoin(d.params, b), freeCoin(d.params, a)) })
	for count := 2; count <= min(len(candidates), int(d.params.MaxCollateralInputs)); count++ {
		if d.pledgeWithRefund(candidates[:count], need) {
			return true
		}
	}
	return false
}

// pledgeWithRefund pledges exactly need, if the rest of utxos makes an output.
func (d *draft) pledgeWithRefund(utxos pool, need amount.Lovelace) bool {
	var held cardano.Tally
	inputs := make([]cardano.UTxO, len(utxos))
	for i, utxo := range utxos {
		held.Add(utxo.Value)
		inputs[i] = *utxo
	}
	refund := cardano.Output{Address: d.wallet.Address}
	refund.Value.Coin = max(amount.Lovelace(saturate(&held.Coin)), need) - need
	for _, asset := range held.Assets() {
		quantity := held.Quantity(asset)
		if !quantity.IsUint64() {
			return false
		}
		refund.Value.Tokens = append(refund.Value.Tokens, cardano.Token{Asset: asset, Quantity: amount.Quantity(quantity.Uint64())})
	}
	if checkOutputs(d.params, []cardano.Output{refund}) != nil {
		return false
	}
	slices.SortFunc(inputs, byRef)
	d.collateral = collateral{inputs: inputs, total: need, refund: &refund}
	return true
}

// pledgeWhole is for a wallet so small that no refund would be a valid output.
func (d *draft) pledgeWhole(largestFirst pool, need amount.Lovelace) bool {
	var whole collateral
	for _, utxo := range largestFirst {
		if len(utxo.Value.Tokens) == 0 && whole.total < need && uint64(len(whole.inputs)) < d.params.MaxCollateralInputs {
			whole.inputs = append(whole.inputs, *utxo)
			whole.total += utxo.Value.Coin
		}
	}
	if whole.total < need {
		return false
	}
	slices.SortFunc(whole.inputs, byRef)
	d.collateral = whole
	return true
}
