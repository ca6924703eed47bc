package signing_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/signertest"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

var (
	mainnet = network.Mainnet.Deployment
	agentID = cardano.Hash32{7}
)

// marked is a record of 10 AP3X that holds a token.
func marked(at network.Contract, token cardano.Asset, datum []byte) cardano.Output {
	return cardano.Output{Address: at.Address(), Value: cardano.NewValue(10*oneAP3X, cardano.Token{Asset: token, Quantity: 1}), Datum: datum}
}

func creating(f *signertest.Fixture, at network.Contract, datum []byte) signing.Request {
	token := records.Token(at.Hash, agentID)
	return f.Write(signertest.Draft{Outputs: []cardano.Output{marked(at, token, datum)}, Mint: &tx.Mint{Asset: token, Quantity: 1}})
}

// spending spends the first output of an earlier transaction.
func spending(earlier signing.Decision, outputs ...cardano.Output) signertest.Draft {
	return signertest.Draft{Inputs: []cardano.OutRef{{TxHash: earlier.TxHash}}, Outputs: outputs}
}

func identityOutput(identity records.Identity) cardano.Output {
	return marked(mainnet.Identity.Registry, records.Token(mainnet.Identity.Registry.Hash, agentID), records.Encode(identity))
}

func ownIdentity(t *testing.T, f *signertest.Fixture) records.Identity {
	key := publicKey(t, f, keys.Name{}).Key
	return records.Identity{
		Controller: key, Profile: records.Profile{Name: "alice"},
		Keys:    []records.IdentityKey{{Key: string(key[:]), Purposes: records.ForTransaction}},
		Parties: []records.Party{{Signer: records.Signer{Kind: records.SignerController}, Rights: records.MaySuspend}},
	}
}

func TestAnIdentityIsRegisteredAndEditedUnattendedAndChargedOnce(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.SetPolicy("payees = []")
	identity := ownIdentity(t, f)
	last := f.Expect(creating(f, mainnet.Identity.Registry, records.Encode(identity)), policy.Sign)
	for _, name := range []string{"bob", "carol"} {
		identity.Profile = records.Profile{Name: name, Endpoint: "https://example.org", Capabilities: []string{name}}
		last = f.Expect(f.Write(spending(last, identityOutput(identity))), policy.Sign)
	}
	assert.EqualValues(t, 10, committed(t, f))
	unknown := f.Expect(f.Write(spending(signing.Decision{}, identityOutput(identity))), policy.Hold, policy.IdentityUnknown)
	assert.Equal(t, 10*oneAP3X, unknown.Outflow)

	f.SetPolicy("per_transaction_ap3x = 9")
	f.Expect(f.Write(spending(last, identityOutput(identity), outputTo(signertest.Stranger, 10))), policy.Hold, policy.PerTxLimit)
}

func TestWhatGivesAwayControlOrCannotBeUndoneIsHeld(t *testing.T) {
	stranger := records.PublicKey{9}
	guardian := records.Party{Role: records.Guardian, Signer: records.Signer{Hash: stranger.Hash()}, Rights: records.MayRecover}
	end := func(status records.IdentityStatus) func(*records.Identity) {
		return func(i *records.Identity) { *i = i.Tombstone(status) }
	}
	for _, c := range []struct {
		words      string
		rule       policy.Rule
		atCreation bool
		change     func(*records.Identity)
	}{
		{stranger.Hash().String(), policy.IdentityControl, true, func(i *records.Identity) { i.Controller, i.Epoch = stranger, 1 }},
		{"can act for it (assertion)", policy.IdentityControl, true, func(i *records.Identity) {
			i.Keys = append(i.Keys, records.IdentityKey{Key: string(stranger[:]), Purposes: records.ForAssertion})
		}},
		{"is removed", policy.IdentityControl, false, func(i *records.Identity) { i.Keys = nil }},
		{"Guardian party, and can recover it", policy.IdentityControl, true, func(i *records.Identity) { i.Parties = append(i.Parties, guardian) }},
		{"no longer its Accountable", policy.IdentityControl, false, func(i *records.Identity) { i.Parties = nil }},
		{"any 1 of its guardians", policy.IdentityControl, true, func(i *records.Identity) { i.GuardianThreshold = 1 }},
		{"a recovery gives control", policy.IdentityControl, true, func(i *records.Identity) { i.Recovery = &records.Recovery{NewController: stranger} }},
		{"ends every subagent", policy.IdentityFinal, false, func(i *records.Identity) { i.Epoch++ }},
		{"retired. That can never be undone", policy.IdentityFinal, true, end(records.IdentityStatus{Standing: records.Retired})},
		{"as the successor", policy.IdentityFinal, true, end(records.IdentityStatus{Standing: records.Retired, Successor: &cardano.Hash32{1}})},
		{"becomes void", policy.IdentityFinal, true, end(records.IdentityStatus{Standing: records.Revoked, InvalidFrom: new(records.Timestamp)})},
		{"is suspended by", policy.IdentitySuspension, true, func(i *records.Identity) {
			i.Status = records.IdentityStatus{Standing: records.Suspended, Holds: []records.Hold{{}}}
		}},
		{"more of", policy.IdentityUnknown, false, func(i *records.Identity) { i.CreatedAt++ }},
	} {
		t.Run(c.words, func(t *testing.T) {
			f := signertest.New(t, t.TempDir())
			identity := ownIdentity(t, f)
			registered := f.Expect(creating(f, mainnet.Identity.Registry, records.Encode(identity)), policy.Sign)
			c.change(&identity)
			assert.Contains(t, f.Expect(f.Write(spending(registered, identityOutput(identity))), policy.Hold, c.rule).Findings.String(), c.words)
			if c.atCreation {
				f.Expect(creating(f, mainnet.Identity.Registry, records.Encode(identity)), policy.Hold, c.rule)
			}
		})
	}
}

