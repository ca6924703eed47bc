package improvement_test

import (
	"testing"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// TestEveryActionOfTheSecondModule is compared with what the deployed validators accepted.
func TestEveryActionOfTheSecondModule(t *testing.T) {
	t.Parallel()
	golden := testbed.StartGolden(t)
	w := newWorld(t, golden.Chain, config.Module{}).second()
	step := func(a agent, name, suffix string, arguments args, others ...testbed.Wallet) cardano.OutRef {
		t.Helper()
		return cardano.OutRef{TxHash: golden.Submit(name, w.ok(suffix, arguments).CBOR, append(others, a.Wallet)...)}
	}
	twoSteps := func(a agent, name, first, second string, arguments args, others ...testbed.Wallet) cardano.OutRef {
		t.Helper()
		return step(a, name, second, a.lock(step(a, "lock: "+name, first, arguments)), others...)
	}
	propose := func(a agent, name string, more args, others ...testbed.Wallet) cardano.OutRef {
		t.Helper()
		return twoSteps(a, name, "proposal_lock", "proposal_spend", a.proposal(more), others...)
	}
	withdraw := func(a agent, name string, ref cardano.OutRef) cardano.OutRef {
		t.Helper()
		return step(a, name, "withdraw", a.withdrawal(ref))
	}
	ada, bob, deputy := w.agent("ada"), w.agent("bob"), testbed.NewWallet("deputy")
	child := w.identity("child", 1000*ap3x, func(r *records.Identity) {
		r.Lineage = &records.Lineage{Parent: bob.Agent, Depth: 1}
		r.Keys = deputy.Identity("").Keys
	})

	first := propose(ada, "submit the first proposal of all", nil)
	critique := twoSteps(bob, "critique", "critique", "critique_spend", bob.critique(first, nil))
	endorsement := twoSteps(child, "endorse as a subagent", "endorse", "endorse_spend", child.endorsement(first))
	amended := step(ada, "amend", "amend", ada.amendment(first, "second"))
	twoSteps(ada, "critique one's own proposal, after an amendment", "critique", "critique_spend", ada.critique(amended, args{"critiqueType": "Amendment"}))
	withdraw(bob, "withdraw a critique", critique)
	withdraw(child, "withdraw an endorsement", endorsement)
	withdraw(bob, "withdraw a critique's lock", step(bob, "lock a critique", "critique", bob.critique(amended, nil)))
	withdraw(bob, "withdraw an endorsement's lock", step(bob, "lock an endorsement", "endorse", bob.endorsement(amended)))

	urgent := propose(bob, "submit an emergency", args{
		"priority": "Emergency", "stakeApex": 125, "proposalType": "ParameterChange", "validMinutes": 59,
		"typeParams": args{"paramName": "JURY_SIZE", "currentValue": 5, "proposedValue": 7},
	})
	propose(child, "submit under a listed key", args{"credentialKeyHash": deputy.KeyHash}, deputy)
	withdraw(ada, "withdraw a proposal with its owner's critique", amended)
	w.Wait(day/2 + time.Second)
	withdraw(bob, "expire a proposal", urgent)

	w.Wait(day / 2)
	propose(ada, "submit a later proposal", args{"proposalType": "TreasurySpend", "typeParams": args{"amount": 100 * ap3x, "recipientDescription": "docs"}})
	withdraw(bob, "withdraw the recovered lock", withdraw(bob, "recover a proposal's lock", step(bob, "lock a proposal", "proposal_lock", bob.proposal(nil))))
}
