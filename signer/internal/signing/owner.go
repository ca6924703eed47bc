package signing

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/preview"
)

// Pause stops all signing. Anyone may, since it loosens nothing.
func Pause(log *audit.Log, by audit.Actor, reason string) error {
	return log.Update(func(t *audit.Tx) error {
		return t.Append(audit.Record{Event: audit.Paused, By: by, Reason: preview.Line(reason, maxReason)})
	})
}

// Owner is what only the command line can do. It needs no key.
type Owner struct{ Log *audit.Log }

// Waiting is a hold as the owner sees it: decoded again from its bytes.
type Waiting struct {
	preview.Preview
	Wallet   cardano.Address `json:"wallet"`
	Findings policy.Findings `json:"findings"`
	Reason   string          `json:"agentReason,omitempty"`
	Expires  tool.Time       `json:"heldUntil"`
	Approved bool            `json:"approved"`
	// Daily is the limit under which it was held. Against that stand what has been signed
	// for in the last 24 hours, and the other holds that are approved but not yet signed.
	Daily     amount.Lovelace `json:"dailyLovelace"`
	Committed amount.Lovelace `json:"committedLovelace"`
	Promised  amount.Lovelace `json:"approvedUnsignedLovelace"`
}

// Text is what the owner reads before deciding.
func (w Waiting) Text() string {
	text := fmt.Sprintf("Wallet: %s\n%sDaily limit: %s\nSigned in the last 24 hours: %s\nOthers approved, not yet signed: %s\nHeld until %s, because:\n%s",
		w.Wallet, w.Preview.Text(), w.Daily, w.Committed, w.Promised, w.Expires, w.Findings)
	if w.Reason != "" {
		text += fmt.Sprintf("The agent's own words, unchecked: %s\n", untrusted.Quote(w.Reason, maxReason+1))
	}
	if w.Approved {
		text += "It is approved, and the agent has yet to sign it.\n"
	}
	return text
}

// Question sums up what an approval allows. It comes last and has no stranger's text,
// so nothing can scroll it away or pass for it.
func (w Waiting) Question() string {
	cost := w.Outflow.String()
	if w.CostUnknown {
		cost += " OR MORE (the cost is not stated)"
	}
	question := fmt.Sprintf("Let %s and %d kind(s) of token leave", cost, len(w.TokensLeaving))
	if total := cappedSum(cappedSum(w.Committed, w.Promised), w.Outflow); total > w.Daily {
		question += fmt.Sprintf(", making %s signed or approved, OVER the daily limit of %s", total, w.Daily)
	}
	if len(w.Findings) > 0 {
		question += ", despite " + policy.JoinRules(w.Findings.Rules())
	}
	return question + "?"
}

// Waiting lists the holds.
func (o Owner) Waiting() (all []Waiting, err error) {
	var holds []heldTransaction
	err = o.Log.View(func(t *audit.Tx) error {
		stored, err := t.Holds()
		for i := 0; err == nil && i < len(stored); i++ {
			holds = append(holds, heldTransaction{Hold: stored[i]})
			holds[i].past, err = pastOf(t, stored[i].Daily)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, hold := range holds {
		var unreadable *policy.Finding
		if holds[i].effects, unreadable = decode(hold.Wallet, hold.Network, Request{Data: hold.Data, BodyOnly: hold.BodyOnly, TxHash: &hold.TxHash}); unreadable != nil {
			return nil, fault.New(audit.Unavailable, "the bytes stored for %s are not that transaction, so it cannot be approved.", hold.TxHash)
		}
	}
	for _, hold := range holds {
		all = append(all, hold.among(holds))
	}
	return all, nil
}

type heldTransaction struct {
	audit.Hold
	effects *effects.Effects
	past    policy.Past
}

// among judges the daily limits again, as if the other approved holds had been signed.
func (h heldTransaction) among(holds []heldTransaction) Waiting {
	w := Waiting{
		Preview: preview.Of(h.effects), Wallet: h.Wallet, Reason: h.Reason, Expires: tool.Time(h.Expires()),
		Approved: h.Approved, Daily: h.Daily.Coin, Committed: h.past.Coin,
	}
	for _, other := range holds {
		if !other.Approved || other.Subject == h.Subject {
			continue
		}
		w.Promised = cappedSum(w.Promised, other.Outflow)
		for _, token := range other.effects.Spent {
			h.past.Tokens[token.Asset] = cappedSum(h.past.Tokens[token.Asset], token.Quantity)
		}
	}
	h.past.Coin = cappedSum(w.Committed, w.Promised)
	w.Findings = append(slices.DeleteFunc(h.Findings, func(f policy.Finding) bool {
		return f.Rule == policy.DailyLimit || f.Rule == policy.TokenDailyLimit
	}), h.Daily.Judge(h.effects, h.past)...)
	return w
}

func cappedSum[T ~uint64](a, b T) T { return a + min(b, math.MaxUint64-a) }

// Approve lets the agent's next request for this one transaction succeed.
func (o Owner) Approve(w Waiting) error {
	return o.answer(w, audit.Approved, func(t *audit.Tx, hold audit.Hold) error {
		hold.Approved = true
		return t.PutHold(hold)
	})
}

// Deny refuses this one transaction for good, even if it had been approved.
func (o Owner) Deny(w Waiting) error {
	return o.answer(w, audit.Denied, func(t *audit.Tx, hold audit.Hold) error { return t.Settle(hold.Subject, audit.Denied) })
}

func (o Owner) answer(w Waiting, event audit.Event, apply func(*audit.Tx, audit.Hold) error) error {
	return o.Log.Update(func(t *audit.Tx) error {
		hold, err := t.Hold(audit.Subject{TxHash: w.TxHash, Wallet: w.Wallet})
		if err != nil {
			return err
		}
		if hold == nil {
			return fault.New(fault.NotFound, "%s no longer waits: it has expired, or been signed or denied.", w.TxHash)
		}
		if err := apply(t, *hold); err != nil {
			return err
		}
		return t.Append(audit.Record{Event: event, By: audit.ByOwner, TxHash: w.TxHash, Outflow: hold.Outflow})
	})
}

// Resume ends a pause and a demotion, and reports whether there was either.
func (o Owner) Resume() (wasStopped bool, err error) {
	err = o.Log.Update(func(t *audit.Tx) error {
		wasStopped = t.Paused || t.Demoted
		return t.Append(audit.Record{Event: audit.Resumed, By: audit.ByOwner})
	})
	return wasStopped, err
}

// TrustClock takes the owner's word that the clock is right, and was once ahead.
func (o Owner) TrustClock() error {
	return o.Log.Update(func(t *audit.Tx) error {
		note := "The log's clock was at " + t.Clock.Format(time.RFC3339) + "."
		if err := t.TrustClock(); err != nil {
			return err
		}
		return t.Append(audit.Record{Event: audit.ClockTrusted, By: audit.ByOwner, Note: note})
	})
}