func TestASubagentOfAnotherKeysIdentityIsHeld(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	subagent := ownIdentity(t, f)
	subagent.Lineage = &records.Lineage{Parent: cardano.Hash32{8}, Depth: 1}
	under := func(parentsController cardano.Hash28) signing.Request {
		output := identityOutput(subagent)
		return f.Write(signertest.Draft{Outputs: []cardano.Output{output}, Mint: &tx.Mint{Asset: output.Value.Tokens[0].Asset, Quantity: 1}, Signer: parentsController})
	}
	f.Expect(under(f.KeyHash()), policy.Sign)
	assert.Contains(t, f.Expect(under(cardano.Hash28{1}), policy.Hold, policy.IdentityControl).Findings.String(), "subagent")
}

func TestTheOwnerSeesEveryActionOfADelegation(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	delegation := records.Delegation{Actions: append(slices.Repeat([]string{"weather.forecast.read.v1"}, 15), "marketplace.hire.v1")}
	held := f.Expect(creating(f, mainnet.Identity.Delegation, records.Encode(delegation)), policy.Hold, policy.Delegation)
	assert.Contains(t, held.Findings.String(), "marketplace.hire.v1")
}

func TestAttestationsAndDelegationsAreHeld(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	contracts := mainnet.Identity
	f.Expect(creating(f, contracts.Attestation, records.Encode(records.Attestation{})), policy.Hold, policy.Attestation)
	delegation := records.Delegation{Actions: []string{"*"}, Limit: &records.ValueLimit{PerTx: oneAP3X, Total: 5 * oneAP3X, Period: 3_600_000}}
	held := f.Expect(creating(f, contracts.Delegation, records.Encode(delegation)), policy.Hold, policy.Delegation)
	assert.Contains(t, held.Findings.String(), (5*oneAP3X).String()+" in every 1h")
	f.Expect(creating(f, contracts.Delegation, []byte{0}), policy.Hold, policy.ForeignRecord, policy.TokenTransfer, policy.Mint)
	for rule, contract := range map[policy.Rule]network.Contract{policy.Attestation: contracts.Attestation, policy.Delegation: contracts.Delegation} {
		f.Expect(f.Write(signertest.Draft{Mint: &tx.Mint{Asset: records.Token(contract.Hash, agentID), Quantity: -1}}), policy.Hold, rule)
	}
}

func TestAStakeIsChargedOnceAndNeedsAPlaceOnAPayeeList(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	module := mainnet.Module
	lock := outputTo(module.ProposalSpend.Address(), 10)
	lock.Datum = records.Encode(records.Proposal{Author: records.Author{Owner: records.Key(f.KeyHash())}})
	locked := f.Expect(f.Write(signertest.Draft{Outputs: []cardano.Output{lock}}), policy.Sign)

	token := records.Token(module.ProposalMint.Hash, agentID)
	head := marked(module.ProposalSpend, cardano.Asset{Policy: module.RecordPolicy, Name: records.ListHeadToken}, records.Encode(records.ActivityEntry{}))
	submit := spending(locked, marked(module.ProposalSpend, token, lock.Datum), head)
	submit.Mint = &tx.Mint{Asset: token, Quantity: 1}
	submitted := f.Expect(f.Write(submit), policy.Sign)
	assert.Equal(t, head.Value.Coin, submitted.Outflow)

	f.SetPolicy("payees = []")
	f.Expect(f.Write(spending(submitted, submit.Outputs[0])), policy.Sign)
	f.Expect(f.Write(signertest.Draft{Outputs: []cardano.Output{lock}}), policy.Hold, policy.ModuleStake)
}
