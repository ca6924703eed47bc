package identity_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// The tests in this file keep golden files: see testbed.Golden.

func TestProfileKeysAndDeposit(t *testing.T) {
	w := startGolden(t)
	agent := w.register("Translator", ada, nil)
	w.wait(time.Minute)
	w.run("identity_update", agent.with(args{"description": "Translates contracts between any two languages, and keeps their layout.", "capabilities": []string{"translation"}, "deposit": 12}))

	compressed, sign := p256Key(t)
	proof := sign(records.KeyURL(cardano.Must[records.DID](agent["did"].(string)), cardano.Sum28(compressed)))
	w.golden.Alias("proof of possession", proof)
	passkey := args{"key": compressed, "purposes": []string{"assertion"}}
	w.refused("identity_update", agent.with(args{"add_keys": []args{passkey.with(args{"pop": sign("something else")})}}), fault.InvalidArgument, "of the text "+agent["did"].(string)+"#")
	w.run("identity_update", agent.with(args{"add_keys": []args{key(bob, "delegation"), passkey.with(args{"type": "P256", "pop": proof})}, "deposit": 10}))
	document := w.ok("resolve_did", agent).Get("didDocument")
	assert.Len(t, document.Get("verificationMethod").Array(), 3)
	assert.Regexp(t, "^zDn", document.Get("verificationMethod.2.publicKeyMultibase").String())
	assert.True(t, w.ok("verify_signature_at", agent.with(args{"message": "hello", "signature_hex": sign("hello"), "key": compressed})).Get("valid").Bool())

	w.run("identity_update", agent.with(args{"remove_keys": []cardano.Hash28{bob.KeyHash}}))
	assert.Contains(t, w.run("identity_change_controller", agent.with(args{"new_controller": cat.PublicKey()})).at("summary"), "still a listed key")
	assert.Equal(t, cat.PublicKey().String(), w.ok("resolve_did", agent).at("record.controller"))
}

func p256Key(t *testing.T) (compressed cardano.Hex, sign func(string) cardano.Hex) {
	seed := sha256.Sum256([]byte("a passkey"))
	private, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), seed[:])
	require.NoError(t, err)
	point, err := private.PublicKey.Bytes()
	require.NoError(t, err)
	return append(cardano.Hex{2 + point[64]&1}, point[1:33]...), func(text string) cardano.Hex {
		digest := sha256.Sum256([]byte(text))
		r, s, err := ecdsa.Sign(rand.Reader, private, digest[:])
		require.NoError(t, err)
		return slices.Concat(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32)))
	}
}

func TestPartiesAndHolds(t *testing.T) {
	w := startGolden(t)
	provider, responsible := party("Provider", bob), party("Responsible", cat)
	agent := w.register("Courier", ada, args{"parties": []args{provider.with(args{"organisation": "Bob Hosting", "not_after": w.in(400 * day)})}})
	w.run("identity_update", agent.with(args{"add_parties": []args{responsible}, "change_parties": []args{provider.with(args{"organisation": nil, "not_after": nil})}}))
	assert.JSONEq(t, `[["Provider"],["Accountable"],["Responsible"]]`, w.ok("resolve_did", agent).at("record.parties.#.[role,organisation,not_after]"))

	w.run("identity_suspend", agent.with(args{"days": 2}))
	w.run("identity_suspend", agent.with(args{"actor": responsible, "reason": "securityInvestigation"}))
	w.run("identity_suspend", agent.with(args{"actor": args{"party_index": 0}, "reason": 67, "until": w.in(20 * day)}))
	assert.Contains(t, w.run("identity_unsuspend", agent.with(args{"author": cat.KeyHash})).at("summary"), "by 2 more")
	assert.False(t, w.ok("get_agent_profile", args{"agent_id": agent["did"]}).Get("payTo").Exists())

	w.run("identity_update", agent.with(args{"announce_party_removal": []args{provider}, "remove_parties": []args{responsible}}))
	assert.Contains(t, w.ok("identity_update", agent.with(args{"remove_parties": []args{provider}})).at("required_signers"), bob.KeyHash.String())
	w.wait(8 * day)
	assert.Equal(t, "suspended", w.ok("discover_agents", nil).at("agents.0.status"))
	assert.NotContains(t, w.run("identity_update", agent.with(args{"remove_parties": []args{provider}})).at("required_signers"), bob.KeyHash.String())
	assert.Equal(t, "suspended", w.status(agent), "a removed party's hold stands until the holds next change")
	w.run("identity_unsuspend", agent)
	assert.Equal(t, "active", w.status(agent))
}

