package wallet

import (
	"cmp"
	"context"
	"strconv"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/compose"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

type composition struct {
	kit.Payer
	compose.Composition
	paymentOptions
}

type builtOutputs struct {
	kit.Built
	Outputs  int             `json:"outputCount" doc:"Change aside"`
	Lovelace amount.Lovelace `json:"lovelace"`
}

func (t tools) composeIntent(ctx context.Context, in composition) (*view.Snapshot, txbuild.Intent, error) {
	if len(in.Outputs)+len(in.Spends)+len(in.Mints) == 0 && in.Metadata == "" {
		return nil, txbuild.Intent{}, fault.Invalid("outputs", "give at least 1, or else scriptInputs, mint or metadata.")
	}
	composer, intent, err := t.intent(ctx, in.Payer, in.paymentOptions, in.Composition)
	if err != nil {
		return nil, intent, err
	}
	return composer.Snapshot(), intent, nil
}

func (t tools) compose(ctx context.Context, in composition) (out builtOutputs, err error) {
	snapshot, intent, err := t.composeIntent(ctx, in)
	if err != nil {
		return out, err
	}
	out.Outputs = len(intent.Outputs)
	for _, output := range intent.Outputs {
		out.Lovelace += output.Value.Coin // a sum that wraps cannot be funded
	}
	out.Built, err = t.Build(ctx, snapshot, in.Payer, intent, cmp.Or(compose.Summarise(intent), "Publishes metadata, and pays only the fee."))
	return out, err
}

func (b builtOutputs) Text() string {
	return b.Render(
		kit.Row{Label: "Outputs", Value: strconv.Itoa(b.Outputs)},
		kit.Row{Label: "Total AP3X", Value: b.Lovelace.String()},
		kit.Row{Label: "Fee", Value: b.Fee.String()},
	)
}
