package wallet

import (
	"context"
	"fmt"
	"strconv"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type requestedOutput struct {
	Address  cardano.Address `json:"address"`
	Lovelace amount.Lovelace `json:"lovelace"`
	Assets   tool.Assets     `json:"assets,omitzero" doc:"Policy id + hex name: quantity"`
}

type multiPayment struct {
	kit.Payer
	// The ledger's size limit admits at most about 430 outputs.
	Outputs []requestedOutput `json:"outputs" min:"1" max:"500"`
	paymentOptions
}

type builtOutputs struct {
	kit.Built
	Outputs  int             `json:"outputCount" doc:"Change aside"`
	Lovelace amount.Lovelace `json:"lovelace"`
}

func (t tools) multiIntent(ctx context.Context, in multiPayment) (*view.Snapshot, txbuild.Intent, error) {
	outputs, recipients := make([]cardano.Output, len(in.Outputs)), make([]cardano.Address, len(in.Outputs))
	for i, requested := range in.Outputs {
		value, err := requested.Assets.With(requested.Lovelace, fmt.Sprintf("outputs[%d].assets", i))
		if err != nil {
			return nil, txbuild.Intent{}, err
		}
		outputs[i], recipients[i] = cardano.Output{Address: requested.Address, Value: value}, requested.Address
	}
	snapshot, intent, err := t.intent(ctx, in.Payer, in.paymentOptions, recipients...)
	intent.Outputs = outputs
	return snapshot, intent, err
}

func (t tools) sendMany(ctx context.Context, in multiPayment) (out builtOutputs, err error) {
	snapshot, intent, err := t.multiIntent(ctx, in)
	if err != nil {
		return out, err
	}
	out.Outputs = len(in.Outputs)
	for _, output := range in.Outputs {
		out.Lovelace += output.Lovelace // a sum that wraps cannot be funded
	}
	out.Built, err = t.Build(ctx, snapshot, in.Payer, intent, fmt.Sprintf("Sends %s in %d output(s).", out.Lovelace, out.Outputs))
	return out, err
}

func (b builtOutputs) Text() string {
	return b.Render(
		kit.Row{Label: "Outputs", Value: strconv.Itoa(b.Outputs)},
		kit.Row{Label: "Total AP3X", Value: b.Lovelace.String()},
		kit.Row{Label: "Fee", Value: b.Fee.String()},
	)
}
