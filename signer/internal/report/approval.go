package report

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/preview"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// Approval is a hold as it is put to the owner.
type Approval struct {
	preview.Preview
	signing.Waiting
}

// ApprovalOf describes a hold.
func ApprovalOf(w signing.Waiting) Approval { return Approval{preview.Of(w.Effects), w} }

// Text is what the owner reads before deciding.
func (w Approval) Text() string {
	text := fmt.Sprintf("Wallet: %s\n%sDaily limit: %s\nSigned in the last 24 hours: %s\nOthers approved, not yet signed: %s\nHeld until %s, because:\n%s",
		w.Wallet, w.Preview.Text(), w.Daily, w.Committed, w.Promised, w.Expires, w.Findings)
	if w.Reason != "" {
		text += fmt.Sprintf("The agent's own words, unchecked: %s\n", untrusted.Quote(w.Reason, signing.MaxReason+1))
	}
	if w.Approved {
		text += "It is approved, and the agent has yet to sign it.\n"
	}
	return text
}

// Question sums up what an approval allows. It comes last and has no stranger's text,
// so nothing can scroll it away or pass for it.
func (w Approval) Question() string {
	cost := w.Outflow.String()
	if w.CostUnknown {
		cost += " OR MORE (the cost is not stated)"
	}
	question := fmt.Sprintf("Let %s and %d kind(s) of token leave", cost, len(w.TokensLeaving))
	if total := w.Total(); total > w.Daily {
		question += fmt.Sprintf(", making %s signed or approved, OVER the daily limit of %s", total, w.Daily)
	}
	if len(w.Findings) > 0 {
		question += ", despite " + policy.JoinRules(w.Findings.Rules())
	}
	return question + "?"
}
