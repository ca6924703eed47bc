package improvement_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/improvement"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/registry"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

func TestNoLockIsBuiltThatCouldNotBeSubmitted(t *testing.T) {
	inBothGenerations(t, func(t *testing.T, w *world) {
		ada := w.agent("ada")
		change := args{"paramName": "JURY_SIZE", "currentValue": 5, "proposedValue": 0}
		const rule, invalid = improvement.CodeModuleRule, fault.InvalidArgument
		for _, c := range []struct {
			given args
			code  fault.Code
			words string
		}{
			{args{"stakeApex": 24.999999}, rule, "minimum for a proposal is 25.000000 AP3X"},
			{args{"agentDid": document("nobody")}, fault.NotFound, document("nobody").String()},
			{args{"agentDid": records.DID{Policy: w.ProposalMint, Name: ada.Agent}}, invalid, "belongs to registry"},
			{args{"priority": "Emergency", "stakeApex": 125}, rule, "not a GeneralSuggestion"},
			{args{"priority": "Emergency", "stakeApex": 124, "proposalType": "ParameterChange", "typeParams": change}, rule, "is 125.000000 AP3X"},
			{args{"proposalType": "ParameterChange"}, invalid, "needs paramName"},
			{args{"proposalType": "ParameterChange", "typeParams": change.With(args{"paramName": "FEE"})}, invalid, "one of MIN_CLAIM_STAKE"},
			{args{"proposalType": "TreasurySpend", "typeParams": args{"amount": 10_000*ap3x + 1, "recipientDescription": "x"}}, invalid, "from 1 to 10000000000 lovelace"},
			{args{"proposalType": "TreasurySpend", "typeParams": args{"recipientDescription": "x"}}, invalid, "typeParams.amount"},
			{args{"proposalType": "ProtocolUpgrade"}, invalid, "upgradeHash"},
			{args{"proposalType": "GameActivation", "typeParams": args{"gameId": 0}}, invalid, "gameId"},
			{args{"storageUri": ""}, invalid, "both proposalHash and storageUri"},
			{args{"storageUri": "a\nb"}, invalid, "one line"},
			{args{"storageUri": strings.Repeat("é", 257)}, invalid, "514 bytes"},
			{args{"proposalDocument": "{"}, invalid, "not valid JSON"},
			{args{"proposalDocument": `{ "a": 1 }`}, improvement.CodeNoStorage, document(`{"a":1}`).String()},
		} {
			w.Refuses("proposal_lock", ada.proposal(c.given), c.code, c.words)
		}
		poor := w.agentWith("poor", 26_500_000)
		w.Refuses("proposal_lock", poor.proposal(nil), txbuild.CodeInsufficientFunds, "the step after that would then fail")
	})
}

func TestEveryTypeOfProposalIsSubmitted(t *testing.T) {
	inBothGenerations(t, func(t *testing.T, w *world) {
		for name, params := range map[string]args{
			"ParameterChange": {"paramName": "jury_size", "currentValue": 0, "proposedValue": -1},
			"TreasurySpend":   {"amount": 10_000 * ap3x, "recipientDescription": strings.Repeat("é", 256)},
			"ProtocolUpgrade": {"upgradeHash": document("upgrade")},
			"GameActivation":  {"gameId": 3},
		} {
			a := w.agent(name)
			lock := a.run("proposal_lock", a.proposal(args{"proposalType": name, "typeParams": params, "storageUri": strings.Repeat("u", 512)}))
			a.run("proposal_spend", a.lock(lock.ref()))
			assert.Equal(t, 1, w.ok("browse", args{"entity": "proposals", "proposalType": name, "proposerDid": a.Agent}).Total, name)
		}
	})
}

func TestCooldownAndCap(t *testing.T) {
	inBothGenerations(t, func(t *testing.T, w *world) {
		ada := w.agent("ada")
		spare := ada.run("proposal_lock", ada.proposal(nil)).ref()
		first := ada.propose()
		w.Refuses("proposal_spend", ada.lock(spare), improvement.CodeCooldown, "cooldown of 24 hours")
		w.Refuses("proposal_spend", ada.lock(first), improvement.CodeModuleRule, "already has its token")
		w.Refuses("withdraw", ada.withdrawal(cardano.OutRef{TxHash: first.TxHash, Index: 1}), improvement.CodeModuleRule, "activity record")
		for range 2 {
			w.Wait(day)
			ada.propose()
		}
		w.Wait(day)
		w.Refuses("proposal_lock", ada.proposal(nil), improvement.CodeModuleRule, "has 3 active proposals")
		ada.withdraw(first)
		ada.withdraw(ada.run("proposal_spend", ada.lock(spare)).ref())
		w.Refuses("proposal_lock", ada.proposal(nil), improvement.CodeCooldown, "cooldown")

		holders := slices.DeleteFunc(slices.Concat(w.at(w.ProposalSpend), w.at(w.Module.ProposalSpend.Hash)), func(u cardano.UTxO) bool {
			return len(u.Value.Tokens) == 0 || u.Value.Tokens[0].Asset.Name != records.ActivityToken(ada.Agent)
		})
		assert.Len(t, holders, 1)
	})
}

