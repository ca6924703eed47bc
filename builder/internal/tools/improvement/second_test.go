package improvement_test

import (
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/improvement"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/registry"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// restarted is the same chain through a builder that has seen nothing.
func (w *world) restarted() *world { return w.with(testbed.Upstreams(w.URL)) }

func TestTheActivityListStaysInOrder(t *testing.T) {
	w := start(t).second()
	var want []string
	for i := range 6 {
		a := w.agent(strconv.Itoa(i))
		a.propose()
		want = append(want, string(a.Agent[:]))
	}
	next := map[string]string{}
	for _, utxo := range w.at(w.Module.ProposalSpend.Hash) {
		if entry, err := records.Decode[records.ActivityEntry](utxo.Datum); err == nil {
			next[entry.Agent] = entry.Next
		}
	}
	var linked []string
	for at := next[""]; at != "" && len(linked) <= len(want); at = next[at] {
		linked = append(linked, at)
	}
	assert.Equal(t, slices.Sorted(slices.Values(want)), linked)
}

func TestOnlyAnActiveAgentsKeyStakes(t *testing.T) {
	w := start(t).second()
	ada, bob := w.agent("ada"), w.agent("bob")
	w.Refuses("proposal_lock", bob.proposal(args{"agentDid": ada.Agent}), identity.CodeNotAuthorised, "does not list key")
	w.Refuses("proposal_lock", ada.proposal(args{"credentialKeyHash": bob.KeyHash}), identity.CodeNotAuthorised, "does not list key")
	held := w.identity("held", 100*ap3x, func(r *records.Identity) {
		r.Status = records.IdentityStatus{Standing: records.Suspended, Holds: []records.Hold{{Until: w.now() + 600_000}}}
	})
	w.Refuses("proposal_lock", held.proposal(nil), identity.CodeNotActive, "suspended")
	// This lock could confirm, and then never be submitted.
	ending := w.identity("ending", 100*ap3x, func(r *records.Identity) { r.Parties[0].NotAfter = new(w.now() + 31*60_000) })
	w.Refuses("proposal_lock", ending.proposal(nil), identity.CodeNotActive, "Accountable")

	proposal := ada.propose()
	w.Refuses("amend", bob.amendment(proposal, "mine"), registry.CodeNotOwner, "another key")
	w.Refuses("withdraw", bob.withdrawal(proposal), registry.CodeNotOwner, "another key")
	w.Refuses("proposal_lock", bob.proposal(args{"validMinutes": 60}), fault.InvalidArgument, "validMinutes")
}

func TestEveryFormOfADIDFindsItsAgent(t *testing.T) {
	w := start(t)
	old := w.agent("old")
	adopted := w.second().agent("adopted")
	for _, a := range []agent{old, adopted} {
		for _, form := range []string{a.Agent.String(), records.Canonical(a.Agent).String(), records.DID{Policy: w.Registry, Name: a.Agent}.String()} {
			home := map[bool]cardano.Hash28{true: w.ProposalSpend, false: w.Module.ProposalSpend.Hash}[a.Agent == old.Agent]
			assert.Contains(t, w.ok("proposal_lock", a.proposal(args{"agentDid": form})).Text, cardano.ScriptAddress(home).String())
		}
	}
}

func TestRelativesOfTheProposerCannotAnswer(t *testing.T) {
	w := start(t).second()
	under := func(parent agent, depth int64) func(*records.Identity) {
		return func(r *records.Identity) { r.Lineage = &records.Lineage{Parent: parent.Agent, Depth: depth} }
	}
	root := w.agent("root")
	ada := w.identity("ada", 100*ap3x, under(root, 1))
	proposal := ada.propose()
	twin := w.identity("twin", 100*ap3x, func(r *records.Identity) { r.Controller = ada.PublicKey() })
	sharer := w.identity("sharer", 100*ap3x, func(r *records.Identity) { r.Keys = ada.Identity("").Keys })
	sharer.Wallet = ada.Wallet
	for _, c := range []struct {
		relative agent
		words    string
	}{
		{root, "subagent of the other"}, {w.identity("child", 100*ap3x, under(ada, 2)), "subagent of the other"},
		{w.identity("sibling", 100*ap3x, under(root, 1)), "same parent"}, {twin, "same controller"}, {sharer, "same key"},
	} {
		w.Refuses("endorse", c.relative.endorsement(proposal), improvement.CodeModuleRule, c.words)
		w.Refuses("critique", c.relative.critique(proposal, nil), improvement.CodeModuleRule, c.words)
		w.ok("critique", c.relative.critique(proposal, args{"critiqueType": "Amendment"}))
	}
}

func TestAnswersNameTheSeed(t *testing.T) {
	w := start(t).second()
	ada, bob := w.agent("ada"), w.agent("bob")
	seed := ada.run("proposal_lock", ada.proposal(nil)).ref()
	first := ada.run("proposal_spend", ada.lock(seed)).ref()
	early := bob.run("critique", bob.critique(first, nil)).ref()
	latest := ada.run("amend", ada.amendment(ada.run("amend", ada.amendment(seed, "second")).ref(), "third")).ref()
	w.Refuses("endorse", bob.endorsement(first), improvement.CodeModuleRule, "now at "+latest.String())
	assert.Contains(t, w.restarted().ok("endorse", bob.endorsement(latest)).Text, "**Proposal:** "+seed.String())

	down := w.through(func(r *http.Response) error { r.StatusCode = http.StatusBadGateway; return nil })
	down.Refuses("endorse", bob.endorsement(latest), chain.Unavailable, "give the seed itself")
	down.ok("endorse", bob.endorsement(seed))

	assert.Equal(t, 1, w.ok("browse", args{"entity": "critiques"}).Locks)
	bob.run("critique_spend", bob.lock(early))
	for _, version := range []cardano.OutRef{seed, first, latest} {
		listed := w.restarted().ok("browse", args{"entity": "critiques", "proposalTxHash": version.TxHash})
		require.Len(t, listed.Items, 1)
		assert.Equal(t, latest, listed.Items[0].ProposalNow)
		assert.Equal(t, "current", listed.Items[0].ProposalStatus)
	}
	ada.withdraw(latest)
	assert.Equal(t, "closed", w.restarted().ok("browse", args{"entity": "critiques", "proposalTxHash": first.TxHash}).Items[0].ProposalStatus)
}

func TestAnAgentEndorsesOnce(t *testing.T) {
	w := start(t).second()
	proposal, bob := w.agent("ada").propose(), w.agent("bob")
	lock := bob.run("endorse", bob.endorsement(proposal))
	assert.Equal(t, "vector_build_self_improvement_endorse_spend", lock.Then.Tool)
	w.Refuses("endorse", bob.endorsement(proposal), improvement.CodeModuleRule, "already has a lock")
	endorsement := bob.run("endorse_spend", bob.lock(lock.ref())).ref()
	w.Refuses("endorse", bob.endorsement(proposal), improvement.CodeModuleRule, "already endorsed")
	w.Refuses("endorse_spend", bob.lock(endorsement), improvement.CodeModuleRule, "already has its token")

	// A token that outlived its endorsement makes no other datum count.
	token := cardano.Asset{Policy: w.Module.CritiqueMint.Hash, Name: records.EndorsementToken(bob.Agent, cardano.OutRef{})}
	w.plant(w.Module.EndorsementSpend.Hash, 10*ap3x, records.Encode(records.Endorsement{Stake: 10 * ap3x}), token)
	assert.Equal(t, 1, w.ok("browse", args{"entity": "endorsements"}).Total)
}

func TestACritiqueLeavesBesideAProposal(t *testing.T) {
	w := start(t).second()
	ada, bob := w.agent("ada"), w.agent("bob")
	proposal := ada.propose()
	one, other := bob.criticise(proposal), bob.criticise(proposal)
	incorporated := w.plant(w.Module.CritiqueSpend.Hash, 7*ap3x, records.Encode(records.Critique{Author: bob.Author, Stake: 7 * ap3x, Incorporated: true}),
		cardano.Asset{Policy: w.Module.CritiqueMint.Hash, Name: records.CritiqueToken(cardano.OutRef{})})
	w.Refuses("withdraw", bob.withdrawal(incorporated), improvement.CodeModuleRule, "was incorporated")
	ada.withdraw(proposal)
	w.Refuses("withdraw", bob.withdrawal(one), improvement.CodeModuleRule, "only while some proposal is open")

	own := bob.propose()
	bob.withdraw(one)
	closing := bob.withdraw(own)
	assert.EqualValues(t, (25+5+7)*ap3x, closing.Returned)
	assert.Contains(t, closing.Text, other.String())
	assert.Zero(t, bob.stakes().Total)
}

func TestALockThatBreaksTheRulesIsRecovered(t *testing.T) {
	w := start(t).second()
	ada := w.agent("ada")
	datum := w.datum(ada.Author)
	datum.Stake, datum.Emergency, datum.URI = 5*ap3x, true, ""
	lock := w.plant(w.Module.ProposalSpend.Hash, 5*ap3x, records.Encode(datum))
	w.Refuses("proposal_spend", ada.lock(lock), improvement.CodeModuleRule, "_withdraw returns the stake")
	ada.withdraw(ada.propose())
	w.Refuses("withdraw", ada.withdrawal(lock), improvement.CodeCooldown, "only by submitting it first")

	w.Wait(day)
	submitted := ada.withdraw(lock)
	assert.Zero(t, submitted.Returned)
	assert.Equal(t, submitted.ref().String(), submitted.Then.Arguments["utxoRef"])
	assert.EqualValues(t, 25*ap3x, ada.withdraw(submitted.ref()).Returned)
	assert.Zero(t, ada.stakes().Total)
}

func TestAProposalThatIsAlreadyStaleIsRefused(t *testing.T) {
	w := start(t).second()
	ada := w.agent("ada")
	change := func(current int) args {
		return ada.proposal(args{"proposalType": "ParameterChange", "typeParams": args{"paramName": "MIN_PROPOSAL_STAKE", "currentValue": current, "proposedValue": 1}})
	}
	w.Refuses("proposal_lock", change(25), fault.InvalidArgument, "is now 25000000")
	w.ok("proposal_lock", change(25*ap3x))
}

func TestALockDoesNotAge(t *testing.T) {
	w := start(t).second()
	ada := w.agent("ada")
	lock := ada.run("proposal_lock", ada.proposal(nil)).ref()
	w.Wait(30 * day)
	ada.run("proposal_spend", ada.lock(lock))
	listed := w.ok("browse", args{"entity": "proposals", "state": "Open"})
	require.Len(t, listed.Items, 1)
	assert.WithinDuration(t, w.now().Time(time.Time{}), listed.Items[0].SubmittedAt, 10*time.Minute)
}

func TestTheSecondModulesStepsChainWithoutABlock(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testbed.StartPaused(t), config.Module{}).second()
	ada, bob := w.agent("ada"), w.agent("bob")
	proposal := ada.propose()
	bob.propose()
	bob.withdraw(bob.endorse(proposal))
	w.Forge()
	assert.Zero(t, w.Stats().Requests["address_txs"])
	assert.Equal(t, 2, w.ok("browse", args{"entity": "proposals"}).Total)
}
