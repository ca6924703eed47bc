package ledger

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/blinklabs-io/gouroboros/ledger/common"
	"github.com/blinklabs-io/gouroboros/ledger/common/script"
	"github.com/blinklabs-io/plutigo/data"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// Purpose is why a script runs, numbered as in a redeemer.
type Purpose uint8

// The purposes that the builder uses.
const (
	Spend Purpose = iota
	Mint
)

func (p Purpose) String() string {
	return [...]string{"spend", "mint", "publish", "withdraw", "vote", "propose", "unknown"}[min(p, 6)]
}

// Pointer locates a redeemer: the index is into the sorted inputs or policies.
type Pointer struct {
	Purpose Purpose
	Index   uint32
}

// Why a script could not be run at all, as the Err of a ScriptError.
var (
	ErrExtraRedeemer = errors.New("the redeemer points at nothing that a script guards")
	ErrMissingScript = errors.New("the script is neither attached nor referenced")
	ErrMissingDatum  = errors.New("the input's datum is not supplied")
)

// ScriptError is a script that failed or could not be run.
type ScriptError struct {
	Pointer Pointer
	Script  cardano.Hash28
	Err     error
	// Traces are the script's own words: its last maxTraces messages.
	Traces []string
}

const (
	maxTraces    = 10
	maxTraceSize = 150
)

func (e *ScriptError) Error() string {
	text := fmt.Sprintf("script %s (%s %d) failed: %s", e.Script, e.Pointer.Purpose, e.Pointer.Index, untrusted.Clean(e.Err.Error(), maxTraceSize*2))
	if len(e.Traces) == 0 {
		return text
	}
	quoted := make([]string, len(e.Traces))
	for i, trace := range e.Traces {
		quoted[i] = untrusted.Quote(trace, maxTraceSize)
	}
	return text + ". Traces: " + strings.Join(quoted, ", ")
}

func (e *ScriptError) Unwrap() error { return e.Err }

// Evaluate measures the scripts and checks nothing else. Together they get one
// transaction's budget, whatever the redeemers declare. The error is a *ScriptError,
// an UnknownInputsError, or says why there is no script context.
func (e Env) Evaluate(ctx context.Context, cbor []byte, utxos []cardano.UTxO) (map[Pointer]Units, error) {
	s, err := e.newState(cbor, utxos)
	if err != nil {
		return nil, err
	}
	return s.evaluate(ctx, withSharedBudget)
}

type budgeting bool

const (
	withSharedBudget  budgeting = true
	withDeclaredUnits budgeting = false
)

// evaluate stands in for conway.EvaluatePlutusScripts, which gives every script
// the whole budget, skips a missing one, drops traces and cannot be cancelled.
func (s *state) evaluate(ctx context.Context, mode budgeting) (map[Pointer]Units, error) {
	contexts, err := s.newScriptContexts()
	if err != nil {
		return nil, err
	}
	used, remaining := make(map[Pointer]Units), s.env.Params.MaxUnits
	for key, redeemer := range s.tx.WitnessSet.WsRedeemers.Iter() {
		failure := &ScriptError{Pointer: Pointer{Purpose(key.Tag), key.Index}}
		call, err := contexts.call(key, redeemer, failure)
		if err != nil {
			return nil, err
		}
		call.budget = remaining
		if mode == withDeclaredUnits {
			call.budget = unitsOf(redeemer.ExUnits)
		}
		units, err := call.run(ctx, s.env.Params)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if failure.Err = err; err != nil {
			failure.Traces = call.traces(ctx, s.env.Params)
			return nil, failure
		}
		used[failure.Pointer] = units
		remaining = Units{remaining.Memory - units.Memory, remaining.CPU - units.CPU}
	}
	return used, nil
}

// scriptContexts holds what the scripts of one transaction have in common.
type scriptContexts struct {
	*state
	resolved []common.Utxo
	byName   map[string]common.Utxo
	scripts  map[common.ScriptHash]common.Script
	datums   map[common.Blake2b256]*common.Datum
	infos    map[cardano.Language]*script.CachedTxInfo
}

