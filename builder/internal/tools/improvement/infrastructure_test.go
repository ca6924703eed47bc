package improvement_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/improvement"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// redeployed starts a chain on which the published outputs have been changed by edit.
func redeployed(t *testing.T, edit func(d network.Deployment, published []cardano.UTxO) []cardano.UTxO) *world {
	t.Helper()
	t.Parallel()
	genesis := testbed.Genesis(t)
	genesis.UTxOs = edit(genesis.Network.Deployment, genesis.UTxOs)
	return newWorld(t, testbed.StartWith(t, devnet.Config{Genesis: genesis}), config.Module{})
}

func withMinimum(t *testing.T, datum []byte, stake amount.Lovelace) []byte {
	t.Helper()
	params, err := records.Decode[records.Params](datum)
	require.NoError(t, err)
	params.MinProposalStake = stake
	return records.Encode(params)
}

func TestMovedInfrastructureIsFound(t *testing.T) {
	w := redeployed(t, func(_ network.Deployment, published []cardano.UTxO) []cardano.UTxO {
		for i := range published {
			published[i].Ref = cardano.OutRef{TxHash: document("moved"), Index: uint32(i)}
		}
		published[0].Datum = withMinimum(t, published[0].Datum, 40*ap3x)
		published[1].Address = testbed.NewWallet("keeper").Address
		return published
	})
	stale := cardano.OutRef{TxHash: document("spent")}
	w = newWorld(t, w.Chain, config.Module{ParamsRef: stale, CrossRefsRef: stale, ScriptRefs: []cardano.OutRef{stale}})
	ada := w.agent("ada")
	w.Refuses("proposal_lock", ada.proposal(nil), improvement.CodeModuleRule, "is 40.000000 AP3X")
	lock := ada.run("proposal_lock", ada.proposal(args{"stakeApex": 40})).ref()
	ada.run("proposal_spend", ada.lock(lock))
}

func TestScriptsAreAttachedWhenNoneIsPublished(t *testing.T) {
	w := redeployed(t, func(_ network.Deployment, published []cardano.UTxO) []cardano.UTxO {
		return slices.DeleteFunc(published, func(utxo cardano.UTxO) bool { return utxo.Script != nil })
	})
	ada, bob := w.agent("ada"), w.agent("bob")
	proposal := ada.propose()
	bob.withdraw(bob.criticise(proposal))
	ada.withdraw(proposal)
	assert.Zero(t, ada.stakes().Total+bob.stakes().Total)
}

func TestImitationsOfTheInfrastructureArePassedOver(t *testing.T) {
	w := start(t)
	w.plant(w.ParamsHolder, 3*ap3x, withMinimum(t, w.at(w.ParamsHolder)[0].Datum, ap3x))
	w.plant(w.OracleHolder, 3*ap3x, records.Encode(records.CrossRefsOf(w.FirstModule()).CrossRefs))
	ada := w.agent("ada")
	w.Refuses("proposal_lock", ada.proposal(args{"stakeApex": 5}), improvement.CodeModuleRule, "is 25.000000 AP3X")
	ada.propose()
}

func TestDisputedParametersStopStakingButNotWithdrawal(t *testing.T) {
	w := redeployed(t, func(_ network.Deployment, published []cardano.UTxO) []cardano.UTxO {
		published[0].Ref.TxHash = document("moved")
		return published
	})
	ada := w.agent("ada")
	lock := ada.run("proposal_lock", ada.proposal(nil)).ref()
	genuine := w.at(w.ParamsHolder)[0].Ref
	w.plant(w.ParamsHolder, 3*ap3x, records.Encode(records.Params{}))
	w.Refuses("proposal_lock", ada.proposal(nil), improvement.CodeUnavailable, "GOV_PARAMS_UTXO")
	ada.withdraw(lock)
	newWorld(t, w.Chain, config.Module{ParamsRef: genuine}).ok("proposal_lock", ada.proposal(nil))
}

func TestAnotherNetworksHashesLockNothing(t *testing.T) {
	w := start(t)
	ada, bob := w.agent("ada"), w.agent("bob")
	proposal := ada.propose()
	other := network.Testnet.Deployment
	if other == w.Deployment {
		other = network.Mainnet.Deployment
	}
	newWorld(t, w.Chain, config.Module{ProposalSpend: other.ProposalSpend, ProposalMint: other.ProposalMint}).
		Refuses("proposal_lock", bob.proposal(nil), improvement.CodeUnavailable, "GOV_")
	newWorld(t, w.Chain, config.Module{EndorsementSpend: other.EndorsementSpend}).
		Refuses("endorse", bob.endorsement(proposal), validators.Unavailable, other.EndorsementSpend.String())
	newWorld(t, w.Chain, config.Module{Registry: other.ProposalMint}).
		Refuses("endorse", bob.endorsement(proposal).With(args{"agentDid": records.DID{Policy: other.ProposalMint, Name: bob.Agent}}), fault.NotFound, other.ProposalMint.String())
}
