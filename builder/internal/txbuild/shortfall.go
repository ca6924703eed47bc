package txbuild

import (
	"fmt"
	"math/big"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const fundTheFee = "Fund the fee: send the wallet a few AP3X."

func (d *draft) insufficientToken(asset cardano.Asset) error {
	held := d.held().Quantity(asset)
	needed := new(big.Int).Sub(held, d.surplus.Quantity(asset))
	return d.wallet.insufficient("this needs %s of token %s (policy %s), and %s %s", needed, asset.Label(), asset.Policy, d.holder(), held)
}

// errSteered needs no figures: Build tries again with less steering.
var errSteered = fault.New(CodeInsufficientFunds, "the coin that this needs is in UTxOs to be avoided.")

func (d *draft) insufficientCoin(lacking amount.Lovelace) error {
	if len(d.wallet.Avoid) > 0 {
		return errSteered
	}
	var sent, released cardano.Tally
	for _, output := range d.Outputs {
		sent.Add(cardano.Value{Coin: output.Value.Coin})
	}
	for _, spend := range d.Spends {
		released.Add(cardano.Value{Coin: spend.UTxO.Value.Coin})
	}
	if sent.Coin.Cmp(&released.Coin) <= 0 && d.Sweep.To.IsZero() { // there is no payment to make smaller
		return d.wallet.shortOf(fundTheFee, "the wallet is at least %s short of a fee of %s or more, and of what the ledger requires in change", lacking, d.fee)
	}
	var change amount.Lovelace
	for _, output := range d.change {
		change += output.Value.Coin
	}
	return d.wallet.insufficient("%s %s, which is at least %s short of %s in outputs, a fee of %s or more, and the %s that the ledger requires in change",
		d.holder(), amount.FormatBig(&d.held().Coin), lacking, amount.FormatBig(&sent.Coin), d.fee, change)
}

func (d *draft) held() *cardano.Tally {
	var held cardano.Tally
	for _, utxo := range d.inputs {
		held.Add(utxo.Value)
	}
	return &held
}

func (d *draft) holder() string {
	if d.OnlyInputs {
		return "the inputs hold"
	}
	return "the wallet can spend"
}

func (w Wallet) insufficient(format string, args ...any) error {
	return w.shortOf("Fund the wallet or send less.", format, args...)
}

func (w Wallet) shortOf(advice, format string, args ...any) error {
	message := "insufficient funds: " + fmt.Sprintf(format, args...) + ". " + advice
	for _, utxo := range w.UTxOs {
		if utxo.Script != nil {
			message += fmt.Sprintf(" UTxO %s holds %s but carries a reference script, so it is spent only if named in inputs.", utxo.Ref, utxo.Value.Coin)
			break
		}
	}
	return fault.New(CodeInsufficientFunds, "%s", message)
}
