package signing

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
)

// Request is a transaction that is offered.
type Request struct {
	// Data is a whole transaction or, if BodyOnly, its body. Without it, TxHash names a hold.
	Data     []byte
	BodyOnly bool
	// TxHash, if given, must be the body's.
	TxHash *cardano.Hash32
	Reason string
	By     audit.Actor
}

func decode(address cardano.Address, network string, request Request) (*effects.Effects, *policy.Finding) {
	e, err := effects.Wallet{Address: address, Deployments: config.Deployments(network)}.Decode(request.Data, request.BodyOnly)
	if err != nil {
		what := "txCbor"
		if request.BodyOnly {
			what = "txBody"
		}
		return nil, &policy.Finding{Rule: policy.Malformed, Message: fmt.Sprintf("%s: %v. Copy it again, whole, from the build.", what, err)}
	}
	if request.TxHash != nil && *request.TxHash != e.Body.Hash {
		// The true hash is withheld, or a model would retry with it and sign the mistake.
		return nil, &policy.Finding{Rule: policy.HashMismatch, Message: "txHash is not the hash of these bytes, so one of the two was copied wrongly. Copy both again from the build."}
	}
	return e, nil
}

// judgement is where a transaction stands with the policy and the log.
type judgement struct {
	subject  audit.Subject
	findings policy.Findings
	hold     *audit.Hold
	repeat   bool
}

func (j judgement) approved() bool { return j.hold != nil && j.hold.Approved }

func (j judgement) verdict() policy.Verdict {
	if verdict := j.findings.Verdict(); verdict != policy.Hold || !j.approved() {
		return verdict
	}
	return policy.Sign
}

func (w *WalletState) judge(t *audit.Tx, p policy.Policy, e *effects.Effects) (j judgement, err error) {
	if err := w.admit(t, p); err != nil {
		return j, err
	}
	j.subject = audit.Subject{TxHash: e.Body.Hash, Wallet: w.Address}
	outcome, err := t.Outcome(j.subject)
	if err != nil {
		return j, err
	}
	if j.hold, err = holdFor(t, p, j.subject, e); err != nil {
		return j, err
	}
	if j.repeat = outcome == audit.Signed; j.repeat {
		j.findings = policy.Never(e) // the signature is already out, and paid for
	} else {
		past, err := pastOf(t, p.DailyLimits(e))
		if err != nil {
			return j, err
		}
		j.findings = p.Judge(e, past)
	}
	if outcome == audit.Denied {
		j.findings.Add(policy.Denied, "The owner denied this transaction. Do not try it again in another form.")
	}
	if t.Paused {
		j.findings.Add(policy.Paused, "All signing is paused until the owner runs `%s`.", w.Config.Command("resume"))
	}
	if t.Demoted && !j.repeat {
		j.findings.Add(policy.Demoted, "Too many transactions were held or refused, so all are held until the owner runs `%s`.", w.Config.Command("resume"))
	}
	if j.verdict() == policy.Sign && j.approved() {
		return j, stillPayable(t, *j.hold, e)
	}
	if j.verdict() != policy.Hold || j.hold != nil {
		return j, nil
	}
	waiting, err := t.Holds()
	if len(waiting) >= MaxHolds {
		j.findings.Add(policy.TooManyHolds, "%d transactions already wait for the owner, who can see them with `%s`.", MaxHolds, w.Config.Command("approve"))
	}
	return j, err
}

func pastOf(t *audit.Tx, limits policy.DailyLimits) (past policy.Past, err error) {
	past = policy.Past{Now: t.Now, Tokens: map[cardano.Asset]amount.Quantity{}}
	for asset := range limits.Tokens {
		if past.Tokens[asset], err = t.SpentToken(asset); err != nil {
			return past, err
		}
	}
	past.Coin, err = t.SpentCoin()
	return past, err
}

// Review is a transaction with the verdict that it would get now.
type Review struct {
	Effects  *effects.Effects `json:"-"`
	Verdict  policy.Verdict   `json:"verdict" enum:"sign,hold,refuse"`
	Findings policy.Findings  `json:"findings"`
	Approved bool             `json:"approvedByOwner,omitzero"`
	Repeat   bool             `json:"alreadySigned,omitzero"`
}

// Review signs and records nothing.
func (w *WalletState) Review(request Request) (review Review, err error) {
	if request, err = w.withStoredBytes(request); err != nil {
		return review, err
	}
	e, unreadable := decode(w.Address, w.Config.Network, request)
	if unreadable != nil {
		return review, fault.New(fault.Code(unreadable.Rule), "%s", unreadable.Message)
	}
	p, err := w.Policy.Current()
	if err != nil {
		return review, err
	}
	var j judgement
	if err := w.Log.View(func(t *audit.Tx) (err error) { j, err = w.judge(t, p, e); return err }); err != nil {
		return review, err
	}
	return Review{e, j.verdict(), j.findings, j.approved(), j.repeat}, nil
}
