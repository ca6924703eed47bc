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
	w.Wait(time.Minute)
	w.run("identity_update", agent.With(args{"description": "Translates contracts between any two languages, and keeps their layout.", "capabilities": []string{"translation"}, "deposit": 12}))

	compressed, sign := p256Key(t)
	proof := sign(records.KeyURL(cardano.Must[records.DID](agent["did"].(string)), cardano.Sum28(compressed)))
	w.golden.Alias("proof of possession", proof)
	passkey := args{"key": compressed, "purposes": []string{"assertion"}}
	w.Refuses("identity_update", agent.With(args{"add_keys": []args{passkey.With(args{"pop": sign("something else")})}}), fault.InvalidArgument, "of the text "+agent["did"].(string)+"#")
	w.run("identity_update", agent.With(args{"add_keys": []args{key(bob, "delegation"), passkey.With(args{"type": "P256", "pop": proof})}, "deposit": 10}))
	document := w.OK("resolve_did", agent).Get("didDocument")
	assert.Len(t, document.Get("verificationMethod").Array(), 3)
	assert.Regexp(t, "^zDn", document.Get("verificationMethod.2.publicKeyMultibase").String())
	assert.True(t, w.OK("verify_signature_at", agent.With(args{"message": "hello", "signature_hex": sign("hello"), "key": compressed})).Get("valid").Bool())

	w.run("identity_update", agent.With(args{"remove_keys": []cardano.Hash28{bob.KeyHash}}))
	assert.Contains(t, w.run("identity_change_controller", agent.With(args{"new_controller": cat.PublicKey()})).At("summary"), "still a listed key")
	assert.Equal(t, cat.PublicKey().String(), w.OK("resolve_did", agent).At("record.controller"))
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
	agent := w.register("Courier", ada, args{"parties": []args{provider.With(args{"organisation": "Bob Hosting", "not_after": w.in(400 * day)})}})
	w.run("identity_update", agent.With(args{"add_parties": []args{responsible}, "change_parties": []args{provider.With(args{"organisation": nil, "not_after": nil})}}))
	assert.JSONEq(t, `[["Provider"],["Accountable"],["Responsible"]]`, w.OK("resolve_did", agent).At("record.parties.#.[role,organisation,not_after]"))

	w.run("identity_suspend", agent.With(args{"days": 2}))
	w.run("identity_suspend", agent.With(args{"actor": responsible, "reason": "securityInvestigation"}))
	w.run("identity_suspend", agent.With(args{"actor": args{"party_index": 0}, "reason": 67, "until": w.in(20 * day)}))
	assert.Contains(t, w.run("identity_unsuspend", agent.With(args{"author": cat.KeyHash})).At("summary"), "by 2 more")
	assert.False(t, w.OK("get_agent_profile", args{"agent_id": agent["did"]}).Get("payTo").Exists())

	w.run("identity_update", agent.With(args{"announce_party_removal": []args{provider}, "remove_parties": []args{responsible}}))
	assert.Contains(t, w.OK("identity_update", agent.With(args{"remove_parties": []args{provider}})).At("required_signers"), bob.KeyHash.String())
	w.Wait(8 * day)
	assert.Equal(t, "suspended", w.OK("discover_agents", nil).At("agents.0.status"))
	assert.NotContains(t, w.run("identity_update", agent.With(args{"remove_parties": []args{provider}})).At("required_signers"), bob.KeyHash.String())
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
	w.Refuses("identity_update", agent.With(args{"remove_parties": []args{arbiter}}), fault.InvalidArgument, "removed after notice")
	w.run("identity_update", agent.With(args{"announce_party_removal": []args{arbiter}}))
	w.Wait(8 * day)
	w.run("identity_update", agent.With(args{"remove_parties": []args{arbiter}}))
}

func TestRecovery(t *testing.T) {
	w := startGolden(t)
	agent := w.register("Guarded", ada, args{"parties": []args{party("Guardian", bob), party("guardian", cat)}})
	both := agent.With(args{"guardians": []any{0, cat.KeyHash}})
	recovery := both.With(args{"new_controller": dan.PublicKey()})
	w.Refuses("identity_recovery_start", recovery.With(args{"guardians": []int{1}}), identity.CodeNotAuthorised, "takes 2")
	w.Refuses("identity_recovery_start", recovery.With(args{"guardians": []int{1, 1}}), fault.InvalidArgument, "twice")
	w.Refuses("identity_recovery_start", recovery.With(args{"guardians": []int{1, 2}}), identity.CodeNotAuthorised, "recover right")
	w.run("identity_recovery_start", recovery)
	w.Refuses("identity_recovery_start", recovery, identity.CodeWrongState, "pending already")
	w.run("identity_recovery_cancel", both)

	w.run("identity_recovery_start", recovery)
	w.run("identity_update", agent.With(args{"guardian_threshold": 0}))
	w.Refuses("identity_recovery_complete", agent, identity.CodeWrongState, "no recovery")
	w.run("identity_update", agent.With(args{"guardian_threshold": 2}))

	w.run("identity_recovery_start", recovery)
	w.Wait(7*day + 31*time.Minute - time.Second)
	w.Refuses("identity_recovery_complete", agent, identity.CodeWrongState, "from 2027-01-08T00:31:00")
	w.Wait(time.Second)
	w.run("identity_recovery_complete", agent)
	assert.Equal(t, dan.PublicKey().String(), w.OK("resolve_did", agent).At("record.controller"))
}

