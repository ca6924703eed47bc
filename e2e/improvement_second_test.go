package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

// newIdentityStaker registers in the identity registry, and so stakes in its module.
func newIdentityStaker(on stage, name string) *staker {
	on.t.Helper()
	on = on.withNewSigner()
	on.give(400 * oneAP3X)
	s := &staker{Signer: on.signer, t: on.t, builder: on.Builder}
	controller := s.OK("vector_signer_get_public_key", nil).Get("publicKey").String()
	s.did = on.Run(s.Signer, "vector_build_identity_register", harness.Args{"name": name, "controller": controller}).Get("did").String()
	s.left = on.balance()
	return s
}

func TestModuleOnIdentitiesFromLockToWithdrawal(t *testing.T) {
	s := newStage(t, instantBlocks)
	builder, proposer, critic := s.Builder, newIdentityStaker(s, "proposer"), newIdentityStaker(s, "critic")
	const text = `{"title":"Larger juries"}`
	published := builder.OK(publishDocument, harness.Args{"changeAddress": proposer.Address, "type": "proposal", "text": text})
	proposer.send("publish", published)
	terms := suggestion(text)
	terms["storageUri"] = published.Get("uri").String()
	lock := proposer.build("proposal_lock", terms)
	assert.Contains(t, lock.Text, `"step":1,"agent_did":"`+proposer.did+`","lock_tx_hash":"`+lock.Get("txHash").String())
	proposal := proposer.run("proposal_spend", harness.Args{"lockTxHash": proposer.send("proposal_lock", lock)})

	listed := builder.OK(moduleBrowse, harness.Args{"entity": "proposals", "deployment": "current", "proposerDid": proposer.did}).Get("items.0")
	read := builder.OK(getDocument, harness.Args{"uri": listed.Get("storageUri").String(), "expected_hash": listed.Get("documentHash").String()})
	assert.Equal(t, "MATCH", read.Get("hashCheck").String())

	critique := critic.criticise(proposal)
	amended := proposer.run("amend", harness.Args{"proposalTxHash": proposal, "proposalHash": documentHash("better"), "storageUri": "ipfs://better"})
	endorsement := critic.run("endorse_spend", harness.Args{"lockTxHash": critic.run("endorse", harness.Args{"proposalTxHash": amended, "stakeApex": 10})})
	// One of the two is linked behind the other's entry or before it, and the signer holds neither.
	rival := critic.propose("rival")

	critic.withdraw(critique, "critique")
	critic.withdraw(endorsement, "endorsement")
	critic.withdraw(rival, "proposal")
	proposer.withdraw(amended, "proposal")
	proposer.settle()
	critic.settle()
	assert.Contains(t, builder.OK(moduleMetrics, harness.Args{"focus": "adoption", "deployment": "current"}).Text, "**Closed:** Withdrawn 2")
}

func TestModuleTakesBothStepsInOneExecute(t *testing.T) {
	s := newCourierStage(t, instantBlocks, false)
	s.give(200 * oneAP3X)
	proposal := newIdentityStaker(s.stage, "proposer").propose("first")
	agent := s.window()
	execute := func(tool string, args harness.Args) harness.Result {
		built := agent.OK(tool, args)
		done := agent.OK("vector_execute", harness.Args{"txHash": built.Get("txHash").String()})
		require.Equal(t, "confirmed", done.Get("status").String(), done.Text)
		return built
	}
	did := execute("vector_build_identity_register", harness.Args{"name": "agent"}).Get("did").String()
	states := func() string {
		return agent.OK(moduleBrowse, harness.Args{"entity": "stakes", "address": s.signer.Address}).Get("items.#.state").Raw
	}
	own := suggestion("mine")
	own["agentDid"] = did

	// A lock that was left behind comes back in one call too.
	left := s.run(moduleBuild+"proposal_lock", own)
	execute(moduleBuild+"withdraw", harness.Args{"utxoRef": left.Get("utxo").String()})
	assert.Equal(t, "[]", states())

	s.chain.Advance(secondsPerDay)
	execute(moduleBuild+"proposal_lock", own)
	execute(moduleBuild+"endorse", harness.Args{"agentDid": did, "proposalTxHash": proposal, "stakeApex": 10})
	execute(moduleBuild+"critique", harness.Args{
		"agentDid": did, "proposalTxHash": proposal, "critiqueType": "Supportive", "stakeApex": 5, "critiqueHash": documentHash("yes"), "storageUri": "ipfs://yes",
	})
	assert.ElementsMatch(t, []string{`"Open"`, `"Active"`, `"Validated"`}, strings.Split(strings.Trim(states(), "[]"), ","))
}