func TestTheDisputeModuleAsAParty(t *testing.T) {
	w := startGolden(t)
	record, arbiter := ada.Identity("Disputed"), args{"role": "Accountable", "signer": "module1"}
	script := records.Signer{Kind: records.SignerScript, Hash: w.Network().Deployment.Identity.Arbiter}
	record.Parties = append(record.Parties, records.Party{Signer: script, Rights: records.Accountable.MostRights()})
	agent := w.put(record)
	w.refused("identity_update", agent.with(args{"remove_parties": []args{arbiter}}), fault.InvalidArgument, "removed after notice")
	w.run("identity_update", agent.with(args{"announce_party_removal": []args{arbiter}}))
	w.wait(8 * day)
	w.run("identity_update", agent.with(args{"remove_parties": []args{arbiter}}))
}

func TestRecovery(t *testing.T) {
	w := startGolden(t)
	agent := w.register("Guarded", ada, args{"parties": []args{party("Guardian", bob), party("guardian", cat)}})
	both := agent.with(args{"guardians": []any{0, cat.KeyHash}})
	recovery := both.with(args{"new_controller": dan.PublicKey()})
	w.refused("identity_recovery_start", recovery.with(args{"guardians": []int{1}}), identity.CodeNotAuthorised, "takes 2")
	w.refused("identity_recovery_start", recovery.with(args{"guardians": []int{1, 1}}), fault.InvalidArgument, "twice")
	w.refused("identity_recovery_start", recovery.with(args{"guardians": []int{1, 2}}), identity.CodeNotAuthorised, "recover right")
	w.run("identity_recovery_start", recovery)
	w.refused("identity_recovery_start", recovery, identity.CodeWrongState, "pending already")
	w.run("identity_recovery_cancel", both)

	w.run("identity_recovery_start", recovery)
	w.run("identity_update", agent.with(args{"guardian_threshold": 0}))
	w.refused("identity_recovery_complete", agent, identity.CodeWrongState, "no recovery")
	w.run("identity_update", agent.with(args{"guardian_threshold": 2}))

	w.run("identity_recovery_start", recovery)
	w.wait(7*day + 31*time.Minute - time.Second)
	w.refused("identity_recovery_complete", agent, identity.CodeWrongState, "from 2027-01-08T00:31:00")
	w.wait(time.Second)
	w.run("identity_recovery_complete", agent)
	assert.Equal(t, dan.PublicKey().String(), w.ok("resolve_did", agent).at("record.controller"))
}

