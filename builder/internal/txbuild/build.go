package txbuild

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const (
	// maxRounds bounds the search for budgets that cover the final transaction.
	maxRounds = 6
	// maxSteeredInputs stops steering from buying different inputs with a high fee.
	maxSteeredInputs = 20
)

// draft is a transaction being balanced.
type draft struct {
	Intent
	env     ledger.Env
	params  *ledger.Params
	wallet  Wallet
	scripts *scripts

	pool       pool
	inputs     []cardano.UTxO
	surplus    cardano.Tally // inputs and mints, less Outputs and burns
	change     []cardano.Output
	oneChange  bool // the coin has proved too little for an output apart from the tokens
	collateral collateral
	fee        amount.Lovelace
}

// Build balances the intent. A refusal is a *fault.Error.
func Build(ctx context.Context, env ledger.Env, intent Intent, wallet Wallet) (*Tx, error) {
	if err := checkOutputs(env.Params, intent.Outputs); err != nil {
		return nil, err
	}
	needed, err := planScripts(env.Params, &intent, wallet.Script)
	if err != nil {
		return nil, err
	}
	opened, closes := needed.timeLocks(env.Slot)
	intent.ValidFrom = cmp.Or(intent.ValidFrom, opened)
	if intent.ValidUntil == 0 {
		intent.ValidUntil = min(env.Timeline.Slot(env.Now().Add(Lifetime-intent.Variation.Shorter)), closes)
		if needed.run() {
			intent.ValidUntil = min(intent.ValidUntil, env.Timeline.Horizon(env.Slot)-1)
		}
	}
	if !intent.Sweep.To.IsZero() {
		wallet.Avoid = nil
	}
	// Steering is only a preference: give up the latter half of it until the rest fits.
	for ; ; wallet.Avoid = wallet.Avoid[:len(wallet.Avoid)/2] {
		d := &draft{Intent: intent, env: env, params: env.Params, wallet: wallet, scripts: needed}
		tx, err := d.complete(ctx)
		code := fault.CodeOf(err)
		if len(wallet.Avoid) == 0 || code != CodeInsufficientFunds && code != CodeNoCollateral && code != fault.TooLarge {
			return tx, err
		}
	}
}

func checkOutputs(params *ledger.Params, outputs []cardano.Output) error {
	for i, output := range outputs {
		if size := len(output.Value.AppendCBOR(nil)); uint64(size) > params.MaxValueSize {
			return fault.New(fault.TooLarge, "output %d holds %d bytes of tokens, and the ledger allows %d. Split it into several outputs.",
				i, size, params.MaxValueSize)
		}
		if least := params.MinCoin(output); output.Value.Coin < least {
			return fault.New(CodeBelowMinimum, "output %d holds %s, and the ledger's minimum for it is %s (%d lovelace). Send at least that.",
				i, output.Value.Coin, least, least)
		}
	}
	return nil
}

// complete alternates balancing and measuring, since a script's cost depends on the
// transaction that pays for it.
func (d *draft) complete(ctx context.Context) (*Tx, error) {
	if err := d.start(); err != nil {
		return nil, err
	}
	var broken ledger.Violations
	for range maxRounds {
		tx, err := d.balance()
		if err != nil {
			return nil, err
		}
		resolved := slices.Concat(d.inputs, d.collateral.inputs, d.References)
		if d.scripts.measured() {
			if broken = d.env.CheckUnsigned(tx.CBOR, resolved).Violations; broken == nil {
				return tx, nil
			}
			if _, overBudget := errors.AsType[*ledger.ScriptError](broken[0].Err); !overBudget {
				break
			}
		}
		used, err := d.env.Evaluate(ctx, tx.CBOR, resolved)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, fault.New(CodeScriptFailed, "%v. Nothing was built; check the redeemer, the datum, the signers and the validity interval.", err).Because(err)
		}
		d.scripts.raiseBudgets(used, d.params.MaxUnits)
	}
	return nil, fault.New(CodeLedgerRule, "the ledger would refuse this transaction: %s.", broken)
}

