package contract

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type interaction struct {
	kit.Payer
	Action     action           `json:"action" enum:"spend,lock"`
	Script     cardano.Hex      `json:"scriptCbor,omitzero"`
	ScriptType string           `json:"scriptType,omitzero" enum:"PlutusV1,PlutusV2,PlutusV3"`
	ScriptRef  *cardano.OutRef  `json:"scriptRef,omitzero" doc:"hash#index of the published script, instead of scriptCbor"`
	Datum      tool.JSON        `json:"datum,omitzero" doc:"To lock with, or to spend an output that has its hash"`
	Coin       *amount.Lovelace `json:"lovelaceAmount,omitzero" doc:"To lock, 2000000 by default"`
	Assets     tool.Assets      `json:"assets,omitzero" doc:"To lock"`
	Redeemer   tool.JSON        `json:"redeemer,omitzero"`
	UTxO       *kit.UTxORef     `json:"utxoRef,omitzero" doc:"To spend whole; by default all at the script"`
	ValidFrom  *moment          `json:"validFrom,omitzero" doc:"ISO time, POSIX ms or now"`
	ValidUntil *moment          `json:"validUntil,omitzero"`
	Signers    []signer         `json:"requiredSigners,omitzero" max:"32" doc:"More key hashes or addresses"`
}

func (t tools) interact(ctx context.Context, in interaction) (built, error) {
	if in.Action == lock && (in.ValidFrom != nil || in.ValidUntil != nil || len(in.Signers) > 0) {
		return built{}, fault.Invalid("action", "validFrom, validUntil and requiredSigners go with spend. What guards a lock is its script and its datum.")
	}
	datum, err := readData("datum", in.Datum)
	if err != nil {
		return built{}, err
	}
	snapshot, script, err := t.readScriptAndUTxOs(ctx, in)
	if err != nil {
		return built{}, err
	}
	var out built
	if in.Action == lock {
		out, err = t.lock(ctx, snapshot, in.Payer, script, datum, in.Coin, in.Assets)
	} else {
		out, err = t.spend(ctx, snapshot, in, script, datum)
	}
	out.Summary += in.unused()
	return out, err
}

// unused owns up to arguments of the other action. They are not refused, since
// callers fill in defaults for both.
func (in interaction) unused() string {
	switch {
	case in.Action == lock && (in.UTxO != nil || in.Redeemer != ""):
		return " utxoRef and redeemer are not used: a lock spends nothing from the script."
	case in.Action == spend && (in.Coin != nil || len(in.Assets) > 0):
		return " lovelaceAmount and assets are not used: a spend takes each UTxO whole."
	default:
		return ""
	}
}

// readScriptAndUTxOs finds the script, and a view of all that the interaction uses.
func (t tools) readScriptAndUTxOs(ctx context.Context, in interaction) (*view.Snapshot, cardano.Script, error) {
	script, err := t.scriptOf(ctx, in)
	if err != nil {
		return nil, script, err
	}
	query := in.Query()
	if in.ScriptRef != nil {
		query.Refs = append(query.Refs, *in.ScriptRef)
	}
	if in.Action == spend && in.UTxO != nil {
		query.Refs = append(query.Refs, in.UTxO.OutRef())
	} else if in.Action == spend {
		query.Addresses = append(query.Addresses, cardano.ScriptAddress(script.Hash()))
	}
	snapshot, err := t.viewFor(ctx, query, script)
	return snapshot, script, err
}

func (t tools) scriptOf(ctx context.Context, in interaction) (cardano.Script, error) {
	switch {
	case len(in.Script) > 0 && in.ScriptType == "":
		return cardano.Script{}, fault.Invalid("scriptType", "is required with scriptCbor.")
	case len(in.Script) > 0:
		return readScript(in.Script, in.ScriptType)
	case in.ScriptRef == nil:
		return cardano.Script{}, fault.Invalid("scriptCbor", "give scriptCbor with scriptType, or scriptRef.")
	}
	snapshot, err := t.View(ctx, view.Query{Refs: []cardano.OutRef{*in.ScriptRef}})
	if err != nil {
		return cardano.Script{}, err
	}
	holder, err := published(snapshot, *in.ScriptRef)
	if err != nil {
		return cardano.Script{}, err
	}
	if in.ScriptType != "" && languages[in.ScriptType] != holder.Script.Language {
		return cardano.Script{}, fault.Invalid("scriptType", "is %s, but the script at scriptRef is %s.", in.ScriptType, holder.Script.Language)
	}
	return *holder.Script, nil
}

func published(snapshot *view.Snapshot, ref cardano.OutRef) (cardano.UTxO, error) {
	holder, found := snapshot.Get(ref)
	switch {
	case !found:
		return holder, fault.New(fault.NotFound, "scriptRef %s is spent or never existed. Give scriptCbor, or publish the script again.", ref)
	case holder.Script == nil || holder.Script.Language == cardano.Native:
		return holder, fault.Invalid("scriptRef", "%s holds no Plutus script.", ref)
	}
	return holder, nil
}