func TestSubagentsAndEndings(t *testing.T) {
	w := startGolden(t)
	root, heir := w.register("Root", ada, args{"parties": []args{party("Accountable", bob)}}), w.put(cat.Identity("Heir"))
	line := []args{root}
	for range 4 {
		line = append(line, w.register("Subagent", bob, args{"parent": line[len(line)-1]["did"], "keys": []args{}}))
	}
	w.refused("identity_register", args{"name": "Fifth", "controller": bob.PublicKey(), "parent": line[4]["did"]}, fault.InvalidArgument, "as deep as")
	assert.Equal(t, "6", w.ok("discover_agents", nil).at("total"))
	w.run("identity_end_subagents", line[2])
	assert.Equal(t, "4", w.ok("discover_agents", nil).at("total"))
	w.restart()
	assert.Equal(t, []string{"revoked", "active"}, []string{w.status(line[4]), w.status(line[2])})

	retired := w.run("identity_retire", line[2].with(args{"successor": heir["did"]}))
	assert.Less(t, retired.Get("deposit").Int(), int64(2*ap3x))
	w.refused("identity_reclaim", line[2], identity.CodeWrongState, "for ever")
	w.refused("identity_suspend", line[2], identity.CodeWrongState, "is retired")
	w.run("identity_revoke", line[1].with(args{"reason": "superseded", "successor": heir["did"]}))

	byParty := root.with(args{"actor": bob.KeyHash, "reason": "keyCompromise"})
	w.refused("identity_revoke", byParty, fault.InvalidArgument, "invalid_from: is required")
	w.refused("identity_reclaim", root, identity.CodeWrongState, "neither retired nor revoked")
	w.run("identity_revoke", byParty.with(args{"invalid_from": w.in(-10 * time.Minute)}))
	w.refused("identity_set_successor", root.with(args{"successor": line[1]["did"]}), fault.InvalidArgument, "no subagent")
	w.run("identity_set_successor", root.with(args{"successor": heir["did"]}))
	w.run("identity_reclaim", root)
	ended := w.ok("resolve_did", root)
	assert.JSONEq(t, `["revoked",true,"`+heir["did"].(string)+`"]`, ended.at("[status,didDocumentMetadata.deactivated,record.successor,didDocument]"))
	assert.JSONEq(t, `["Heir"]`, w.ok("discover_agents", nil).at("agents.#.name"))
}

func TestAttestations(t *testing.T) {
	w := startGolden(t)
	auditor := bob.Identity("Auditor")
	auditor.Controller = dan.PublicKey()
	subject, issuer, digest := w.put(cat.Identity("Subject")), w.put(auditor), cardano.Sum32([]byte("a report"))
	claim := args{"subject": subject["did"], "issuer": bob.PublicKey(), "att_type": "other", "digest": digest}
	bare := args{"attestation": w.run("attestation_attest", claim).at("attestation")}

	issuedAt, issuerID := w.in(59*time.Minute), cardano.Sum32([]byte("Auditor"))
	signature := bob.SignBytes(records.Attestation{
		Subject: cardano.Sum32([]byte("Subject")), Issuer: bob.PublicKey(), IssuerID: &issuerID, Format: new(int64(50)), Digest: digest, IssuedAt: records.Timestamp(issuedAt),
	}.Envelope())
	full := claim.with(args{
		"issuer_did": issuer["did"], "att_type": "software", "format": 50, "profile": digest, "locator": "https://example.com/report", "solicited": true,
		"valid_from": w.in(0), "valid_until": w.in(30 * day), "links": []args{{"rel": "supersedes", "target": bare["attestation"]}},
		"issued_at": issuedAt, "envelope_sig": signature,
	})
	w.refused("attestation_attest", full.with(args{"format": 60}), fault.InvalidArgument, "envelope_sig")
	w.refused("attestation_attest", full.with(args{"issued_at": issuedAt + 1000}), fault.InvalidArgument, "issued_at")
	w.refused("attestation_attest", full.with(args{"valid_until": nil}), fault.InvalidArgument, "valid_until: is required")
	w.refused("attestation_attest", claim.with(args{"issuer_did": subject["did"]}), identity.CodeNotAuthorised, "for assertion")
	signed := args{"attestation": w.run("attestation_attest", full).at("attestation")}
	w.run("attestation_contest", signed.with(args{"uri": "https://example.com/reply", "sha256": digest}))

	objection := func(check args) string { return w.ok("check_attestation", signed.with(check)).at("reason") }
	assert.Empty(t, objection(args{"expected_issuer": issuer["did"], "expected_subject": subject["did"], "expected_type": "software", "expected_digest": digest}))
	assert.Empty(t, objection(args{"expected_issuer": bob.PublicKey()}))
	assert.Contains(t, objection(args{"expected_issuer": subject["did"]}), "another issuer")
	assert.Contains(t, objection(args{"expected_digest": issuerID}), "another document")
	assert.Contains(t, objection(args{"time": w.in(31 * day)}), "outside its dates")
	assert.JSONEq(t, `["software","other"]`, w.ok("list_attestations", args{"issuer": bob.KeyHash}).at("attestations.#.att_type"))
	assert.JSONEq(t, `[true]`, w.ok("list_attestations", args{"issuer": issuer["did"]}).at("attestations.#.contested"))

	w.refused("attestation_withdraw", bare, identity.CodeWrongState, "Revoke it")
	w.run("attestation_revoke", bare.with(args{"reason": 4}))
	assert.Contains(t, w.ok("get_attestation", bare).text, "NOT valid")
	w.run("identity_revoke", issuer.with(args{"reason": 1, "invalid_from": w.in(-time.Hour)}))
	assert.Contains(t, objection(nil), "voids what its issuer signed")
	assert.Contains(t, w.run("attestation_revoke", signed).at("required_signers"), dan.KeyHash.String(), "the issuer's key is no longer listed")
	w.refused("attestation_withdraw", bare, identity.CodeWrongState, "from 2027-04-01")
	w.wait(90 * day)
	w.run("attestation_withdraw", bare)
	w.run("attestation_withdraw", signed.with(args{"by": "controller"}))
	w.refused("get_attestation", bare, fault.NotFound, "withdrawn")
}

