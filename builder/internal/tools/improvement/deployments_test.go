package improvement_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/improvement"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
)

// public starts a devnet that a builder takes for the network that has this name. It
// keeps the devnet's validators, since only the name and the set of contracts matter.
func public(t *testing.T, served network.Network) *world {
	t.Helper()
	t.Parallel()
	genesis := testbed.Genesis(t)
	d := genesis.Network.Deployment
	if d.Module.ProposalSpend.IsZero() {
		skiptest.Because(t, "VECTOR_SCRIPTS_DIR holds only the first generation")
	}
	genesis.Network = served
	w := newWorld(t, testbed.StartWith(t, devnet.Config{Genesis: genesis}), config.Module{
		Registry: d.Registry, ProposalSpend: d.ProposalSpend, ProposalMint: d.ProposalMint, CritiqueSpend: d.CritiqueSpend, CritiqueMint: d.CritiqueMint,
		EndorsementSpend: d.EndorsementSpend, CrossRefsPolicy: d.CrossRefsPolicy,
	})
	w.Deployment = d
	return w
}

func TestMainnetKeepsOnlyTheWaysOutOfTheFirstModule(t *testing.T) {
	w := public(t, network.Mainnet)
	ada := w.agent("ada")
	lock := w.plant(w.ProposalSpend, 25*ap3x, records.Encode(w.datum(ada.Author)))
	proposal := w.plant(w.ProposalSpend, 25*ap3x, records.Encode(w.datum(ada.Author)), w.proposalToken("a"))
	w.plant(w.EndorsementSpend, 10*ap3x, records.Encode(records.Endorsement{Author: ada.Author, Stake: 10 * ap3x}))
	for suffix, arguments := range map[string]args{
		"proposal_lock": ada.proposal(nil), "proposal_spend": ada.lock(lock), "critique": ada.critique(proposal, nil), "endorse": ada.endorsement(proposal),
	} {
		w.Refuses(suffix, arguments, fault.NotFound, "takes no new stakes. Move an agent of the first registry over with vector_build_identity_adopt")
	}

	// Once it is adopted, the agent stakes only in the current module.
	mainnet := network.Mainnet.Deployment
	w.Create(
		testbed.RecordOutput(mainnet.Identity.Registry.Hash, ada.Agent, records.Encode(ada.Identity("ada"))),
		output(mainnet.Module.ParamsHolder, 3*ap3x, w.at(w.ParamsHolder)[0].Datum, cardano.Asset{Policy: mainnet.Module.RecordPolicy, Name: records.ParamsToken}),
	)
	w.Refuses("proposal_spend", ada.lock(lock), improvement.CodeModuleRule, "previous module, which takes no new stakes")
	w.Refuses("critique", ada.critique(proposal, nil), improvement.CodeModuleRule, "previous module, which takes no new stakes")

	assert.Zero(t, w.ok("browse", args{"entity": "proposals"}).Total)
	assert.Equal(t, 1, w.ok("browse", args{"entity": "proposals", "deployment": "previous"}).Total)
	assert.Contains(t, w.ok("metrics", args{"deployment": "previous"}).Text, "**Total on-chain:** 1")
	assert.Contains(t, w.ok("metrics", nil).Text, "**Total on-chain:** 0")
	stakes := ada.stakes()
	require.Len(t, stakes.Items, 3)
	for _, item := range stakes.Items {
		assert.Equal(t, "previous", item.Deployment)
		ada.withdraw(item.UTxO)
	}
	assert.Zero(t, ada.stakes().Total)
}

func TestTestnetKeepsTheFirstModuleInFull(t *testing.T) {
	w := public(t, network.Testnet)
	ada, bob := w.agent("ada"), w.agent("bob")
	endorsement := bob.run("endorse", bob.endorsement(ada.propose()))
	assert.Nil(t, endorsement.Then)
	w.Refuses("endorse_spend", bob.lock(endorsement.ref()), improvement.CodeModuleRule, "has no second step")
	for _, name := range []string{"", "current", "previous"} {
		assert.Equal(t, 1, w.ok("browse", args{"entity": "proposals", "deployment": name}).Total)
	}
}

func TestADevnetHasBothGenerations(t *testing.T) {
	w := start(t)
	old := w.agent("old")
	recent := w.second().agent("recent")
	previous, current := old.propose(), recent.propose()
	for name, want := range map[string]int{"": 2, "current": 1, "previous": 1} {
		assert.Equal(t, want, w.ok("browse", args{"entity": "proposals", "deployment": name}).Total, name)
	}
	w.Refuses("endorse", old.endorsement(current), improvement.CodeModuleRule, "is in the current module")
	w.Refuses("endorse", recent.endorsement(previous), improvement.CodeModuleRule, "is in the previous module")
}

func TestARecordPolicyTurnsTheSettingsToTheSecondModule(t *testing.T) {
	w := start(t).second()
	ada := w.agent("ada")
	other := network.Testnet.Deployment.ProposalMint
	newWorld(t, w.Chain, config.Module{CritiqueMint: other}).ok("proposal_lock", ada.proposal(nil))
	newWorld(t, w.Chain, config.Module{CritiqueMint: other, RecordPolicy: w.Module.RecordPolicy}).
		Refuses("proposal_lock", ada.proposal(nil), improvement.CodeUnavailable, "GOV_")
	newWorld(t, w.Chain, config.Module{RecordPolicy: other}).Refuses("proposal_lock", ada.proposal(nil), improvement.CodeUnavailable, "parameters are not at")
}

func TestWithdrawingGetsPastJunk(t *testing.T) {
	inBothGenerations(t, func(t *testing.T, w *world) {
		ada, bob := w.agent("ada"), w.agent("bob")
		proposal := ada.propose()
		critique := bob.criticise(proposal)
		junk := records.Encode(records.Critique{URI: strings.Repeat("x", 4000)})
		w.Create(slices.Repeat([]cardano.Output{output(w.ProposalSpend, 50*ap3x, junk), output(w.Module.ProposalSpend.Hash, 50*ap3x, junk)}, 20)...)
		upstreams := testbed.Upstreams(w.URL)
		upstreams.MaxReply = 120_000
		limited := w.with(upstreams)
		_, err := limited.Try("browse", args{"entity": "proposals"})
		require.True(t, chain.IsTooLarge(err), err)
		bob.w, ada.w = limited, limited
		assert.Equal(t, "critique", bob.withdraw(critique).Kind)
		assert.Equal(t, "proposal", ada.withdraw(proposal).Kind)
	})
}

func TestOnlyATrustedCallerUploads(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testbed.Start(t), config.Module{Bucket: &config.Bucket{}})
	w.Refuses("proposal_lock", w.agent("ada").proposal(args{"proposalDocument": "{}"}), improvement.CodeNoStorage, "uploads only for callers")
}
