package txbuild

import (
	"fmt"
	"math/big"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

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
	var sent cardano.Tally
	for _, output := range d.Outputs {
		sent.Add(cardano.Value{Coin: output.Value.Coin})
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
	message := "insufficient funds: " + fmt.Sprintf(format, args...) + ". Fund the wallet or send less."
	for _, utxo := range w.UTxOs {
		if utxo.Script != nil {
			message += fmt.Sprintf(" UTxO %s holds %s but carries a reference script, so it is spent only if named in inputs.", utxo.Ref, utxo.Value.Coin)
			break
		}
	}
	return fault.New(CodeInsufficientFunds, "%s", message)
}
