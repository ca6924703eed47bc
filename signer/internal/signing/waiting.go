package signing

import (
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
)

// Waiting is a hold as the owner sees it: decoded again from its bytes.
type Waiting struct {
	Hold     audit.Hold       `json:"-"`
	Effects  *effects.Effects `json:"-"`
	Wallet   cardano.Address  `json:"wallet"`
	Findings policy.Findings  `json:"findings"`
	Reason   string           `json:"agentReason,omitempty"`
	Expires  tool.Time        `json:"heldUntil"`
	Approved bool             `json:"approved"`
	// Daily is the limit under which it was held. Against that stand what has been signed
	// for in the last 24 hours, and the other holds that are approved but not yet signed.
	Daily     amount.Lovelace `json:"dailyLovelace"`
	Committed amount.Lovelace `json:"committedLovelace"`
	Promised  amount.Lovelace `json:"approvedUnsignedLovelace"`
}

// Approval is the act that approves it.
func (w Waiting) Approval() Act {
	return Act{Approve: &Shown{w.Hold.Subject, shownDigest(w.Hold, w.Effects)}}
}

// Denial refuses this one transaction for good, even if it had been approved.
func (w Waiting) Denial() audit.Restriction {
	return audit.Restriction{By: audit.ByOwner, Deny: &w.Hold.Subject}
}

// Waiting lists the holds.
func (o Owner) Waiting() (all []Waiting, err error) {
	var holds []heldTransaction
	err = o.Log.View(func(t *audit.Tx) error {
		stored, err := t.Holds()
		for i := 0; err == nil && i < len(stored); i++ {
			holds = append(holds, heldTransaction{Hold: stored[i]})
			err = holds[i].read(t)
		}
		return err
	})
	if err != nil {
		return nil, err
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

func (h *heldTransaction) read(t *audit.Tx) (err error) {
	offered, unreadable := decode(Request{Data: h.Data, BodyOnly: h.BodyOnly, TxHash: &h.TxHash})
	if unreadable != nil {
		return fault.New(audit.Unavailable, "the bytes stored for %s are not that transaction, so it cannot be approved.", h.TxHash)
	}
	if h.effects, err = effectsOf(t, h.Key, h.Wallet, h.Network, offered); err != nil {
		return err
	}
	debit, err := t.Debit(offered.Body.Inputs, h.effects.Cost)
	if err == nil {
		h.past, err = debit.Past(h.Budgets)
	}
	return err
}

// among judges the budgets again, as if the other approved holds had been signed.
func (h heldTransaction) among(holds []heldTransaction) Waiting {
	w := Waiting{
		Hold: h.Hold, Effects: h.effects, Wallet: h.Wallet, Reason: h.Reason, Expires: tool.Time(h.Expires()),
		Approved: h.Approved, Daily: h.Budgets.Daily, Committed: h.past.Coin.Day,
	}
	for _, other := range holds {
		if other.Approved && other.Subject != h.Subject {
			h.past.Add(other.effects.Cost)
		}
	}
	w.Promised = h.past.Coin.Day - w.Committed
	w.Findings = slices.DeleteFunc(slices.Clone(h.Findings), func(f policy.Finding) bool { return slices.Contains(policy.BudgetRules, f.Rule) })
	w.Findings = append(w.Findings, h.Budgets.Judge(h.effects.Cost, h.past)...)
	return w
}

// Total is what would have been signed or approved in 24 hours, with this one.
func (w Waiting) Total() amount.Lovelace {
	return effects.Plus(w.Committed+w.Promised, w.Effects.Budgeted())
}

// shownDigest stands for a hold and for its cost, which depends on the rest of the log too.
func shownDigest(hold audit.Hold, e *effects.Effects) cardano.Hash32 {
	return cardano.Sum32(fmt.Append(nil, hold.Digest(), e.Outflow, e.Budgeted(), e.TokensCharged))
}