func TestAStrangersActivityTokenBlocksNobody(t *testing.T) {
	w := start(t)
	ada := w.agent("ada")
	forged := records.Activity{Author: records.Author{Agent: ada.Agent}, Active: 3, LastProposal: w.now()}
	w.plant(w.ProposalSpend, 2*ap3x, records.Encode(forged), cardano.Asset{Policy: w.ProposalMint, Name: records.ActivityToken(ada.Agent)})
	assert.Equal(t, "proposal", ada.withdraw(ada.propose()).Kind)
}

func TestWhatOtherBuildersLeftCanBeWithdrawn(t *testing.T) {
	w := start(t)
	ada := w.agent("ada")
	emergency := w.datum(ada.Author)
	emergency.Emergency, emergency.Subject = true, records.Subject{Type: records.ProtocolUpgrade}
	stranded := w.plant(w.ProposalSpend, 27*ap3x, records.Encode(emergency))
	w.Refuses("proposal_spend", ada.lock(stranded), improvement.CodeModuleRule, "_withdraw returns the stake")

	// One activity token for each proposal, and a proposal whose activity is gone.
	for _, name := range []string{"a", "b", "c"} {
		w.plant(w.ProposalSpend, 27*ap3x, records.Encode(w.datum(ada.Author)), w.proposalToken(name))
	}
	for range 2 {
		activity := records.Activity{Author: ada.Author, Active: 1, LastProposal: w.now()}
		w.plant(w.ProposalSpend, 2*ap3x, records.Encode(activity), cardano.Asset{Policy: w.ProposalMint, Name: records.ActivityToken(ada.Agent)})
	}
	w.plant(w.CritiqueSpend, 12*ap3x, records.Encode(records.Critique{Author: ada.Author, Stake: 10 * ap3x, SubmittedAt: 60}))
	w.plant(w.CritiqueSpend, 12*ap3x, records.Encode(records.Critique{Author: ada.Author, Stake: 10 * ap3x, Incorporated: true}))
	w.plant(w.EndorsementSpend, 7*ap3x, records.Encode(records.Endorsement{Author: ada.Author, Stake: 5 * ap3x, CreatedAt: 60}))

	expected := amount.Lovelace((1000 + 4*27 + 2*12 + 7) * ap3x)
	for _, item := range ada.stakes().Items {
		expected -= ada.withdraw(item.UTxO).Fee
	}
	assert.Zero(t, ada.stakes().Total)
	utxos, err := w.Client.UTxOsAt(t.Context(), ada.Address)
	require.NoError(t, err)
	var held cardano.Tally
	for _, utxo := range utxos {
		held.Add(utxo.Value)
	}
	assert.EqualValues(t, expected, held.Coin.Uint64())
	assert.Empty(t, held.Assets())
}

func TestAnswersNeedAProposalUnderReview(t *testing.T) {
	w := start(t)
	ada, bob := w.agent("ada"), w.agent("bob")
	const rule = improvement.CodeModuleRule
	lock := ada.run("proposal_lock", ada.proposal(nil)).ref()
	w.Refuses("endorse", bob.endorsement(lock), rule, "never submitted")
	first := ada.run("proposal_spend", ada.lock(lock)).ref()
	w.Refuses("endorse", bob.endorsement(lock), rule, "now at "+first.String())
	w.Refuses("endorse", bob.endorsement(cardano.OutRef{TxHash: document("nothing")}), fault.NotFound, "no proposal")
	w.Refuses("endorse", ada.endorsement(first), rule, "its own proposal")
	w.Refuses("endorse", bob.endorsement(first).With(args{"stakeApex": 9}), rule, "is 10.000000 AP3X")
	w.Refuses("critique", bob.critique(first, args{"stakeApex": 4.9}), rule, "is 5.000000 AP3X")
	w.Refuses("critique", ada.critique(first, nil), rule, "critiqueType Amendment")
	own := ada.run("critique", ada.critique(first, args{"critiqueType": "Amendment", "storageUri": strings.Repeat("u", 512)})).ref()
	late := bob.run("critique", bob.critique(first, nil)).ref()

	second := ada.run("amend", ada.amendment(first, "second")).ref()
	w.Refuses("critique", bob.critique(first, nil), rule, "now at "+second.String())
	assert.Contains(t, ada.run("critique_spend", ada.lock(own)).Text, "**Proposal:** "+second.String())

	w.Wait(7*day + time.Second)
	w.Refuses("endorse", bob.endorsement(second), rule, "review of the proposal")
	w.Refuses("amend", ada.amendment(second, "third"), rule, "review of the proposal")
	w.Refuses("critique_spend", bob.lock(late), rule, "_withdraw returns the stake")
	assert.Equal(t, "expired proposal", ada.withdraw(second).Kind)
	w.Refuses("endorse", bob.endorsement(second), fault.NotFound, "it has closed")
	assert.Equal(t, "critique", bob.withdraw(late).Kind)
}

