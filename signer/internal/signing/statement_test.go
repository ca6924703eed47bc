package signing_test

import (
	"crypto/ed25519"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/signertest"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

func TestStatementsAreLoggedAndSubjectToPauseAndPolicy(t *testing.T) {
	for kind, sign := range map[policy.Statement]func(*signertest.Fixture) (signing.Statement, error){
		policy.Message: func(f *signertest.Fixture) (signing.Statement, error) {
			return f.SignMessage(partyKey, "Grüße,\r\n"+agentID.String())
		},
		policy.AttestationEnvelope: func(f *signertest.Fixture) (signing.Statement, error) {
			return f.SignAttestation(keys.Name{}, records.Attestation{Digest: agentID})
		},
		policy.Receipt: func(f *signertest.Fixture) (signing.Statement, error) {
			return f.SignReceipt(keys.Name{}, receipt.Receipt{Model: "m", PromptHash: agentID, Supplier: f.KeyHash()})
		},
	} {
		t.Run(string(kind), func(t *testing.T) {
			f := signertest.New(t, t.TempDir())
			expect := func(rules ...policy.Rule) {
				s, err := sign(f)
				require.NoError(t, err)
				require.Equal(t, rules, s.Findings.Rules())
				require.Equal(t, rules == nil, s.Signature != nil)
				require.Equal(t, rules == nil, ed25519.Verify(s.Signer.Key[:], s.Bytes, s.Signature))
				require.Contains(t, lastRecord(t, f), agentID.String())
			}
			expect()
			f.SetPolicy("statements = []")
			expect(policy.UnlistedStatement)
			f.SetPolicy("valid_until = 2020-01-01T00:00:00+02:00\nstatements = '" + string(kind) + "'")
			expect(policy.Ended)
			f.SetPolicy("version = 1")
			require.NoError(t, signing.Pause(f.Log, audit.ByAgent, ""))
			expect(policy.Paused)
		})
	}
}

func TestOnlyReadableTextAndOwnReceiptsAreSigned(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	for text, cause := range map[string]string{
		"\n": "blank", strings.Repeat("x", signing.MaxMessage+1): "4097", "pay\u202e": "U+202E at byte 4", "\x00": "U+0000", "\xff": "U+FFFD",
	} {
		_, err := f.SignMessage(keys.Name{}, text)
		assert.ErrorContains(t, err, cause)
	}
	_, err := f.SignReceipt(keys.Name{}, receipt.Receipt{Model: "m"})
	require.ErrorContains(t, err, "supplier_pkh")
	_, err = signertest.Key(0).SignStatement(agentID[:])
	require.ErrorContains(t, err, "transaction's hash")
}
