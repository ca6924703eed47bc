package wallet

import (
	"context"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/compose"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// paymentOptions are the arguments that all plain payments share.
type paymentOptions struct {
	Metadata           tool.JSON        `json:"metadata,omitzero" doc:"JSON for label 674, or by label"`
	Inputs             []cardano.OutRef `json:"inputs,omitzero" doc:"Spend exactly these, as hash#index"`
	AllowScriptAddress bool             `json:"allowScriptAddress,omitzero"`
}

// intent reads the wallet, and checks the options with whatever the caller has laid out.
func (t tools) intent(ctx context.Context, payer kit.Payer, options paymentOptions, laidOut compose.Composition) (*compose.Composer, txbuild.Intent, error) {
	var (
		metadata []byte
		err      error
	)
	if options.Metadata != "" {
		if metadata, err = txbuild.MetadataFromJSON([]byte(options.Metadata)); err != nil {
			return nil, txbuild.Intent{}, fault.Invalid("metadata", "%v.", err)
		}
	}
	query := payer.Query()
	if len(options.Inputs) > 0 {
		// Strangers can make the wallet too large to read, and none of the rest is needed.
		query.Addresses, query.Refs = nil, options.Inputs
	}
	composer, err := laidOut.Open(ctx, t.Kit, payer, query)
	if err != nil {
		return nil, txbuild.Intent{}, err
	}
	composer.AllowScriptAddress = options.AllowScriptAddress
	intent, err := composer.Intent(ctx, laidOut)
	if err != nil {
		return nil, intent, err
	}
	snapshot := composer.Snapshot()
	intent.Metadata = metadata
	for i, ref := range options.Inputs {
		utxo, found := snapshot.Get(ref)
		if !found || !slices.Contains(payer.ChangeAddress.Wallet(), utxo.Address) {
			return nil, intent, fault.Invalid(fmt.Sprintf("inputs[%d]", i), "%s is not an unspent UTxO of this wallet. See vector_get_utxos.", ref)
		}
		intent.Inputs, intent.OnlyInputs = append(intent.Inputs, utxo), true
	}
	return composer, intent, nil
}

// payment is intent for a tool that pays one recipient.
func (t tools) payment(ctx context.Context, payer kit.Payer, options paymentOptions, recipient cardano.Address) (*compose.Composer, txbuild.Intent, error) {
	composer, intent, err := t.intent(ctx, payer, options, compose.Composition{})
	if err == nil {
		err = composer.CheckRecipient(ctx, recipient)
	}
	return composer, intent, err
}

type coinPayment struct {
	kit.Payer
	Recipient     cardano.Address `json:"recipientAddress"`
	Amount        *amount.AP3X    `json:"amount,omitzero" doc:"AP3X, up to 6 decimals"`
	SendAll       bool            `json:"sendAll,omitzero" doc:"All AP3X, less the fee and what tokens need"`
	IncludeTokens bool            `json:"includeTokens,omitzero" doc:"With sendAll: every token too"`
	paymentOptions
}

type builtPayment struct {
	kit.Built
	Lovelace amount.Lovelace `json:"lovelace"`
	To       cardano.Address `json:"to"`
}

func (t tools) sendCoin(ctx context.Context, in coinPayment) (out builtPayment, err error) {
	switch {
	case in.SendAll == (in.Amount != nil):
		return out, fault.Invalid("amount", "give either amount or sendAll.")
	case in.IncludeTokens && !in.SendAll:
		return out, fault.Invalid("includeTokens", "goes only with sendAll. To send one token, use vector_build_send_tokens.")
	}
	composer, intent, err := t.payment(ctx, in.Payer, in.paymentOptions, in.Recipient)
	if err != nil {
		return out, err
	}
	snapshot := composer.Snapshot()
	if in.SendAll {
		intent.Sweep = txbuild.Sweep{To: in.Recipient, WithTokens: in.IncludeTokens}
	} else {
		intent.Outputs = []cardano.Output{{Address: in.Recipient, Value: cardano.Value{Coin: in.Amount.Lovelace()}}}
	}
	if out.Built, err = t.Build(ctx, snapshot, in.Payer, intent, ""); err != nil {
		return out, err
	}
	var sent []cardano.Value
	for i, output := range out.Tx.Outputs {
		if i == 0 || in.IncludeTokens {
			out.Lovelace, sent = out.Lovelace+output.Value.Coin, append(sent, output.Value)
		}
	}
	out.To, out.Summary = in.Recipient, "Sends "+kit.Describe(sent...)+"."
	if key, isKey := in.ChangeAddress.PaymentKey(); isKey && in.SendAll && !intent.OnlyInputs {
		out.Summary += " " + t.StaysOwned(ctx, key)
	}
	hasScript := func(utxo cardano.UTxO) bool { return utxo.Script != nil }
	if in.SendAll && !intent.OnlyInputs && slices.ContainsFunc(snapshot.At(in.ChangeAddress.Wallet()...), hasScript) {
		out.Summary += " What is held with a reference script stays; name it in inputs to send it."
	}
	return out, nil
}

func (p builtPayment) Text() string {
	return p.Render(
		kit.Row{Label: "Amount", Value: amount.AP3X(p.Lovelace).Decimal() + " AP3X"},
		kit.Row{Label: "To", Value: p.To.String()},
	)
}

type builtConsolidation struct {
	kit.Built
	Merged    int `json:"merged"`
	Remaining int `json:"remaining" doc:"UTxOs that did not fit; repeat to merge them"`
}

func (t tools) consolidate(ctx context.Context, in kit.Payer) (out builtConsolidation, err error) {
	snapshot, err := t.View(ctx, in.Query())
	if err != nil {
		return out, err
	}
	wallet, err := t.Wallet(ctx, snapshot, in)
	if err != nil {
		return out, err
	}
	inputs, left := wallet.Mergeable(snapshot.Params)
	pointless := fault.Invalid("changeAddress", "there is nothing to merge: no transaction would leave the wallet with fewer than its %d UTxO(s).", len(wallet.UTxOs))
	if out.Merged, out.Remaining = len(inputs), left; out.Merged < 2 {
		return out, pointless
	}
	summary := fmt.Sprintf("Merges %d of the wallet's UTxOs, leaving %d for another round.", out.Merged, out.Remaining)
	if out.Built, err = t.Build(ctx, snapshot, in, txbuild.Intent{Inputs: inputs}, summary); err == nil && len(out.Tx.Outputs) >= out.Merged {
		return out, pointless
	}
	return out, err
}
