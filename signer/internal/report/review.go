package report

import (
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/preview"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// Review is a transaction's preview, with the verdict that it would get now.
type Review struct {
	preview.Preview
	signing.Review
}

// ReviewOf signs and records nothing.
func ReviewOf(state *signing.WalletState, request signing.Request) (Review, error) {
	review, err := state.Review(request)
	if err != nil {
		return Review{}, err
	}
	return Review{preview.Of(review.Effects), review}, nil
}

// Text implements tool.Result.
func (r Review) Text() string {
	text := "# Transaction\n\n" + r.Preview.Text() + "\nPolicy: "
	switch {
	case r.Verdict == policy.Refuse:
		return text + "would be REFUSED.\n" + r.Findings.String()
	case r.Verdict == policy.Hold:
		return text + "would be REFUSED for now, and held for the owner's approval.\n" + r.Findings.String()
	case r.Repeat:
		return text + "signed before and not charged again, so ALLOWED"
	case r.Approved:
		return text + "approved by the owner despite " + policy.JoinRules(r.Findings.Rules()) + ", so ALLOWED"
	default:
		return text + "ALLOWED"
	}
}