func TestSubagentsAndEndings(t *testing.T) {
	w := startGolden(t)
	root, heir := w.register("Root", ada, args{"parties": []args{party("Accountable", bob)}}), w.put(cat.Identity("Heir"))
	line := []args{root}
	for range 4 {
		line = append(line, w.register("Subagent", bob, args{"parent": line[len(line)-1]["did"], "keys": []args{}}))
	}
	w.Refuses("identity_register", args{"name": "Fifth", "controller": bob.PublicKey(), "parent": line[4]["did"]}, fault.InvalidArgument, "as deep as")
	assert.Equal(t, "6", w.OK("discover_agents", nil).At("total"))
	w.run("identity_end_subagents", line[2])
	assert.Equal(t, "4", w.OK("discover_agents", nil).At("total"))
	w.restart()
	assert.Equal(t, []string{"revoked", "active"}, []string{w.status(line[4]), w.status(line[2])})

	retired := w.run("identity_retire", line[2].With(args{"successor": heir["did"]}))
	assert.Less(t, retired.Get("deposit").Int(), int64(2*ap3x))
	w.Refuses("identity_reclaim", line[2], identity.CodeWrongState, "for ever")
	w.Refuses("identity_suspend", line[2], identity.CodeWrongState, "is retired")
	w.run("identity_revoke", line[1].With(args{"reason": "superseded", "successor": heir["did"]}))

	byParty := root.With(args{"actor": bob.KeyHash, "reason": "keyCompromise"})
	w.Refuses("identity_revoke", byParty, fault.InvalidArgument, "invalid_from: is required")
	w.Refuses("identity_reclaim", root, identity.CodeWrongState, "neither retired nor revoked")
	w.run("identity_revoke", byParty.With(args{"invalid_from": w.in(-10 * time.Minute)}))
	w.Refuses("identity_set_successor", root.With(args{"successor": line[1]["did"]}), fault.InvalidArgument, "no subagent")
	w.run("identity_set_successor", root.With(args{"successor": heir["did"]}))
	w.run("identity_reclaim", root)
	ended := w.OK("resolve_did", root)
	assert.JSONEq(t, `["revoked",true,"`+heir["did"].(string)+`"]`, ended.At("[status,didDocumentMetadata.deactivated,record.successor,didDocument]"))
	assert.JSONEq(t, `["Heir"]`, w.OK("discover_agents", nil).At("agents.#.name"))
}

