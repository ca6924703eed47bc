package ledger

import (
	"context"
	"fmt"
	"slices"

	"github.com/blinklabs-io/gouroboros/ledger/common"
	"github.com/blinklabs-io/plutigo/cek"
	"github.com/blinklabs-io/plutigo/data"
	"github.com/blinklabs-io/plutigo/lang"
	"github.com/blinklabs-io/plutigo/syn"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

var languageVersions = map[cardano.Language]lang.LanguageVersion{
	cardano.PlutusV1: lang.LanguageVersionV1,
	cardano.PlutusV2: lang.LanguageVersionV2,
	cardano.PlutusV3: lang.LanguageVersionV3,
}

// scriptCall is one run of a script. PlutusV3 takes the context alone, and only
// a spend has a datum.
type scriptCall struct {
	script                   cardano.Script
	datum, redeemer, context data.PlutusData
	budget                   Units
}

func (c scriptCall) run(ctx context.Context, p *Params) (Units, error) {
	costs, err := p.costs(c.script.Language)
	if err != nil {
		return Units{}, err
	}
	var used common.ExUnits
	switch budget := c.budget.exUnits(); c.script.Language {
	case cardano.PlutusV1:
		used, err = common.PlutusV1Script(c.script.Bytes).EvaluateContext(ctx, c.datum, c.redeemer, c.context, budget, costs)
	case cardano.PlutusV2:
		used, err = common.PlutusV2Script(c.script.Bytes).EvaluateContext(ctx, c.datum, c.redeemer, c.context, budget, costs)
	default:
		used, err = common.PlutusV3Script(c.script.Bytes).EvaluateContext(ctx, c.context, budget, costs)
	}
	return unitsOf(used), err
}

// traces repeats a failed run on a machine of its own, whose log can be read.
func (c scriptCall) traces(ctx context.Context, p *Params) []string {
	costs, costErr := p.costs(c.script.Language)
	program, err := p.prepare(c.script)
	if costErr != nil || err != nil {
		return nil
	}
	const slippage = 200 // steps between checks of the budget, as in the node
	machine := cek.NewMachine[syn.DeBruijn](languageVersions[c.script.Language], slippage, costs)
	machine.SetExBudget(cek.ExBudget{Mem: int64(c.budget.Memory), Cpu: int64(c.budget.CPU)})
	arguments := slices.DeleteFunc([]data.PlutusData{c.datum, c.redeemer, c.context}, func(d data.PlutusData) bool { return d == nil })
	_, _ = cek.RunPreparedScriptContext(ctx, machine, program, arguments...) // known to fail
	return machine.Logs[max(0, len(machine.Logs)-maxTraces):]
}

func (p *Params) costs(language cardano.Language) (*cek.EvalContext, error) {
	model, ok := p.CostModels[language]
	if !ok {
		return nil, fmt.Errorf("the chain has no cost model for %s", language)
	}
	return common.PooledEvalContext(languageVersions[language], p.ProtocolMajor, model)
}

// CheckScript says why this chain could never run a Plutus script.
func (p *Params) CheckScript(script cardano.Script) error {
	if _, err := p.costs(script.Language); err != nil {
		return err
	}
	_, err := p.prepare(script)
	return err
}

func (p *Params) prepare(script cardano.Script) (*cek.PreparedProgram, error) {
	flat, err := flatOf(script)
	if err != nil {
		return nil, err
	}
	rules := syn.ProgramContext{LedgerLanguage: languageVersions[script.Language], ProtocolMajor: p.ProtocolMajor}
	program, err := cek.PrepareProgram(flat, rules)
	if err != nil {
		return nil, err
	}
	return program, syn.ValidateTermVersionForExecution(program.Version(), rules)
}