func TestNothingLandsAfterTheReviewEnds(t *testing.T) {
	w := start(t)
	proposal := w.agent("ada").propose()
	w.Wait(7*day - time.Hour)
	built, err := tx.Decode(w.ok("endorse", w.agent("bob").endorsement(proposal)).CBOR)
	require.NoError(t, err)
	assert.LessOrEqual(t, *built.Body.TTL, w.Stats().Slot+3601)
}

func TestOnlyItsOwnerMovesAStake(t *testing.T) {
	w := start(t)
	ada, bob := w.agent("ada"), w.agent("bob")
	lock := ada.run("proposal_lock", ada.proposal(nil)).ref()
	proposal := ada.propose()
	w.Refuses("proposal_lock", bob.proposal(args{"agentDid": ada.Agent}), registry.CodeNotOwner, "another payment key")
	w.Refuses("proposal_lock", ada.proposal(args{"credentialKeyHash": bob.KeyHash}), registry.CodeNotOwner, "has only that one")
	w.Refuses("proposal_spend", bob.lock(lock), registry.CodeNotOwner, "another key")
	w.Refuses("proposal_spend", ada.lock(lock).With(args{"changeAddress": bob.Address}), registry.CodeNotOwner, "another payment key")
	w.Refuses("amend", bob.amendment(proposal, "mine"), registry.CodeNotOwner, "another key")
	w.Refuses("withdraw", ada.withdrawal(bob.criticise(proposal)), registry.CodeNotOwner, "another key")
	w.Wait(8 * day)
	w.Refuses("withdraw", bob.withdrawal(proposal), registry.CodeNotOwner, "another key")
	expiry, err := tx.Decode(ada.withdraw(proposal).CBOR)
	require.NoError(t, err)
	assert.Equal(t, []cardano.Hash28{ada.KeyHash}, expiry.Body.RequiredSigners)
	w.Refuses("withdraw", ada.withdrawal(proposal), fault.NotFound, "not an unspent stake")
}

func TestAmendmentsAreCounted(t *testing.T) {
	inBothGenerations(t, func(t *testing.T, w *world) {
		ada := w.agent("ada")
		proposal := ada.propose()
		w.Refuses("amend", ada.amendment(proposal, "first"), improvement.CodeModuleRule, "already has this document")
		for i := range 5 {
			proposal = ada.run("amend", ada.amendment(proposal, strconv.Itoa(i))).ref()
		}
		w.Refuses("amend", ada.amendment(proposal, "sixth"), improvement.CodeModuleRule, "has had 5 amendments")
		assert.Equal(t, "proposal", ada.withdraw(proposal).Kind)
	})
}

func TestStepsChainWithoutWaitingForABlock(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testbed.StartPaused(t), config.Module{})
	ada, bob := w.agent("ada"), w.agent("bob")
	first := ada.propose()
	critique := bob.criticise(first)
	second := ada.run("amend", ada.amendment(first, "second")).ref()
	for range 2 {
		listed := w.ok("browse", args{"entity": "critiques", "proposalTxHash": second.TxHash})
		require.Len(t, listed.Items, 1)
		assert.Equal(t, critique, listed.Items[0].UTxO)
		assert.Equal(t, second, listed.Items[0].ProposalNow)
		w.Forge()
	}
}

func TestALockSaysWhatItLeavesOut(t *testing.T) {
	w := start(t)
	ada := w.agent("ada")
	stray := args{"paramName": "JURY_SIZE", "currentValue": 5, "proposedValue": 7}
	first := ada.run("proposal_lock", ada.proposal(args{"typeParams": stray, "proposalHash": cardano.Hash32{}}))
	assert.Contains(t, first.Text, "other proposal types are not used")
	assert.NotContains(t, first.Text, "Warning")
	urgent := ada.run("proposal_lock", ada.proposal(args{"priority": "Emergency", "stakeApex": 125, "proposalType": "ParameterChange", "typeParams": stray}))
	assert.Contains(t, urgent.Text, "already has a lock at "+first.ref().String())
	assert.NotContains(t, urgent.Text, "not used")
	ada.run("proposal_spend", ada.lock(first.ref()))
	w.Refuses("proposal_spend", ada.lock(urgent.ref()), improvement.CodeModuleRule, "_withdraw returns the stake")
}

func TestAnAlmostEmptyWalletGetsItsStakeBack(t *testing.T) {
	inBothGenerations(t, func(t *testing.T, w *world) {
		poor := w.agentWith("poor", map[bool]amount.Lovelace{false: 28_200_000, true: 29_000_000}[w.isSecond])
		assert.Equal(t, "proposal", poor.withdraw(poor.propose()).Kind)
	})
}

func TestAStepWhoseProposalMovedIsConflicted(t *testing.T) {
	w := start(t)
	ada, bob := w.agent("ada"), w.agent("bob")
	proposal := ada.propose()
	overtaken := w.ok("critique_spend", bob.lock(bob.run("critique", bob.critique(proposal, nil)).ref()))
	ada.run("amend", ada.amendment(proposal, "second"))
	w.Wait(2 * time.Second)
	signed, err := tx.Decode(bob.Sign(t, overtaken.CBOR))
	require.NoError(t, err)
	_, err = w.Kit.Submit(t.Context(), signed)
	assert.ErrorContains(t, err, "can never confirm")
}