func TestDelegations(t *testing.T) {
	w := startGolden(t)
	first, second, third := w.put(bob.Identity("First")), w.put(cat.Identity("Second")), w.put(dan.Identity("Third"))
	limit := args{"per_tx": 5, "total": 20, "period_ms": 86_400_000}
	terms := args{"delegate": first["did"], "actions": []string{"ocr.*"}, "resources": []string{"*"}, "not_after": w.in(30 * day), "value_limit": limit}
	root := args{"delegation": w.run("delegation_delegate", terms.with(args{"remaining": 2, "organisation": "Ada Ltd"})).at("delegation")}
	w.refused("delegation_delegate", terms, fault.InvalidArgument, "in use by delegation")

	narrower := terms.with(args{"delegate": second["did"], "parent": root["delegation"], "actions": []string{"ocr.extract.v1"}, "resources": []string{"https://example.com/a"}})
	for field, wider := range (args{
		"actions": []string{"ocr"}, "not_after": w.in(31 * day), "remaining": 2, "value_limit": limit.with(args{"total": 21}), "delegator": second["did"],
	}) {
		w.refused("delegation_delegate", narrower.with(args{field: wider}), fault.InvalidArgument, field)
	}
	child := args{"delegation": w.run("delegation_delegate", narrower).at("delegation")}
	byAgent := args{"delegation": w.run("delegation_delegate", terms.with(args{"delegate": third["did"], "delegate_key": dan.KeyHash, "delegator": first["did"]})).at("delegation")}

	w.restart()
	use := child.with(args{"action": "ocr.extract.v1", "resource": "https://example.com/a"})
	objection := func(check args) string { return w.ok("check_delegation_use", use.with(check)).at("reason") }
	assert.Empty(t, objection(args{"min_confirmations": 2}))
	assert.Contains(t, objection(args{"min_confirmations": 3}), "2 of 3")
	assert.Contains(t, objection(args{"resource": "https://example.com/b"}), "does not cover the resource")
	assert.Contains(t, objection(args{"time": w.in(31 * day)}), "holds from")
	assert.Equal(t, root["delegation"], w.ok("get_delegation", child).at("above.0"))
	w.run("identity_suspend", first)
	assert.Contains(t, objection(nil), "is suspended")
	assert.False(t, w.ok("get_delegation", byAgent).Get("valid").Bool())

	w.refused("delegation_undelegate", child.with(args{"signer": cat.KeyHash}), identity.CodeNotAuthorised, "cannot end its own")
	w.run("delegation_undelegate", child)
	w.run("delegation_undelegate", byAgent)
	w.run("identity_unsuspend", first)
	orphan := args{"delegation": w.run("delegation_delegate", narrower).at("delegation")}
	w.run("delegation_undelegate", root)
	assert.Contains(t, w.ok("get_delegation", orphan).at("reason"), "has been ended")
	w.run("delegation_undelegate", orphan)
}