// start takes in what the intent fixes, and the tokens that it lacks.
func (d *draft) start() error {
	for _, spend := range d.Spends {
		d.spend(spend.UTxO)
	}
	for _, utxo := range d.Inputs {
		d.spend(utxo)
	}
	if !d.Sweep.To.IsZero() && !d.OnlyInputs {
		swept := d.wallet.Spendable()
		if !d.Sweep.WithTokens {
			swept = worthSweeping(d.params, swept)
		}
		for _, utxo := range swept {
			d.spend(utxo)
		}
	}
	for _, output := range d.Outputs {
		d.surplus.Sub(output.Value)
	}
	for _, mint := range d.Mints {
		if mint.Quantity > 0 {
			d.surplus.Add(mint.Magnitude())
		} else {
			d.surplus.Sub(mint.Magnitude())
		}
	}
	d.pool = d.newPool()
	return d.selectTokens()
}

func (d *draft) spend(utxo cardano.UTxO) {
	at, spent := slices.BinarySearchFunc(d.inputs, utxo, byRef)
	if !spent {
		d.inputs = slices.Insert(d.inputs, at, utxo)
		d.surplus.Add(utxo.Value)
	}
}

func byRef(a, b cardano.UTxO) int { return a.Ref.Compare(b.Ref) }

// balance adds inputs until the change is payable, and raises the fee until it
// covers the signed transaction.
func (d *draft) balance() (*Tx, error) {
	d.fee = max(d.fee, amount.Lovelace(d.params.FeeConstant))
	for {
		if len(d.wallet.Avoid) > 0 && len(d.inputs) > maxSteeredInputs+len(d.Inputs) {
			return nil, d.tooLarge()
		}
		if lacking := d.makeChange(); lacking > 0 {
			if d.selectCoin(lacking) {
				continue
			}
			return d.withoutChange(lacking)
		}
		tx, least, err := d.price()
		// Raising the fee can cost the change an output, and so the fee its reason.
		overpaid := d.fee > least+least/200 && !d.oneChange
		if err != nil || least <= d.fee && !overpaid {
			return tx, err
		}
		d.fee, d.oneChange = least, d.oneChange || overpaid
	}
}

// withoutChange lets a payment that all but empties its inputs go through, if what
// is left is the fee or at most half a percent more.
func (d *draft) withoutChange(lacking amount.Lovelace) (*Tx, error) {
	refusal := d.insufficientCoin(lacking)
	left := &d.surplus.Coin
	if len(d.Outputs) == 0 || len(d.surplus.Assets()) > 0 || !left.IsUint64() {
		return nil, refusal
	}
	d.change, d.fee = nil, amount.Lovelace(left.Uint64())
	tx, least, err := d.price()
	if err != nil || d.fee < least || d.fee > least+least/200 {
		return nil, refusal
	}
	return tx, nil
}

// price encodes the draft as it stands and finds the least fee for it once signed.
func (d *draft) price() (*Tx, amount.Lovelace, error) {
	if d.scripts.run() {
		if err := d.pledge(); err != nil {
			return nil, 0, err
		}
	}
	tx := d.encode()
	// The fee allows for every key that may sign, in a set that some wallets tag.
	const framing = 6
	tx.Signers = d.signers()
	size := len(tx.CBOR) + framing + len(tx.Signers.List)*ledger.WitnessSize
	if uint64(size) > d.params.MaxTxSize {
		return nil, 0, d.tooLarge()
	}
	scriptBytes := 0
	for _, utxo := range slices.Concat(d.inputs, d.References) {
		if utxo.Script != nil {
			scriptBytes += len(utxo.Script.Bytes)
		}
	}
	// The ledger leaves the validity flag out of the size, but some libraries do not.
	least, err := d.params.Fee(size, tx.Units, scriptBytes)
	return tx, least + d.Variation.ExtraFee, err
}

func (d *draft) signers() ledger.Signers {
	needs := ledger.Needs{Required: d.Signers, Inputs: d.inputs, Collateral: d.collateral.inputs}
	needs.Valid = cardano.Interval{From: &d.ValidFrom, Until: &d.ValidUntil}
	for _, native := range d.natives() {
		needs.Natives = append(needs.Natives, native.Script)
	}
	return needs.Signers()
}

func (d *draft) tooLarge() error {
	advice := "Use fewer outputs, or shorter metadata, datums or scripts."
	if len(d.inputs) > maxSteeredInputs {
		advice = "Merge the wallet's small UTxOs with vector_build_consolidate, or send less at a time."
	}
	return fault.New(fault.TooLarge, "with %d inputs and %d outputs the transaction is over the ledger's limit of %d bytes. %s",
		len(d.inputs), len(d.Outputs)+len(d.change), d.params.MaxTxSize, advice)
}
