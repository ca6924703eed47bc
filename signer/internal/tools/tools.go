// Package tools is what an agent can ask of the signer. No tool approves, resumes or
// loosens anything, and only the keyed ones are given the key.
package tools

import (
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

type transaction struct {
	Body   tx.CBOR         `json:"txBody,omitzero" doc:"A build's txBody (hex), with txHash. Preferred: it is the shorter"`
	TxHash *cardano.Hash32 `json:"txHash,omitzero" doc:"The build's txHash, which catches a copying mistake. Alone, it names a held transaction"`
	Whole  tx.CBOR         `json:"txCbor,omitzero" doc:"A whole transaction (hex), instead of txBody"`
	keyChoice
}

func (t transaction) request() (signing.Request, error) {
	request := signing.Request{Data: t.Whole, TxHash: t.TxHash, Key: t.Key, By: audit.ByAgent}
	switch {
	case len(t.Body) > 0 && len(t.Whole) > 0:
		return request, fault.Invalid("txBody", "give it or txCbor, not both.")
	case len(t.Whole) > 0:
		return request, nil
	case len(t.Body) == 0 && t.TxHash == nil:
		return request, fault.Invalid("txBody", "is required, with txHash, unless txCbor is given.")
	case t.TxHash == nil:
		return request, fault.Invalid("txHash", "is required with txBody, to catch a copying mistake.")
	}
	request.Data, request.BodyOnly = t.Body, true
	return request, nil
}

type signArguments struct {
	transaction
	Reason string `json:"reason,omitzero" doc:"Why, in a sentence. It is logged and shown to the owner as your words"`
}

func sign(signer *signing.Signer) tool.Tool {
	return tool.New(tool.Spec{
		Name: "vector_signer_sign", Title: "Sign a transaction", Failure: "REFUSED. Nothing was signed",
		Effect: tool.Writes | tool.Irreversible | tool.Idempotent,
		Description: "Sign a built transaction if the owner's policy allows, and charge its outflow to the budget. " +
			"Pass the build's txBody and txHash; then submit txHash with the witness returned. " +
			"Otherwise it is refused, or held until the owner approves: then call again with txHash alone.",
	}, func(_ context.Context, in signArguments) (report.Decision, error) {
		request, err := in.request()
		if err != nil {
			return report.Decision{}, err
		}
		request.Reason = in.Reason
		decided, err := signer.Sign(request)
		decision := report.DecisionOf(decided, signer.Config)
		if err != nil {
			return decision, err
		}
		return decision, decision.Err()
	})
}

type pauseArguments struct {
	Reason string `json:"reason,omitzero" doc:"Why, for the owner"`
}

type paused struct {
	Mode   report.Mode `json:"mode"`
	Resume string      `json:"ownerCommand" doc:"What the owner runs to resume"`
}

func (p paused) Text() string {
	return fmt.Sprintf("All signing is %s. Only the owner can resume it, with:\n    %s", p.Mode, p.Resume)
}

// Keyless gives the tools that work while a sealed wallet is locked.
func Keyless(state *signing.WalletState) []tool.Tool {
	return []tool.Tool{
		tool.New(tool.Spec{
			Name: "vector_signer_get_address", Title: "Get the wallet's address", Failure: "Failed to get the address",
			Description: "The wallet's address: where it receives funds, and the changeAddress for every build.",
		}, func(context.Context, struct{}) (report.Identity, error) { return report.IdentityOf(state), nil }),

		tool.New(tool.Spec{
			Name: "vector_signer_decode_transaction", Title: "Preview a transaction", Failure: "Could not decode the transaction",
			Description: "Show what a transaction would do, from its own bytes, and whether the policy would sign it. " +
				"Pass txBody and txHash, or txCbor. Nothing is signed, charged or logged.",
		}, func(_ context.Context, in transaction) (report.Review, error) {
			request, err := in.request()
			if err != nil {
				return report.Review{}, err
			}
			return report.ReviewOf(state, request)
		}),

		tool.New(tool.Spec{
			Name: "vector_signer_get_spend_limits", Title: "Get the spend limits", Failure: "Failed to get the spend limits",
			Description: "The owner's limits, what is left of them for the rolling 24 hours, and the latest decisions.",
		}, func(context.Context, struct{}) (report.Limits, error) { return report.LimitsOf(state) }),

		tool.New(tool.Spec{
			Name: "vector_signer_get_activity", Title: "Get the signer's activity", Failure: "Failed to get the activity",
			Description: "Transactions that wait for the owner or have been approved, and a page of past decisions, newest first.",
		}, func(_ context.Context, paging tool.Paging) (report.Activity, error) {
			return report.ActivityOf(state.Log, paging)
		}),

		pause(state),
	}
}

// pause goes through whatever its arguments: those that do not fit become the reason.
func pause(state *signing.WalletState) tool.Tool {
	run := func(_ context.Context, in pauseArguments) (paused, error) {
		return paused{report.Paused, state.Config.Command("resume")}, signing.Pause(state.Log, audit.ByAgent, in.Reason)
	}
	t := tool.New(tool.Spec{
		Name: "vector_signer_pause", Title: "Pause all signing", Failure: "Failed to pause", Effect: tool.Writes | tool.Idempotent,
		Description: "Stop all signing at once, for example if you suspect manipulation. You cannot undo it: only the owner can resume.",
	}, run)
	t.Call = func(ctx context.Context, arguments []byte) (tool.Result, error) {
		var in pauseArguments
		if tool.Decode(arguments, &in) != nil {
			in.Reason = string(arguments)
		}
		return run(ctx, in)
	}
	return t
}
