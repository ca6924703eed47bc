package signing

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
)

// Request is a transaction that is offered.
type Request struct {
	// Data is a whole transaction or, if BodyOnly, its body. Without it, TxHash names a hold.
	Data     []byte
	BodyOnly bool
	// TxHash, if given, must be the body's.
	TxHash *cardano.Hash32
	// Key is the one asked to sign.
	Key    keys.Name
	Reason string
	By     audit.Actor
}

func decode(request Request) (effects.Transaction, *policy.Finding) {
	offered, err := effects.Decode(request.Data, request.BodyOnly)
	if err != nil {
		what := "txCbor"
		if request.BodyOnly {
			what = "txBody"
		}
		return offered, &policy.Finding{Rule: policy.Malformed, Message: fmt.Sprintf("%s: %v. Copy it again, whole, from the build.", what, err)}
	}
	if request.TxHash != nil && *request.TxHash != offered.Body.Hash {
		// The true hash is withheld, or a model would retry with it and sign the mistake.
		return offered, &policy.Finding{Rule: policy.HashMismatch, Message: "txHash is not the hash of these bytes, so one of the two was copied wrongly. Copy both again from the build."}
	}
	return offered, nil
}

// effectsOf reads a transaction as one key's, in the light of what the log remembers.
func effectsOf(t *audit.Tx, key keys.Name, address cardano.Address, networkName string, offered effects.Transaction) (*effects.Effects, error) {
	chain, known := network.ByName(networkName)
	if !known {
		chain = network.Mainnet // the only public network with escrows, for which the time is needed
	}
	wallet := effects.Wallet{Key: key, Address: address, Deployments: config.Deployments(networkName), SystemStart: chain.SystemStart}
	if err := t.Recall(&wallet, offered.Body.Inputs); err != nil {
		return nil, err
	}
	return wallet.Effects(offered), nil
}

// addressOf gives the address by which the log knows a key.
func (w *WalletState) addressOf(key keys.Name) (cardano.Address, error) {
	if key.Use == keys.Wallet {
		return w.Address, nil
	}
	if w.PublicKeys == nil {
		return cardano.Address{}, fault.Invalid("key", "%s is derived from the wallet's key, which is locked away from this process. Ask for the signature instead: what is held is explained.", key)
	}
	public, err := w.PublicKeys(key)
	return public.Address, err
}

// judgement is where a transaction stands with the policy and the log.
type judgement struct {
	subject  audit.Subject
	effects  *effects.Effects
	debit    *audit.Debit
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

func (w *WalletState) judge(t *audit.Tx, p policy.Policy, key keys.Name, offered effects.Transaction) (j judgement, err error) {
	if err := w.admit(t, p); err != nil {
		return j, err
	}
	j.subject.TxHash = offered.Body.Hash
	if j.subject.Wallet, err = w.addressOf(key); err != nil {
		return j, err
	}
	if j.effects, err = effectsOf(t, key, j.subject.Wallet, w.Config.Network, offered); err != nil {
		return j, err
	}
	e := j.effects
	outcome, err := t.Outcome(j.subject)
	if err != nil {
		return j, err
	}
	if j.hold, err = holdFor(t, p, j.subject, e); err != nil {
		return j, err
	}
	if j.repeat = outcome == audit.Signed; j.repeat {
		j.findings = policy.Never(e) // the signature is already out, and paid for
	} else if err := j.applyPolicy(t, p); err != nil {
		return j, err
	}
	if outcome == audit.Denied {
		j.findings.Add(policy.Denied, "The owner denied this transaction. Do not try it again in another form.")
	}
	j.findings = append(j.findings, w.stops(t, !j.repeat && !j.debit.Settles())...)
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

func (j *judgement) applyPolicy(t *audit.Tx, p policy.Policy) (err error) {
	e := j.effects
	if j.debit, err = t.Debit(e.Body.Inputs, e.Cost); err != nil {
		return err
	}
	if j.debit.Settles() {
		j.findings = p.JudgeSettlement(e, t.Now)
		return nil
	}
	past, err := j.debit.Past(p.Budgets(e.Cost))
	j.findings = p.Judge(e, past)
	return err
}

// stops gives a pause as a finding, and a demotion too for a request that commits to something new.
func (w *WalletState) stops(t *audit.Tx, isNew bool) (f policy.Findings) {
	if t.Paused {
		f.Add(policy.Paused, "All signing is paused until the owner runs `%s`.", w.Config.Command("resume"))
	}
	if t.Demoted && isNew {
		f.Add(policy.Demoted, "Too many transactions were held or refused, so nothing is signed unattended until the owner runs `%s`.", w.Config.Command("resume"))
	}
	return f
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
	offered, unreadable := decode(request)
	if unreadable != nil {
		return review, fault.New(fault.Code(unreadable.Rule), "%s", unreadable.Message)
	}
	p, err := w.Policy.Current()
	if err != nil {
		return review, err
	}
	var j judgement
	if err := w.Log.View(func(t *audit.Tx) (err error) { j, err = w.judge(t, p, request.Key, offered); return err }); err != nil {
		return review, err
	}
	return Review{j.effects, j.verdict(), j.findings, j.approved(), j.repeat}, nil
}
