package contract

import (
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/compose"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// defaultCoin is what an output gets, or its minimum if more, unless the caller chooses.
const defaultCoin = 2 * amount.PerAP3X

type deployment struct {
	kit.Payer
	compose.Source
	Datum   tool.JSON        `json:"initialDatum,omitzero"`
	Coin    *amount.Lovelace `json:"lovelaceAmount,omitzero" doc:"2000000 by default"`
	Trial   tool.JSON        `json:"trialSpend,omitzero"`
	Publish bool             `json:"publish,omitzero" doc:"Lock nothing: keep the script in a UTxO of the wallet, for scriptRef"`
}

func (t tools) deploy(ctx context.Context, in deployment) (built, error) {
	if in.Publish && in.Datum+in.Trial != "" {
		return built{}, fault.Invalid("initialDatum", "neither it nor trialSpend goes with publish, which locks nothing. Lock with vector_build_interact_contract.")
	}
	script, err := in.Resolve(ctx, t.Kit, "")
	if err != nil {
		return built{}, err
	}
	if !in.Publish {
		return t.lock(ctx, interaction{Payer: in.Payer, Datum: in.Datum, Coin: in.Coin, Trial: in.Trial}, script, "initialDatum")
	}
	snapshot, err := t.View(ctx, in.Query())
	if err == nil {
		err = script.CheckRunnable(snapshot.Params)
	}
	if err != nil {
		return built{}, err
	}
	output := cardano.Output{Address: in.ChangeAddress, Value: cardano.Value{Coin: coinOrDefault(in.Coin)}, Script: new(script.Script())}
	return t.create(ctx, snapshot, in.Payer, newBuilt(publish, script), output, in.Coin,
		"Publishes the script in a UTxO of this wallet, with %s that payments leave alone. Pass that UTxO as scriptRef.")
}

func coinOrDefault(coin *amount.Lovelace) amount.Lovelace {
	if coin == nil {
		return defaultCoin
	}
	return *coin
}

func (t tools) lock(ctx context.Context, in interaction, script compose.Script, datumField string) (built, error) {
	out, summary := newBuilt(lock, script), "Locks %s at the script."
	composer, err := compose.New(ctx, t.Kit, in.Payer, in.Query(), script)
	if err != nil {
		return out, err
	}
	output := cardano.Output{Address: out.Address}
	if output.Value, err = composer.Value(in.Assets, new(txbuild.Intent), "assets"); err != nil {
		return out, err
	}
	output.Value.Coin = coinOrDefault(in.Coin)
	output, err = composer.Lock(ctx, script, compose.Lock{Output: output, Datum: in.Datum, Trial: in.Trial, DatumField: datumField, TrialField: "trialSpend"})
	if err != nil {
		return out, err
	}
	if in.Trial != "" {
		summary += " The trial spend passed."
	}
	if out.DatumHash = output.DatumHash; !out.DatumHash.IsZero() {
		summary += " " + compose.KeepTheDatum
	}
	return t.create(ctx, composer.Snapshot(), in.Payer, out, output, in.Coin, summary)
}

// create builds a transaction whose first output is the given one. The summary has a
// place for its value.
func (t tools) create(ctx context.Context, snapshot *view.Snapshot, payer kit.Payer, out built, output cardano.Output, chosen *amount.Lovelace, summary string) (built, error) {
	if chosen == nil {
		output = txbuild.AtLeastMinimum(snapshot.Params, output)
	}
	var err error
	out.Built, err = t.Build(ctx, snapshot, payer, txbuild.Intent{Outputs: []cardano.Output{output}}, fmt.Sprintf(summary, kit.Describe(output.Value)))
	out.Lovelace, out.UTxO = output.Value.Coin, cardano.OutRef{TxHash: out.TxHash}
	return out, err
}
