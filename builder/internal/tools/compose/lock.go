package compose

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const (
	// overhead is about what a small transaction holds beside a script or a datum.
	overhead      = 500
	maxShownCause = 200
)

// CheckRunnable refuses a script that the chain could never run.
func (s Script) CheckRunnable(params *ledger.Params) error {
	if s.Language != cardano.Native {
		if err := params.CheckScript(s.Script()); err != nil {
			return fault.Invalid("scriptCbor", "is not a %s script that this chain can run, so funds at its address could never be spent: %s. Check the bytes and scriptType.",
				s.Language, untrusted.Clean(err.Error(), maxShownCause))
		}
	}
	return checkFits(params, "the script", s.Code)
}

// checkFits refuses what a spend, or the publishing before it, would have to carry and could not.
func checkFits(params *ledger.Params, what string, content []byte) error {
	if most := int(params.MaxTxSize) - overhead; len(content) > most {
		return fault.New(fault.TooLarge, "%s is %d bytes, and a transaction has room for %d, so funds locked with it could never be spent.", what, len(content), most)
	}
	return nil
}

// checkGuard refuses a script that could release no funds, whatever their datum.
func (s Script) checkGuard(env ledger.Env) error {
	if err := s.CheckRunnable(env.Params); err != nil {
		return err
	}
	if s.Language != cardano.Native {
		if err := ledger.CheckSpendable(s.Script()); err != nil {
			return fault.New(CodeUnspendable, "funds at %s script %s would be lost: %v. Nothing was built.", s.Language, s.Hash, err)
		}
		return nil
	}
	rule, _ := cardano.ParseNative(s.Code) // it was read before it was kept
	for _, start := range append(rule.Find(cardano.After), cardano.NativeScript{}) {
		from := max(start.Slot, env.Slot)
		if _, possible := rule.Lacking(nil, cardano.Interval{From: &from, Until: new(from + 1)}); possible {
			return nil
		}
	}
	return fault.New(CodeUnspendable, "funds at native script %s would be lost: no signatures can satisfy it, now or later. Nothing was built.", s.Hash)
}

// Lock is an output for a script, with what the caller says of its datum and its way out.
type Lock struct {
	Output cardano.Output
	Datum  tool.JSON
	// Trial is the spend to run first, if any.
	Trial tool.JSON
	// WithoutDatum leaves the datum out where none is given, instead of using the default.
	WithoutDatum bool
	// DatumField and TrialField name the arguments.
	DatumField, TrialField string
}

// Lock gives the output with its datum, unless it can be seen that it could not be spent.
func (c *Composer) Lock(ctx context.Context, script Script, lock Lock) (output cardano.Output, err error) {
	if !c.guards[script.Hash] {
		if err := script.checkGuard(c.snapshot.Env); err != nil {
			return output, err
		}
		c.guards[script.Hash] = true
	}
	output, datum, err := lock.withDatum(script)
	if err == nil && script.Language == cardano.PlutusV1 {
		err = checkFits(c.snapshot.Params, "the datum", datum)
	}
	switch {
	case err != nil:
		return output, err
	case datum == nil && (script.Language == cardano.PlutusV1 || script.Language == cardano.PlutusV2):
		return output, fault.New(CodeUnspendable, "funds at %s script %s would be lost: it cannot run on an output without a datum. Nothing was built.", script.Language, script.Hash)
	case lock.Trial == "" && script.OnlyForOtherPurposes():
		return output, fault.New(CodeUnspendable, "funds at script %s would be lost: its blueprint has no spending validator for it. If it can spend, show how in %s. Nothing was built.", script.Hash, lock.TrialField)
	case lock.Trial != "" || lock.Datum == "" && datum != nil:
		return output, c.runTrial(ctx, script, output, datum, lock)
	default:
		return output, nil
	}
}

// withDatum adds the datum to the output, in the form that the script can read.
func (l Lock) withDatum(script Script) (output cardano.Output, datum []byte, err error) {
	if l.Datum == "" && (l.WithoutDatum || script.Language == cardano.Native) {
		return l.Output, nil, nil
	}
	datum, err = script.readData(l.DatumField, l.Datum, script.DatumSchema)
	if output = l.Output; script.Language == cardano.PlutusV1 {
		output.DatumHash = cardano.Sum32(datum)
	} else {
		output.Datum = datum
	}
	return output, datum, err
}
