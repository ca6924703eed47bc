package wallet

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// CodeAmbiguousAsset refuses a name that fits two of the wallet's tokens.
const CodeAmbiguousAsset fault.Code = "ambiguous_asset"

// tokenCarrier is the coin that goes with a token unless the caller chooses.
const tokenCarrier = 2 * amount.PerAP3X

type tokenPayment struct {
	kit.Payer
	Recipient cardano.Address `json:"recipientAddress"`
	Policy    cardano.Hash28  `json:"policyId"`
	Name      tool.Verbatim   `json:"assetName" doc:"Text or hex"`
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
	snapshot, intent, err := t.intent(ctx, in.Payer, in.paymentOptions, in.Recipient)
	if err != nil {
		return out, err
	}
	asset, err := resolveAsset(in.Policy, string(in.Name), snapshot.At(in.ChangeAddress.Wallet()...))
	if err != nil {
		return out, err
	}
	out.Token, out.To = cardano.Token{Asset: asset, Quantity: in.Quantity}, in.Recipient
	output := txbuild.AtLeastMinimum(snapshot.Params, cardano.Output{Address: in.Recipient, Value: cardano.NewValue(tokenCarrier, out.Token)})
	if in.Coin != nil {
		output.Value.Coin = in.Coin.Lovelace()
	}
	intent.Outputs, out.Lovelace = []cardano.Output{output}, output.Value.Coin
	out.Built, err = t.Build(ctx, snapshot, in.Payer, intent, fmt.Sprintf("Sends %d of token %s, with %s.", in.Quantity, asset.Label(), out.Lovelace))
	return out, err
}

// resolveAsset reads a name as text and as hex, and lets the wallet's holdings decide.
func resolveAsset(policy cardano.Hash28, name string, utxos []cardano.UTxO) (cardano.Asset, error) {
	readings := []cardano.Asset{{Policy: policy, Name: name}, {Policy: policy, Name: strings.TrimSpace(name)}}
	var decoded cardano.Hex
	if decoded.UnmarshalText([]byte(name)) == nil {
		readings = append(readings, cardano.Asset{Policy: policy, Name: string(decoded)})
	}
	held := slices.DeleteFunc(slices.Compact(readings), func(asset cardano.Asset) bool {
		return !slices.ContainsFunc(utxos, func(utxo cardano.UTxO) bool { return utxo.Value.Quantity(asset) > 0 })
	})
	shown := untrusted.Quote(name, 2*cardano.MaxAssetName)
	switch len(held) {
	case 0:
		return cardano.Asset{}, fault.New(txbuild.CodeInsufficientFunds, "the wallet holds no token named %s, as text or as hex, under policy %s. See vector_get_balance.", shown, policy)
	case 1:
		return held[0], nil
	default:
		return cardano.Asset{}, fault.New(CodeAmbiguousAsset, "assetName %s is ambiguous: as text and as hex it names two tokens that the wallet holds, %s and %s. Use vector_build_transaction, whose assets are always hex.",
			shown, held[0], held[1])
	}
}

func (p builtTokenPayment) Text() string {
	return p.Render(
		kit.Row{Label: "Token", Value: fmt.Sprintf("%s (%s)", p.Token.Asset.Label(), p.Token.Asset)},
		kit.Row{Label: "Amount", Value: fmt.Sprint(p.Token.Quantity)},
		kit.Row{Label: "To", Value: p.To.String()},
	)
}
