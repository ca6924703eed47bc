package compose

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// maxTrials bounds the scripts that one call runs beside its own.
const maxTrials = 16

// trial is the spend by which a caller means to unlock an output.
type trial struct {
	Redeemer tool.JSON `json:"redeemer,omitzero"`
	Conditions
	Outputs    []Output         `json:"outputs,omitzero" max:"100"`
	Mints      []Mint           `json:"mint,omitzero" max:"100"`
	References []cardano.OutRef `json:"referenceInputs,omitzero" max:"64"`
}

// runTrial builds that spend against an output and a wallet that exist only here, and at
// the time from which it is valid.
func (c *Composer) runTrial(ctx context.Context, script Script, output cardano.Output, datum []byte, lock Lock) error {
	if c.trials++; c.trials > maxTrials {
		return fault.Invalid(lock.TrialField, "one call runs at most %d.", maxTrials)
	}
	var spend trial
	if err := tool.Decode([]byte(lock.Trial), &spend); err != nil {
		return fault.Invalid(lock.TrialField, "%v", err)
	}
	imagined, err := c.forTrial(ctx, spend)
	if err != nil {
		return err
	}
	env, prefix := imagined.snapshot.Env, lock.TrialField+"."
	intent, err := imagined.compose(ctx, Composition{Outputs: spend.Outputs, Mints: spend.Mints, References: spend.References}, prefix)
	if err == nil {
		err = spend.AddTo(&intent, env, true, prefix)
	}
	if err != nil {
		return err
	}
	if len(intent.Signers) == 0 {
		intent.Signers = c.payerKeys()
	}
	locked, _ := script.Prepare(imaginary(0, txbuild.AtLeastMinimum(env.Params, output)), datum) // Lock has matched datum and language
	if locked.Redeemer, err = script.Redeemer(prefix+"redeemer", spend.Redeemer, script.SpendSchema); err == nil {
		intent.Spends = []txbuild.Spend{locked}
		err = buildTrial(ctx, env, script, intent, c.payer.ChangeAddress)
	} else if lock.Trial != "" {
		return err
	}
	if failure, failed := errors.AsType[*ledger.ScriptError](err); failed {
		err = failure // without the advice for a real spend
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case lock.Trial != "":
		return fault.New(CodeUnspendable, "the spend in %s fails, so nothing was locked: %v", lock.TrialField, err)
	default:
		return fault.New(CodeUnspendable, "%s was left out, and a trial spend with the default datum and redeemer, %s, fails, so the funds might be lost. Give the datum that the script expects, even if it is the default, or the intended spend as %s. The cause: %v",
			lock.DatumField, unit, lock.TrialField, err)
	}
}

// forTrial gives a composer whose outputs are never made, and so go unchecked.
func (c *Composer) forTrial(ctx context.Context, spend trial) (*Composer, error) {
	imagined, snapshot := *c, c.snapshot
	if len(spend.References) > 0 {
		imagined.wallet = snapshot.At(c.payer.ChangeAddress.Wallet()...) // the next snapshot lacks it
		query := view.Query{Refs: slices.Concat(spend.References, c.scriptRefs())}
		var err error
		if snapshot, err = c.kit.View(ctx, query); err != nil {
			return nil, err
		}
	}
	imagined.snapshot, imagined.isTrial = new(*snapshot), true
	if spend.ValidFrom != nil {
		imagined.snapshot.Slot = max(snapshot.Slot, snapshot.Timeline.SlotFrom(spend.ValidFrom.at(snapshot.Env)))
	}
	return &imagined, nil
}

func (c *Composer) payerKeys() []cardano.Hash28 {
	if key, isKey := c.payer.ChangeAddress.PaymentKey(); isKey {
		return []cardano.Hash28{key}
	}
	return nil
}

func imaginary(index uint32, output cardano.Output) cardano.UTxO {
	return cardano.UTxO{Ref: cardano.OutRef{TxHash: cardano.Sum32([]byte("trial")), Index: index}, Output: output}
}

// buildTrial pays from the first signer's wallet, which holds whatever the spend needs.
func buildTrial(ctx context.Context, env ledger.Env, script Script, intent txbuild.Intent, payer cardano.Address) error {
	if key, isKey := payer.PaymentKey(); !isKey || len(intent.Signers) > 0 && intent.Signers[0] != key {
		payer = cardano.EnterpriseAddress(append(intent.Signers, cardano.Hash28{})[0])
	}
	var lacking cardano.Tally
	for _, output := range intent.Outputs {
		lacking.Add(output.Value)
	}
	lacking.Sub(intent.Spends[0].UTxO.Value)
	for _, mint := range intent.Mints {
		if mint.Quantity > 0 {
			lacking.Sub(mint.Magnitude())
		} else {
			lacking.Add(mint.Magnitude())
		}
	}
	var tokens []cardano.Token
	for _, asset := range lacking.Assets() {
		if quantity := lacking.Quantity(asset); quantity.IsUint64() {
			tokens = append(tokens, cardano.Token{Asset: asset, Quantity: amount.Quantity(quantity.Uint64())})
		}
	}
	const plenty = math.MaxInt64 / 2
	wallet := txbuild.Wallet{Address: payer, UTxOs: []cardano.UTxO{imaginary(1, cardano.Output{Address: payer, Value: cardano.NewValue(plenty, tokens...)})}}
	intent.Scripts = append(intent.Scripts, script.Script())
	_, err := txbuild.Build(ctx, env, intent, wallet)
	if fault.CodeOf(err) == fault.TooLarge { // the script can be published first
		intent.References = append(intent.References, imaginary(2, cardano.Output{Address: payer, Value: cardano.NewValue(plenty), Script: new(script.Script())}))
		_, err = txbuild.Build(ctx, env, intent, wallet)
	}
	return err
}