func TestAttestations(t *testing.T) {
	w := startGolden(t)
	auditor := bob.Identity("Auditor")
	auditor.Controller = dan.PublicKey()
	subject, issuer, digest := w.put(cat.Identity("Subject")), w.put(auditor), cardano.Sum32([]byte("a report"))
	claim := args{"subject": subject["did"], "issuer": bob.PublicKey(), "att_type": "other", "digest": digest}
	bare := args{"attestation": w.run("attestation_attest", claim).At("attestation")}

	issuedAt, issuerID := w.in(59*time.Minute), cardano.Sum32([]byte("Auditor"))
	signature := bob.SignBytes(records.Attestation{
		Subject: cardano.Sum32([]byte("Subject")), Issuer: bob.PublicKey(), IssuerID: &issuerID, Format: new(int64(50)), Digest: digest, IssuedAt: records.Timestamp(issuedAt),
	}.Envelope())
	full := claim.With(args{
		"issuer_did": issuer["did"], "att_type": "software", "format": 50, "profile": digest, "locator": "https://example.com/report", "solicited": true,
		"valid_from": w.in(0), "valid_until": w.in(30 * day), "links": []args{{"rel": "supersedes", "target": bare["attestation"]}},
		"issued_at": issuedAt, "envelope_sig": signature,
	})
	w.Refuses("attestation_attest", full.With(args{"format": 60}), fault.InvalidArgument, "envelope_sig")
	w.Refuses("attestation_attest", full.With(args{"issued_at": issuedAt + 1000}), fault.InvalidArgument, "issued_at")
	w.Refuses("attestation_attest", full.With(args{"valid_until": nil}), fault.InvalidArgument, "valid_until: is required")
	w.Refuses("attestation_attest", claim.With(args{"issuer_did": subject["did"]}), identity.CodeNotAuthorised, "for assertion")
	signed := args{"attestation": w.run("attestation_attest", full).At("attestation")}
	w.run("attestation_contest", signed.With(args{"uri": "https://example.com/reply", "sha256": digest}))

	objection := func(check args) string { return w.OK("check_attestation", signed.With(check)).At("reason") }
	assert.Empty(t, objection(args{"expected_issuer": issuer["did"], "expected_subject": subject["did"], "expected_type": "software", "expected_digest": digest}))
	assert.Empty(t, objection(args{"expected_issuer": bob.PublicKey()}))
	assert.Contains(t, objection(args{"expected_issuer": subject["did"]}), "another issuer")
	assert.Contains(t, objection(args{"expected_digest": issuerID}), "another document")
	assert.Contains(t, objection(args{"time": w.in(31 * day)}), "outside its dates")
	assert.JSONEq(t, `["software","other"]`, w.OK("list_attestations", args{"issuer": bob.KeyHash}).At("attestations.#.att_type"))
	assert.JSONEq(t, `[true]`, w.OK("list_attestations", args{"issuer": issuer["did"]}).At("attestations.#.contested"))

	w.Refuses("attestation_withdraw", bare, identity.CodeWrongState, "Revoke it")
	w.run("attestation_revoke", bare.With(args{"reason": 4}))
	assert.Contains(t, w.OK("get_attestation", bare).Text, "NOT valid")
	w.run("identity_revoke", issuer.With(args{"reason": 1, "invalid_from": w.in(-time.Hour)}))
	assert.Contains(t, objection(nil), "voids what its issuer signed")
	assert.Contains(t, w.run("attestation_revoke", signed).At("required_signers"), dan.KeyHash.String(), "the issuer's key is no longer listed")
	w.Refuses("attestation_withdraw", bare, identity.CodeWrongState, "from 2027-04-01")
	w.Wait(90 * day)
	w.run("attestation_withdraw", bare)
	w.run("attestation_withdraw", signed.With(args{"by": "controller"}))
	w.Refuses("get_attestation", bare, fault.NotFound, "withdrawn")
}

func TestDelegations(t *testing.T) {
	w := startGolden(t)
	first, second, third := w.put(bob.Identity("First")), w.put(cat.Identity("Second")), w.put(dan.Identity("Third"))
	limit := args{"per_tx": 5, "total": 20, "period_ms": 86_400_000}
	terms := args{"delegate": first["did"], "actions": []string{"ocr.*"}, "resources": []string{"*"}, "not_after": w.in(30 * day), "value_limit": limit}
	root := args{"delegation": w.run("delegation_delegate", terms.With(args{"remaining": 2, "organisation": "Ada Ltd"})).At("delegation")}
	w.Refuses("delegation_delegate", terms, fault.InvalidArgument, "in use by delegation")

	narrower := terms.With(args{"delegate": second["did"], "parent": root["delegation"], "actions": []string{"ocr.extract.v1"}, "resources": []string{"https://example.com/a"}})
	for field, wider := range (args{
		"actions": []string{"ocr"}, "not_after": w.in(31 * day), "remaining": 2, "value_limit": limit.With(args{"total": 21}), "delegator": second["did"],
	}) {
		w.Refuses("delegation_delegate", narrower.With(args{field: wider}), fault.InvalidArgument, field)
	}
	child := args{"delegation": w.run("delegation_delegate", narrower).At("delegation")}
	byAgent := args{"delegation": w.run("delegation_delegate", terms.With(args{"delegate": third["did"], "delegate_key": dan.KeyHash, "delegator": first["did"]})).At("delegation")}

	w.restart()
	use := child.With(args{"action": "ocr.extract.v1", "resource": "https://example.com/a"})
	objection := func(check args) string { return w.OK("check_delegation_use", use.With(check)).At("reason") }
	assert.Empty(t, objection(args{"min_confirmations": 2}))
	assert.Contains(t, objection(args{"min_confirmations": 3}), "2 of 3")
	assert.Contains(t, objection(args{"resource": "https://example.com/b"}), "does not cover the resource")
	assert.Contains(t, objection(args{"time": w.in(31 * day)}), "holds from")
	assert.Equal(t, root["delegation"], w.OK("get_delegation", child).At("above.0"))
	w.run("identity_suspend", first)
	assert.Contains(t, objection(nil), "is suspended")
	assert.False(t, w.OK("get_delegation", byAgent).Get("valid").Bool())

	w.Refuses("delegation_undelegate", child.With(args{"signer": cat.KeyHash}), identity.CodeNotAuthorised, "cannot end its own")
	w.run("delegation_undelegate", child)
	w.run("delegation_undelegate", byAgent)
	w.run("identity_unsuspend", first)
	orphan := args{"delegation": w.run("delegation_delegate", narrower).At("delegation")}
	w.run("delegation_undelegate", root)
	assert.Contains(t, w.OK("get_delegation", orphan).At("reason"), "has been ended")
	w.run("delegation_undelegate", orphan)
}
