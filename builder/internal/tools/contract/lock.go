package contract

import (
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// defaultCoin is what an output gets, or its minimum if more, unless the caller chooses.
const defaultCoin = 2 * amount.PerAP3X

// overhead is about what a small transaction holds beside a script or a datum.
const overhead = 500

type deployment struct {
	kit.Payer
	Script     cardano.Hex      `json:"scriptCbor"`
	ScriptType string           `json:"scriptType" enum:"PlutusV1,PlutusV2,PlutusV3"`
	Datum      tool.JSON        `json:"initialDatum,omitzero"`
	Coin       *amount.Lovelace `json:"lovelaceAmount,omitzero" doc:"2000000 by default"`
	Publish    bool             `json:"publish,omitzero" doc:"Lock nothing: keep the script in a UTxO of the wallet, for scriptRef"`
}

func (t tools) deploy(ctx context.Context, in deployment) (built, error) {
	if in.Publish && in.Datum != "" {
		return built{}, fault.Invalid("initialDatum", "does not go with publish, which locks nothing. Lock with vector_build_interact_contract.")
	}
	datum, err := readData("initialDatum", in.Datum)
	if err != nil {
		return built{}, err
	}
	script, err := readScript(in.Script, in.ScriptType)
	if err != nil {
		return built{}, err
	}
	snapshot, err := t.viewFor(ctx, in.Query(), script)
	if err != nil {
		return built{}, err
	}
	if !in.Publish {
		return t.lock(ctx, snapshot, in.Payer, script, datum, in.Coin, nil)
	}
	return t.create(ctx, snapshot, in.Payer, newBuilt(publish, script), cardano.Output{Address: in.ChangeAddress, Script: &script}, in.Coin,
		"Publishes the script in a UTxO of this wallet, with %s that payments leave alone. Pass that UTxO as scriptRef.")
}

// viewFor answers the query, and refuses a script that the chain could never run.
func (t tools) viewFor(ctx context.Context, query view.Query, script cardano.Script) (*view.Snapshot, error) {
	snapshot, err := t.View(ctx, query)
	if err != nil {
		return nil, err
	}
	if err := snapshot.Params.CheckScript(script); err != nil {
		return nil, fault.Invalid("scriptCbor", "is not a %s script that this chain can run, so funds at its address could never be spent: %s. Check the bytes and scriptType.",
			script.Language, untrusted.Clean(err.Error(), maxShownCause))
	}
	return snapshot, checkFits(snapshot, "scriptCbor", script.Bytes)
}

// checkFits refuses what a spend, or the publishing before it, would have to carry and could not.
func checkFits(snapshot *view.Snapshot, field string, content []byte) error {
	if most := int(snapshot.Params.MaxTxSize) - overhead; len(content) > most {
		return fault.New(fault.TooLarge, "%s is %d bytes, and a transaction has room for %d, so funds locked with it could never be spent.", field, len(content), most)
	}
	return nil
}

func (t tools) lock(ctx context.Context, snapshot *view.Snapshot, payer kit.Payer, script cardano.Script, datum []byte, coin *amount.Lovelace, assets tool.Assets) (built, error) {
	value, err := assets.With(0, "assets")
	if err != nil {
		return built{}, err
	}
	out, summary := newBuilt(lock, script), "Locks %s at the script."
	if len(assets) > 0 {
		summary = fmt.Sprintf("Locks %%s and %d token(s) at the script.", len(assets))
	}
	output := cardano.Output{Address: out.Address, Value: value, Datum: datum}
	if script.Language == cardano.PlutusV1 {
		if err := checkFits(snapshot, "the datum", datum); err != nil {
			return out, err
		}
		out.DatumHash = cardano.Sum32(datum)
		output.Datum, output.DatumHash = nil, out.DatumHash
		summary += " PlutusV1 cannot read an inline datum, so only its hash goes on chain. Keep the datum: spending needs it."
	}
	return t.create(ctx, snapshot, payer, out, output, coin, summary)
}

// create builds a transaction whose first output is the given one. The summary has a
// place for its coin.
func (t tools) create(ctx context.Context, snapshot *view.Snapshot, payer kit.Payer, out built, output cardano.Output, coin *amount.Lovelace, summary string) (built, error) {
	out.Lovelace = max(defaultCoin, snapshot.Params.MinCoin(output))
	if coin != nil {
		out.Lovelace = *coin
	}
	output.Value.Coin = out.Lovelace
	var err error
	out.Built, err = t.Build(ctx, snapshot, payer, txbuild.Intent{Outputs: []cardano.Output{output}}, fmt.Sprintf(summary, out.Lovelace))
	out.UTxO = cardano.OutRef{TxHash: out.TxHash}
	return out, err
}
