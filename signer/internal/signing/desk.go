// Package signing is the signer's logic, shared by its tools and its commands.
// It has three faces. A Desk reads and can pause, and has no key. A Signer adds the
// key: Sign is the one path from bytes to a signature. An Owner approves, denies and
// resumes, and is never given to a tool.
package signing

import (
	"fmt"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/preview"
)

// Desk is one wallet's policy and log.
type Desk struct {
	Config    config.Config
	Policy    *policy.Source
	Log       *audit.Log
	Address   cardano.Address
	KeySource string
}

// Prepare readies the wallet's log, and has it remember a policy file from the start.
func (d *Desk) Prepare() error {
	if err := d.Log.PrepareFor(d.Identity().KeyHash); err != nil {
		return err
	}
	p, err := d.Policy.Current()
	if err != nil || p.File == "" {
		return err
	}
	var known bool
	if err := d.Log.View(func(t *audit.Tx) error { known = t.PolicyFile != ""; return nil }); err != nil || known {
		return err
	}
	return d.Log.Update(func(t *audit.Tx) error { return d.admit(t, p) })
}

// admit refuses the default policy on a log that has had a file, which may have been stricter.
func (d *Desk) admit(t *audit.Tx, p policy.Policy) error {
	if p.File != "" {
		t.PolicyFile = strings.ToValidUTF8(p.File, "?")
	} else if t.PolicyFile != "" {
		return config.Errorf("the policy file %s was in force, and there is none at %s. Signing is stopped until the owner puts it there or names it in %s. "+
			"For the default policy, they write `version = 1` there.", t.PolicyFile, d.Config.PolicyFile, config.EnvPolicyFile)
	}
	return nil
}

// Request is a transaction that is offered.
type Request struct {
	// Data is a whole transaction or, if BodyOnly, its body.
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

func (d *Desk) judge(t *audit.Tx, p policy.Policy, e *effects.Effects) (j judgement, err error) {
	if err := d.admit(t, p); err != nil {
		return j, err
	}
	j.subject = audit.Subject{TxHash: e.Body.Hash, Wallet: d.Address}
	outcome, err := t.Outcome(j.subject)
	if err != nil {
		return j, err
	}
	if j.hold, err = t.Hold(j.subject); err != nil {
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
		j.findings.Add(policy.Paused, "All signing is paused until the owner runs `%s`.", d.Config.Command("resume"))
	}
	if t.Demoted && !j.repeat {
		j.findings.Add(policy.Demoted, "Too many transactions were held or refused, so all are held until the owner runs `%s`.", d.Config.Command("resume"))
	}
	if j.verdict() != policy.Hold || j.hold != nil {
		return j, nil
	}
	waiting, err := t.Holds()
	if len(waiting) >= MaxHolds {
		j.findings.Add(policy.TooManyHolds, "%d transactions already wait for the owner, who can see them with `%s`.", MaxHolds, d.Config.Command("approve"))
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
	preview.Preview
	Verdict  policy.Verdict  `json:"verdict" enum:"sign,hold,refuse"`
	Findings policy.Findings `json:"findings"`
	Approved bool            `json:"approvedByOwner,omitzero"`
	Repeat   bool            `json:"alreadySigned,omitzero"`
}

// Review signs and records nothing.
func (d *Desk) Review(request Request) (review Review, err error) {
	e, unreadable := decode(d.Address, d.Config.Network, request)
	if unreadable != nil {
		return review, fault.New(fault.Code(unreadable.Rule), "%s", unreadable.Message)
	}
	p, err := d.Policy.Current()
	if err != nil {
		return review, err
	}
	var j judgement
	if err := d.Log.View(func(t *audit.Tx) (err error) { j, err = d.judge(t, p, e); return err }); err != nil {
		return review, err
	}
	return Review{preview.Of(e), j.verdict(), j.findings, j.approved(), j.repeat}, nil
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
