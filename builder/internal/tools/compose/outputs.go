package compose

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/blueprint"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// CodeScriptRecipient refuses a payment that a script would probably keep.
const CodeScriptRecipient fault.Code = "script_recipient"

// Payment is an output without a datum.
type Payment struct {
	Address cardano.Address  `json:"address"`
	Coin    *amount.Lovelace `json:"lovelace,omitzero" doc:"The minimum by default"`
	Assets  Assets           `json:"assets,omitzero" doc:"Policy id + hex name: quantity"`
}

// Output is a payment that may be a lock.
type Output struct {
	Payment
	Datum tool.JSON `json:"datum,omitzero"`
	Trial tool.JSON `json:"trialSpend,omitzero"`
}

func (c *Composer) output(ctx context.Context, intent *txbuild.Intent, wanted Output, prefix string) (output cardano.Output, err error) {
	output.Address = wanted.Address
	if output.Value, err = c.Value(wanted.Assets, intent, prefix+"assets"); err != nil {
		return output, err
	}
	if wanted.Coin != nil {
		output.Value.Coin = *wanted.Coin
	}
	lock := Lock{Output: output, Datum: wanted.Datum, Trial: wanted.Trial, WithoutDatum: true, DatumField: prefix + "datum", TrialField: prefix + "trialSpend"}
	if output, err = c.pay(ctx, lock, intent.References); wanted.Coin == nil {
		output = txbuild.AtLeastMinimum(c.snapshot.Params, output)
	}
	return output, err
}

// CheckRecipient refuses a plain payment that a script would probably keep.
func (c *Composer) CheckRecipient(ctx context.Context, recipient cardano.Address) error {
	_, err := c.pay(ctx, Lock{Output: cardano.Output{Address: recipient}, WithoutDatum: true, TrialField: "trialSpend of vector_build_transaction"}, nil)
	return err
}

// pay makes an output for any address, checking it as a lock if its script can be had.
func (c *Composer) pay(ctx context.Context, lock Lock, references []cardano.UTxO) (cardano.Output, error) {
	output, isPlain := lock.Output, lock.Datum == "" && lock.Trial == ""
	hash, isScript := output.Address.PaymentScript()
	if !isScript && lock.Trial != "" {
		return output, fault.Invalid(lock.TrialField, "goes with a script's address.")
	} else if !isScript {
		output, _, err := lock.withDatum(Script{})
		return output, err
	}
	look := c.kit.Contract
	if c.AllowScriptAddress && lock.Trial == "" || isPlain {
		look = c.recall // such a payment does not wait for the index
	}
	script, err := c.find(ctx, hash, references, look)
	unknown := fault.CodeOf(err) == fault.NotFound
	switch {
	case err != nil && (!unknown || lock.Trial != ""):
		return output, err
	case c.isTrial || unknown && c.AllowScriptAddress:
		output, _, err = lock.withDatum(script)
		return output, err
	case isPlain && !c.AllowScriptAddress && (unknown || script.Language != cardano.Native):
		return output, fault.New(CodeScriptRecipient, "%s is a script's address, and funds sent there without a datum may be lost for good. Lock them with vector_build_interact_contract, or set allowScriptAddress if this is meant, as it is for a shared wallet.", output.Address)
	case unknown:
		return output, fault.New(CodeScriptRecipient, "%s is the address of a script that this builder does not have, so the datum cannot be checked. Give the script in scripts, or set allowScriptAddress.", output.Address)
	}
	return c.Lock(ctx, script, lock)
}

func (c *Composer) recall(ctx context.Context, hash cardano.Hash28) (blueprint.Contract, error) {
	contract, found := c.kit.Recall(ctx, hash)
	if !found {
		return contract, fault.New(fault.NotFound, "this builder has not seen script %s.", hash)
	}
	return contract, nil
}
