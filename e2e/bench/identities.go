package main

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const identityBuild = "vector_build_identity_"

// identityRows run on a chain of their own. firstRegistry is our side of the earlier
// chain, which has as many agents as this one gets identities.
func (b *bench) identityRows(firstRegistry *side) {
	b.wholeJob("Register an identity", anyBuild, func(c *conversation) { c.twoCalls(identityBuild+"register", profile()) })
	b.hireRows(smallTools, smallCommands)
	builder := b.chain.Builder()
	owner, seller := newAccount(b.t, b.chain, builder), newAccount(b.t, b.chain, builder)
	calls := append(owner.callsOnOldRecords(), owner.adoption()...)
	oldEscrows, liveEscrows := marketCalls(owner, seller)
	b.chain.Advance(91 * 24 * 3600) // past the waits for a recovery, a withdrawal and an escrow's deadlines
	calls = slices.Concat(calls, oldEscrows, owner.identityCalls(seller.newIdentity()), liveEscrows(), moduleCalls(owner, seller))

	b.builderTools(smallTools, calls)
	b.otherTransports(calls)
	owner.fill(largeCount, 2000)
	rival := newAccount(b.t, b.chain, builder)
	rival.crowdMarket(rival.addIdentities(largeCount)[:largeMarket])
	b.builderTools(largeTools, calls)
	b.growthGoal("Search of 10,000 identities after a new block, against the first registry", 1.5, func() [2]*job {
		return [2]*job{searchAfterABlock(firstRegistry), searchAfterABlock(b.sides[0])}
	})
	b.hireRows(largeTools, largeCommands)
}

// newIdentity has a guardian, and a key for delegations.
func (a account) newIdentity(more ...harness.Args) harness.Args {
	return harness.Args{"did": a.run(identityBuild+"register", with(harness.Args{
		"name": "Clerk", "capabilities": []string{capability}, "controller": a.publicKey("wallet"),
		"keys":    []harness.Args{{"key": a.publicKey("wallet"), "purposes": []string{"assertion", "transaction", "delegation"}}},
		"parties": []harness.Args{{"role": "Accountable", "signer": "controller"}, {"role": "Guardian", "signer": a.publicKey("party-0")}},
	}, more...), "party-0").Get("did").Str}
}

func (a account) claim(subject harness.Args) harness.Args {
	return harness.Args{"subject": subject["did"], "issuer": a.publicKey("wallet"), "att_type": "other", "digest": document}
}

func (a account) attest(subject harness.Args) harness.Args {
	return harness.Args{"attestation": a.run("vector_build_attestation_attest", a.claim(subject)).Get("attestation").Str}
}

func (a account) recovery() harness.Args {
	return harness.Args{"new_controller": a.publicKey("party-1"), "guardians": []int{1}}
}

// callsOnOldRecords work only once 90 days have passed.
func (a account) callsOnOldRecords() []call {
	recovering := a.newIdentity()
	a.run(identityBuild+"recovery_start", with(recovering, a.recovery()), "party-0", "party-1")
	revoked := a.attest(recovering)
	a.run("vector_build_attestation_revoke", revoked)
	return []call{
		{identityBuild + "recovery_cancel", "", a.own(recovering, harness.Args{"guardians": []int{1}}), built},
		{identityBuild + "recovery_complete", "", a.own(recovering), built},
		{"vector_build_attestation_withdraw", "", a.own(revoked), built},
	}
}

// adoption moves an agent from the first registry. The deployed validator takes only the
// identifiers of mainnet's list, so without that list there is no row.
func (a account) adoption() []call {
	ids, registry := []cardano.Hash32{document}, a.deployment().Registry
	if folder := os.Getenv("VECTOR_SCRIPTS_DIR"); folder != "" {
		list, err := os.ReadFile(filepath.Join(folder, "allowlist-ids.json"))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		harness.Check(a.t, cmp.Or(err, json.Unmarshal(list, &ids)))
	}
	outputs := make([]cardano.Output, len(ids))
	for i, id := range ids {
		if outputs[i] = firstAgent(records.DID{Policy: registry, Name: id}, keyOf(a.owner.Address), "Old"); i > 0 {
			outputs[i].Address = shop // the proof needs its token's mint, and searches must not find it
		}
	}
	a.chain.Create(outputs...)
	return []call{{identityBuild + "adopt", "", a.own(harness.Args{"did": records.DID{Policy: registry, Name: ids[0]}, "controller": a.publicKey("wallet")}), built}}
}

