package signing

import (
	"math"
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
		Effects: h.effects, Wallet: h.Wallet, Reason: h.Reason, Expires: tool.Time(h.Expires()),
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

// Total is what would have been signed or approved in 24 hours, with this one.
func (w Waiting) Total() amount.Lovelace {
	return cappedSum(cappedSum(w.Committed, w.Promised), w.Effects.Outflow)
}

func cappedSum[T ~uint64](a, b T) T { return a + min(b, math.MaxUint64-a) }