func (s *state) newScriptContexts() (*scriptContexts, error) {
	inputs, references, err := script.ResolveTxInputs(s.tx, s)
	if err != nil {
		return nil, err
	}
	c := &scriptContexts{
		state: s, resolved: script.ConcatResolvedInputs(inputs, references),
		byName: map[string]common.Utxo{}, datums: map[common.Blake2b256]*common.Datum{},
		infos: map[cardano.Language]*script.CachedTxInfo{},
	}
	c.scripts = script.AvailablePlutusScripts(s.tx, c.resolved)
	for _, utxo := range c.resolved {
		c.byName[utxo.Id.String()] = utxo
	}
	for _, datum := range s.tx.WitnessSet.PlutusData() {
		c.datums[datum.Hash()] = &datum
	}
	return c, nil
}

// call finds a redeemer's script and arguments. Where that is the redeemer's fault,
// the error is failure, filled in.
func (c *scriptContexts) call(key common.RedeemerKey, redeemer common.RedeemerValue, failure *ScriptError) (scriptCall, error) {
	fail := func(err error) (scriptCall, error) {
		failure.Err = err
		return scriptCall{}, failure
	}
	mint := c.tx.AssetMint()
	if mint == nil {
		mint = new(common.MultiAsset[common.MultiAssetTypeMint])
	}
	purpose, err := script.BuildScriptPurpose(key, c.byName, script.SortInputs(c.tx.Inputs()), *mint, c.tx.Certificates(),
		c.tx.Withdrawals(), c.tx.VotingProcedures(), c.tx.ProposalProcedures(), c.datums, c.env.Params.ProtocolMajor)
	if err != nil {
		return fail(ErrExtraRedeemer)
	}
	spending, isSpend := purpose.(script.ScriptPurposeSpending)
	if isSpend && spending.Input.Output.Address().Type()&common.AddressTypeScriptBit == 0 {
		return fail(ErrExtraRedeemer)
	}
	failure.Script = cardano.Hash28(purpose.ScriptHash())
	program := c.scripts[purpose.ScriptHash()]
	index, isPlutus := common.PlutusScriptVersion(program)
	if !isPlutus {
		return fail(ErrMissingScript)
	}
	call := scriptCall{script: cardano.Script{Language: cardano.PlutusV1 + cardano.Language(index), Bytes: program.RawScriptBytes()}}
	info, err := c.info(call.script.Language)
	switch {
	case err != nil:
		return call, common.ScriptContextConstructionError{Err: err}
	case call.script.Language == cardano.PlutusV3:
		given := script.Redeemer{Tag: key.Tag, Index: key.Index, Data: redeemer.Data.Data, ExUnits: redeemer.ExUnits}
		call.context = script.NewScriptContextV3(info, given, purpose).ToPlutusData()
		return call, nil
	case isSpend && spending.Datum == nil:
		return fail(ErrMissingDatum)
	case isSpend:
		call.datum = data.NormalizeShared(spending.Datum)
	}
	call.redeemer, call.context = data.NormalizeShared(redeemer.Data.Data), script.NewScriptContextV1V2(info, purpose).ToPlutusData()
	return call, nil
}

func (c *scriptContexts) info(language cardano.Language) (*script.CachedTxInfo, error) {
	if c.infos[language] != nil {
		return c.infos[language], nil
	}
	var (
		info   script.TxInfo
		err    error
		major  = c.env.Params.ProtocolMajor
		strict = script.StrictValidityUpperBoundForTransaction(c.tx)
	)
	switch language {
	case cardano.PlutusV1:
		info, err = script.NewTxInfoV1FromTransaction(c.state, c.tx, c.resolved, strict, major)
	case cardano.PlutusV2:
		info, err = script.NewTxInfoV2FromTransaction(c.state, c.tx, c.resolved, strict, major)
	case cardano.PlutusV3:
		info, err = script.NewTxInfoV3FromTransaction(c.state, c.tx, c.resolved, major)
	default:
		err = fmt.Errorf("%s is not a Conway language", language)
	}
	if err == nil {
		c.infos[language] = script.NewCachedTxInfo(info)
	}
	return c.infos[language], err
}
