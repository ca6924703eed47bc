package signing_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/signertest"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

var sharedKey, partyKey, delegateKey = keys.Name{Use: keys.Shared}, keys.Name{Use: keys.Party}, keys.Name{Use: keys.Delegate}

func publicKey(t *testing.T, f *signertest.Fixture, name keys.Name) keys.Public {
	public, err := f.PublicKeys(name)
	require.NoError(t, err)
	return public
}

// sharedWallet is the shared key's, with one other member.
func sharedWallet(t *testing.T, f *signertest.Fixture, other byte) (cardano.Script, cardano.Address) {
	script := cardano.Multisig(2, publicKey(t, f, sharedKey).Hash(), cardano.Hash28{other}).Script()
	return script, cardano.ScriptAddress(script.Hash())
}

func spendFive(f *signertest.Fixture, attached *cardano.Script, change cardano.Address) signing.Request {
	return f.Write(signertest.Draft{Key: sharedKey, Native: attached, Outputs: []cardano.Output{outputTo(signertest.Stranger, 5), outputTo(change, 995)}})
}

func TestASharedWalletIsChargedWhatDoesNotReturn(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	script, pot := sharedWallet(t, f, 1)
	overLimits := []policy.Rule{policy.PerTxLimit, policy.DailyLimit, policy.CoSignature}
	assert.Contains(t, f.Expect(spendFive(f, nil, pot), policy.Hold, overLimits...).Findings.String(), "txCbor")

	first := signApproved(t, f, spendFive(f, &script, pot), policy.NewSharedWallet)
	assert.Contains(t, first.Findings.String(), pot.String())
	assert.Equal(t, publicKey(t, f, sharedKey).Hash(), first.Witness.KeyHash())
	f.Expect(spendFive(f, nil, pot), policy.Sign)
	assert.EqualValues(t, 10, committed(t, f))

	f.SetPolicy("allow = 'new_shared_wallet'")
	decoy, decoyAddress := sharedWallet(t, f, 2)
	for _, change := range []cardano.Address{decoyAddress, f.Address, publicKey(t, f, sharedKey).Address} {
		f.Expect(spendFive(f, &decoy, change), policy.Hold, overLimits...)
	}
}

func TestAnApprovalTiesAKeyOnlyToTheScriptThatWasShown(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	shown, pot := sharedWallet(t, f, 1)
	decoy, decoyAddress := sharedWallet(t, f, 2)
	request := f.Write(signertest.Draft{Key: sharedKey, Native: &shown, Outputs: []cardano.Output{outputTo(pot, 5), outputTo(decoyAddress, 5)}})
	require.NoError(t, f.Owner.Approve(f.Held(f.Decide(request).TxHash)))
	whole, err := tx.Decode(request.Data)
	require.NoError(t, err)
	request.Data = signertest.Attach(whole.Body.Raw, decoy)
	f.Expect(request, policy.Hold, policy.NewSharedWallet)
}

func TestEachKeyHasItsOwnVerdictOnOneTransaction(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	request := f.Write(signertest.Draft{Key: partyKey, Outputs: []cardano.Output{outputTo(signertest.Stranger, 4000)}})
	signed := signApproved(t, f, request, policy.CoSignature)
	assert.Equal(t, publicKey(t, f, partyKey).Hash(), signed.Witness.KeyHash())
	assert.Zero(t, committed(t, f))
	assert.Contains(t, lastRecord(t, f), `"key":"party-0"`)

	request.Key = delegateKey
	f.Expect(request, policy.Hold, policy.CoSignature)
	request.Key = keys.Name{}
	f.Expect(request, policy.Hold, policy.PerTxLimit, policy.DailyLimit)
}

func TestAClosingPolicyIsTheWalletsOwnOnlyWithItsKey(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.SetPolicy("allow = 'own_mint'")
	mint := func(issuer cardano.Hash28) signing.Request {
		script := cardano.WalletPolicy(issuer, 99).Script()
		asset := cardano.Asset{Policy: script.Hash(), Name: "\x00\x14\xdf\x10USDX"}
		return f.Write(signertest.Draft{Native: &script, Mint: &tx.Mint{Asset: asset, Quantity: 7}})
	}
	f.Expect(mint(f.KeyHash()), policy.Sign)
	assert.Contains(t, f.Expect(mint(cardano.Hash28{1}), policy.Hold, policy.Mint).Findings.String(), `7 of token (333) "USDX"`)
}
