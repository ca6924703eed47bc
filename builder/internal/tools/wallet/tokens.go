package wallet

import (
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/compose"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type tokenPayment struct {
	kit.Payer
	Recipient cardano.Address `json:"recipientAddress"`
	Policy    cardano.Hash28  `json:"policyId,omitzero"`
	Name      tool.Verbatim   `json:"assetName" doc:"Text, hex or fingerprint"`
	Quantity  amount.Quantity `json:"amount" min:"1"`
	Coin      *amount.AP3X    `json:"adaAmount,omitzero" doc:"AP3X sent along, 2 by default"`
	paymentOptions
}

type builtTokenPayment struct {
	kit.Built
	Token    cardano.Token   `json:"token"`
	Lovelace amount.Lovelace `json:"lovelace"`
	To       cardano.Address `json:"to"`
}

func (t tools) sendTokens(ctx context.Context, in tokenPayment) (out builtTokenPayment, err error) {
	composer, intent, err := t.payment(ctx, in.Payer, in.paymentOptions, in.Recipient)
	if err != nil {
		return out, err
	}
	snapshot := composer.Snapshot()
	asset, err := composer.Held(in.Policy, string(in.Name), nil, "")
	if err != nil {
		return out, err
	}
	out.Token, out.To = cardano.Token{Asset: asset, Quantity: in.Quantity}, in.Recipient
	output := txbuild.AtLeastMinimum(snapshot.Params, cardano.Output{Address: in.Recipient, Value: cardano.NewValue(compose.TokenCarrier, out.Token)})
	if in.Coin != nil {
		output.Value.Coin = in.Coin.Lovelace()
	}
	intent.Outputs, out.Lovelace = []cardano.Output{output}, output.Value.Coin
	out.Built, err = t.Build(ctx, snapshot, in.Payer, intent, fmt.Sprintf("Sends %d of token %s, with %s.", in.Quantity, asset.Label(), out.Lovelace))
	return out, err
}

func (p builtTokenPayment) Text() string {
	return p.Render(
		kit.Row{Label: "Token", Value: fmt.Sprintf("%s (%s)", p.Token.Asset.Label(), p.Token.Asset)},
		kit.Row{Label: "Amount", Value: fmt.Sprint(p.Token.Quantity)},
		kit.Row{Label: "To", Value: p.To.String()},
	)
}
