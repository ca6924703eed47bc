package e2e

import (
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
)

// identityStage is an agent with the courier, and its owner.
type identityStage struct {
	courierStage
	agent harness.Builder
}

func newIdentityStage(t *testing.T) identityStage {
	s := newCourierStage(t, instantBlocks, false)
	s.give(80 * oneAP3X)
	s.env = append(s.env, "VECTOR_TOOLSETS=all")
	return identityStage{s, s.window()}
}

// execute builds and sends. It returns the build, and the reasons for which the owner
// had to approve it.
func (s identityStage) execute(tool string, args harness.Args, keys ...string) (built harness.Result, holds string) {
	s.t.Helper()
	built = s.agent.OK("vector_build_"+tool, args)
	request := harness.Args{"txHash": built.Get("txHash").Str, "signerKeys": append([]string{"wallet"}, keys...)}
	answer := s.agent.OK("vector_execute", request)
	for approvals := 0; answer.Get("status").Str == "held" && approvals <= len(keys); approvals++ {
		holds += answer.Text
		s.owner("approve", "--yes", answer.Get("txHash").Str)
		answer = s.agent.OK("vector_execute", request)
	}
	require.Equal(s.t, "confirmed", answer.Get("status").Str, answer.Text)
	return built, holds
}

// held is execute for what the signer must hold, and explain with the words.
func (s identityStage) held(words, tool string, args harness.Args, keys ...string) harness.Result {
	s.t.Helper()
	built, holds := s.execute(tool, args, keys...)
	assert.Contains(s.t, holds, words, tool)
	return built
}

func (s identityStage) publicKey(name string) string {
	return s.signer.OK("vector_signer_get_public_key", harness.Args{"key": name}).Get("publicKey").Str
}

func TestAnIdentityFromRegistrationToRetirement(t *testing.T) {
	s := newIdentityStage(t)
	registration, holds := s.execute("identity_register", harness.Args{"name": "Translator"})
	did := registration.Get("did").Str
	about := func(more harness.Args) harness.Args {
		args := harness.Args{"did": did}
		maps.Copy(args, more)
		return args
	}
	_, moreHolds := s.execute("identity_update", about(harness.Args{"capabilities": []string{"translation"}}))
	assert.Empty(t, holds+moreHolds, "registering and editing the profile need no owner")
	assert.Equal(t, "active", s.agent.OK("vector_resolve_did", about(nil)).Get("status").Str)
	assert.Equal(t, []string{"Translator"}, s.discovers(harness.Args{"capability": "translation"}))

	s.held("[identity_control]", "identity_update", about(harness.Args{
		"add_keys":    []harness.Args{{"key": s.publicKey("delegate-0"), "purposes": []string{"assertion", "delegation"}}},
		"add_parties": []harness.Args{{"role": "Guardian", "signer": s.publicKey("party-0")}}, "guardian_threshold": 1,
	}), "delegate-0", "party-0")
	signed := s.signer.OK("vector_signer_sign_message", harness.Args{"message": "I translated this.", "key": "delegate-0"})
	signature := about(harness.Args{"message_hex": signed.Get("signedBytes").Str, "signature_hex": signed.Get("rawSignature").Str, "key": signed.Get("publicKey").Str})
	assert.True(t, s.agent.OK("vector_verify_signature_at", signature).Get("valid").Bool())

	claim := harness.Args{"subject": did, "issuer_did": did, "digest": cardano.Sum32([]byte("a report")), "issued_at": time.Now().Add(20*time.Minute).Unix() * 1000}
	envelope := s.signer.OK("vector_signer_sign_attestation", claim)
	maps.Copy(claim, harness.Args{"att_type": "provenance", "envelope_sig": envelope.Get("signature").Str})
	attestation := s.held("attestation", "attestation_attest", claim).Get("attestation").Str
	assert.True(t, s.agent.OK("vector_check_attestation", harness.Args{"attestation": attestation, "expected_issuer": did}).Get("valid").Bool())

	terms := harness.Args{"delegate": did, "actions": []string{"ocr.*"}, "resources": []string{"*"}, "not_after": time.Now().AddDate(0, 1, 0)}
	use := harness.Args{"delegation": s.held("delegation", "delegation_delegate", terms, "delegate-0").Get("delegation").Str, "action": "ocr.extract", "resource": "mcp:scanner"}
	assert.True(t, s.agent.OK("vector_check_delegation_use", use).Get("valid").Bool())

	s.held("[identity_suspension]", "identity_suspend", about(harness.Args{"days": 3}))
	assert.Contains(t, s.agent.OK("vector_check_delegation_use", use).Text, "is suspended")
	s.agent.Refused("vector_pay", harness.Args{"to": did, "amount": 2, "idempotencyKey": "while suspended"})

	heir := s.publicKey("party-1")
	s.held("[identity_control]", "identity_recovery_start", about(harness.Args{"new_controller": heir, "guardians": []string{s.publicKey("party-0")}}), "party-0", "party-1")
	s.chain.Advance(8 * 24 * 3600)
	s.held("[identity_control]", "identity_recovery_complete", about(nil))
	assert.JSONEq(t, `["active","`+heir+`"]`, s.agent.OK("vector_resolve_did", about(nil)).Get("[status,record.controller]").Raw)

	s.held("[identity_final]", "identity_retire", about(nil), "party-1")
	assert.Equal(t, "retired", s.agent.OK("vector_resolve_did", about(nil)).Get("status").Str)
	assert.False(t, s.agent.OK("vector_verify_signature_at", signature).Get("valid").Bool())
	assert.Empty(t, s.discovers(nil))
}

func TestAnAgentOfTheFirstRegistryIsAdopted(t *testing.T) {
	if os.Getenv("VECTOR_SCRIPTS_DIR") != "" {
		skiptest.Because(t, "the deployed validator adopts only mainnet's old identifiers")
	}
	s := newIdentityStage(t)
	registration, _ := s.execute("register_agent", translator)
	old := registration.Get("did").Str
	adoption := s.held("[identity_final]", "identity_adopt", harness.Args{"did": old})
	_, id, _ := strings.CutLast(old, ":")
	for _, form := range []string{old, "did:vector:" + id, id} {
		assert.JSONEq(t, `["did:vector:`+id+`","Translator","active"]`, s.agent.OK(agentProfile, harness.Args{"agent_id": form}).Get("[did,name,status]").Raw)
	}
	assert.Equal(t, 70*oneAP3X-feesOf(registration, adoption), s.balance(), "the first deposit came back")
	assert.Equal(t, "confirmed", s.agent.OK("vector_pay", harness.Args{"to": old, "amount": 2, "idempotencyKey": "by the old DID"}).Get("status").Str)
}