// cosigning asks a delegate whose server has its signature ready.
func (a account) cosigning() call {
	var signed harness.Result
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"transaction":%q}`, fenced(signed)) }))
	a.t.Cleanup(server.Close)
	delegation := a.builder.OK("vector_build_delegation_delegate", a.own(a.delegationTo(a.newIdentity(harness.Args{"endpoint": server.URL}))))
	signed = a.sign(delegation, "wallet")
	return call{"vector_delegation_request_cosign", "", harness.Args{"txCbor": delegation.Get("txCbor").Str}, "Witness"}
}

func (a account) delegationTo(delegate harness.Args) harness.Args {
	return harness.Args{
		"delegate": delegate["did"], "actions": []string{"marketplace.*"}, "resources": []string{"*"}, "not_after": time.Now().AddDate(0, 4, 0),
		"value_limit": harness.Args{"per_tx": 10, "total": 100, "period_ms": 86_400_000},
	}
}

func (a account) delegate(delegate harness.Args) harness.Args {
	return harness.Args{"delegation": a.run("vector_build_delegation_delegate", a.delegationTo(delegate)).Get("delegation").Str}
}

func (a account) identityCalls(stranger harness.Args) []call {
	active, suspended, revoked := a.newIdentity(), a.newIdentity(), a.newIdentity()
	compromised := harness.Args{"reason": "keyCompromise", "invalid_from": time.Now().AddDate(0, 0, 91).Add(-5 * time.Minute)}
	a.run(identityBuild+"suspend", suspended)
	a.run(identityBuild+"revoke", with(revoked, compromised))
	attestation := a.attest(active)
	proof := a.owner.OK("vector_signer_sign_message", harness.Args{"message": greeting})
	return []call{
		{"vector_resolve_did", "", active, "active"},
		{"vector_discover_agents", "of identities", harness.Args{"capability": capability}, "### 1."},
		{"vector_verify_signature_at", "", with(active, harness.Args{"message_hex": proof.Get("signedBytes").Str, "signature_hex": proof.Get("rawSignature").Str, "key": proof.Get("publicKey").Str}), ""},
		{identityBuild + "register", "", a.own(profile(), harness.Args{"controller": a.publicKey("wallet")}), built},
		{identityBuild + "update", "", a.own(active, harness.Args{"description": "Pays on time."}), built},
		{identityBuild + "change_controller", "", a.own(active, harness.Args{"new_controller": a.publicKey("party-1")}), built},
		{identityBuild + "recovery_start", "", a.own(active, a.recovery()), built},
		{identityBuild + "suspend", "", a.own(active), built},
		{identityBuild + "unsuspend", "", a.own(suspended), built},
		{identityBuild + "end_subagents", "", a.own(active), built},
		{identityBuild + "retire", "", a.own(active), built},
		{identityBuild + "revoke", "", a.own(active, compromised), built},
		{identityBuild + "set_successor", "", a.own(revoked, harness.Args{"successor": active["did"]}), built},
		{identityBuild + "reclaim", "", a.own(revoked), built},
		{"vector_get_attestation", "", attestation, ""},
		{"vector_check_attestation", "", attestation, ""},
		{"vector_list_attestations", "", harness.Args{"subject": active["did"]}, "other"},
		{"vector_build_attestation_attest", "", a.own(a.claim(active)), built},
		{"vector_build_attestation_contest", "", a.own(attestation, harness.Args{"uri": "ipfs://reply", "sha256": document}), built},
		{"vector_build_attestation_revoke", "", a.own(attestation), built},
		{"vector_build_delegation_delegate", "", a.own(a.delegationTo(stranger)), built},
		a.cosigning(),
	}
}

// moduleCalls are the steps in which the identities' module differs most from the first.
func moduleCalls(a, proposer account) []call {
	agent := func(of account) records.DID { return cardano.Must[records.DID](of.newIdentity()["did"].(string)) }
	secondStep := func(of account, did records.DID, tool string, args harness.Args) harness.Args {
		return harness.Args{"agentDid": did.Name, "lockTxHash": of.send(moduleBuild+tool, args)}
	}
	own, other := agent(a), agent(proposer)
	proposal := proposer.send(moduleBuild+"proposal_spend", secondStep(proposer, other, "proposal_lock", suggestion(other)))
	endorsement := harness.Args{"agentDid": own.Name, "proposalTxHash": proposal, "stakeApex": 10}
	return []call{
		{moduleBuild + "proposal_spend", "of an identity", a.own(secondStep(a, own, "proposal_lock", suggestion(own))), built},
		{moduleBuild + "endorse_spend", "", a.own(secondStep(a, own, "endorse", endorsement)), built},
	}
}

// addIdentities adds identities with the profiles of the first registry's agents.
func (a account) addIdentities(count int) (ids []cardano.Hash32) {
	address, policy, datum := a.recordIn(a.send(identityBuild+"register", with(profile(), harness.Args{"controller": a.publicKey("wallet")})))
	identity, err := records.Decode[records.Identity](datum)
	harness.Check(a.t, err)
	outputs := make([]cardano.Output, count)
	for i := range outputs {
		identity.Profile = forecaster(fmt.Sprint("Agent ", i))
		ids = append(ids, cardano.Sum32([]byte(identity.Name)))
		token := cardano.Token{Asset: records.Token(policy, ids[i]), Quantity: 1}
		outputs[i] = cardano.Output{Address: address, Value: cardano.NewValue(records.IdentityDeposit, token), Datum: records.Encode(identity)}
	}
	a.chain.Create(outputs...)
	return ids
}
