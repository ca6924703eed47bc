package report

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// The codes of a signature that is not given.
const (
	Held    fault.Code = "held"
	Refused fault.Code = "refused"
)

// Decision is the answer to a request, with the next step.
type Decision struct {
	signing.Decision
	Next string `json:"next"`
}

// DecisionOf takes from c how the owner's commands are written.
func DecisionOf(d signing.Decision, c config.Config) Decision { return Decision{d, next(d, c)} }

func next(d signing.Decision, c config.Config) string {
	switch {
	case d.Verdict == policy.Hold:
		return fmt.Sprintf("Ask the owner to run this in their own terminal, then sign again. Do not split the payment to get round the policy.\n    %s",
			c.Command("approve "+d.Hold.String()))
	case d.Verdict == policy.Refuse:
		return "It is not held: approval does not lift a refusal."
	case d.SignedTx != nil:
		return "Call vector_submit_transaction with signedTxCbor or, if the builder built it, with txHash and witness."
	default:
		return "Call vector_submit_transaction with txHash and witness."
	}
}

// Err gives a hold or a refusal as a failure, and nil for a signature.
func (d Decision) Err() error {
	if d.Verdict == policy.Sign {
		return nil
	}
	code, opening := Refused, "REFUSED. Nothing was signed."
	if d.Verdict == policy.Hold {
		code, opening = Held, fmt.Sprintf("%s It is held for the owner until %s.", opening, d.HeldUntil)
	}
	if !d.TxHash.IsZero() {
		opening += fmt.Sprintf("\n\nHash: %s\nNet outflow: %s", d.TxHash, d.Outflow)
	}
	if !d.Hold.IsZero() {
		opening += fmt.Sprintf("\nHold: %s", d.Hold)
	}
	return &fault.Error{Code: code, Standalone: true, Message: fmt.Sprintf("%s\n\n%s\n%s", opening, d.Findings, d.Next)}
}

// Summary gives the figures of a signature.
func (d Decision) Summary() string {
	text := fmt.Sprintf("Hash: %s\nNet outflow: %s\nAudit head: %s\n", d.TxHash, d.Outflow, d.AuditHead)
	if d.Reserved > 0 {
		text += fmt.Sprintf("Budget set aside to settle the escrow: %s\n", d.Reserved)
	}
	if d.Approved {
		text += "The owner approved it.\n" + d.Findings.String()
	}
	if d.Repeat {
		text += "It was signed before, and is not charged again.\n"
	}
	return text
}

// Text implements tool.Result for a signature.
func (d Decision) Text() string {
	text := fmt.Sprintf("# Signed\n\n%sWitness: %s\n", d.Summary(), d.Witness)
	if d.SignedTx != nil {
		text += fmt.Sprintf("\nSigned CBOR:\n```\n%s\n```\n", d.SignedTx)
	}
	return text + "\n" + d.Next
}
