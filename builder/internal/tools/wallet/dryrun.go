package wallet

import (
	"context"
	"fmt"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/compose"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

type dryRunQuery struct {
	TxCBOR        tx.CBOR           `json:"txCbor,omitzero"`
	Outputs       []compose.Payment `json:"outputs,omitzero" max:"500"`
	ChangeAddress cardano.Address   `json:"changeAddress,omitzero"`
	Metadata      tool.JSON         `json:"metadata,omitzero"`
}

type verdict struct {
	Valid   bool            `json:"valid"`
	Reasons []string        `json:"reasons,omitempty"`
	Fee     amount.Lovelace `json:"fee"`
	Memory  amount.Quantity `json:"memoryUnits"`
	CPU     amount.Quantity `json:"cpuUnits"`
	kit.Signers
	Note string `json:"note"`
}

func (t tools) dryRun(ctx context.Context, in dryRunQuery) (verdict, error) {
	switch {
	case len(in.TxCBOR) > 0:
		return t.dryRunCBOR(ctx, in.TxCBOR)
	case len(in.Outputs) == 0 || in.ChangeAddress.IsZero():
		return verdict{}, fault.Invalid("txCbor", "give txCbor, or outputs with changeAddress.")
	}
	payment := composition{Payer: kit.Payer{ChangeAddress: in.ChangeAddress}, paymentOptions: paymentOptions{Metadata: in.Metadata}}
	for _, output := range in.Outputs {
		payment.Outputs = append(payment.Outputs, compose.Output{Payment: output})
	}
	snapshot, intent, err := t.composeIntent(ctx, payment)
	if err != nil {
		return verdict{}, err
	}
	out := verdict{Note: "Nothing was built or sent."}
	switch draft, err := t.Draft(ctx, snapshot, payment.Payer, intent); fault.CodeOf(err) {
	case "":
		out.Valid, out.Fee, out.Signers = true, draft.Fee, kit.SignersOf(draft.Signers)
	case txbuild.CodeInsufficientFunds, txbuild.CodeBelowMinimum, txbuild.CodeLedgerRule, fault.TooLarge:
		out.Reasons = []string{err.Error()}
	default:
		return out, err
	}
	return out, nil
}

func (t tools) dryRunCBOR(ctx context.Context, cbor []byte) (verdict, error) {
	decoded, err := tx.Decode(cbor)
	if err != nil {
		return verdict{}, fault.Invalid("txCbor", "is not a whole transaction: %v.", err)
	}
	draft, err := t.Check(ctx, decoded)
	body := decoded.Body
	out := verdict{
		Valid: draft.Violations == nil && decoded.IsValid, Fee: body.Fee,
		Memory: amount.Quantity(draft.Units.Memory), CPU: amount.Quantity(draft.Units.CPU),
		Signers: kit.SignersOf(draft.Signers), Note: "Nothing was sent.",
	}
	if len(draft.Needs.Inputs) > 0 { // otherwise they could not be read
		out.Note += " " + out.Sentence()
	}
	for _, violation := range draft.Violations {
		out.Reasons = append(out.Reasons, violation.Error())
	}
	if !decoded.IsValid {
		out.Reasons = append(out.Reasons, "is_valid is false: it would do nothing but forfeit its collateral")
	}
	if len(body.Certificates)+len(body.Withdrawals)+len(body.Votes)+len(body.Proposals) > 0 {
		out.Note += " Stake accounts and governance state are not visible here, so rules about them were not checked."
	}
	return out, err
}

func (v verdict) Text() string {
	var text strings.Builder
	answer := "No"
	if v.Valid {
		answer = "Yes"
	}
	fmt.Fprintf(&text, "# Dry Run\n\nValid: %s\n", answer)
	for _, reason := range v.Reasons {
		fmt.Fprintf(&text, "Reason: %s\n", reason)
	}
	fmt.Fprintf(&text, "Estimated Fee: %s (%d lovelace)\nExecution Units: Memory %d, CPU %d\nNote: %s\n", v.Fee, v.Fee, v.Memory, v.CPU, v.Note)
	return text.String()
}
