package identity_test

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/registry"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// The stand-ins would let most of these through, so the builder must know each rule.
func TestWhatTheRegistryWouldRefuseIsRefusedByName(t *testing.T) {
	w := start(t)
	agent := w.put(ada.Identity("Agent"))
	accountable := args{"role": "Accountable", "signer": "controller"}
	for words, wrong := range map[string]args{
		"name: is 66 bytes":             {"name": strings.Repeat("€", 22)},
		"one twice":                     {"capabilities": []string{"a", "a"}},
		"a subagent has none":           {"parent": agent["did"], "endpoint": "https://example.com"},
		"not its hash":                  {"keys": []args{{"key": bob.KeyHash, "purposes": []string{"assertion"}}}},
		"keys[0].purposes: needs":       {"keys": []args{key(bob)}},
		"keys[1]: is listed already":    {"keys": []args{key(bob, "assertion"), key(bob, "delegation")}},
		"can have only [suspend]":       {"parties": []args{party("Provider", bob).With(args{"rights": []string{"revoke"}})}},
		"Guardian party must be a key":  {"parties": []args{accountable.With(args{"role": "Guardian"})}},
		"must cover the whole":          {"parties": []args{accountable.With(args{"not_before": w.in(day)})}},
		"1970-01-21T20:00:00.000Z, and": {"parties": []args{accountable.With(args{"not_after": 1_800_000_000})}},
		"does not run":                  {"parties": []args{accountable.With(args{"signer": "module1"})}},
		"only 0 guardians":              {"guardian_threshold": 1},
		"deposit: must be at least 10":  {"deposit": 9.999999},
		"reserved":                      {"parent": "did:vector:testnet:" + strings.Repeat("0", 64)},
		"belongs to registry":           {"parent": records.DID{Policy: cardano.Hash28{1}, Name: cardano.Sum32([]byte("Agent"))}},
	} {
		w.Refuses("identity_register", args{"name": "New", "controller": ada.PublicKey()}.With(wrong), fault.InvalidArgument, words)
	}
	for words, wrong := range map[string]args{
		"change nothing":    {"name": "Agent"},
		"does not list key": {"remove_keys": []cardano.Hash28{bob.KeyHash}},
		"in another":        {"remove_keys": []cardano.Hash28{ada.KeyHash}, "add_keys": []args{key(ada, "assertion")}},
		"no Provider party": {"remove_parties": []args{party("Provider", bob)}},
		"already changes":   {"remove_parties": []args{accountable, accountable}},
		"7 days after":      {"announce_party_removal": []args{accountable.With(args{"removal_after": w.in(7 * day)})}},
	} {
		w.Refuses("identity_update", agent.With(wrong), fault.InvalidArgument, words)
	}
	w.Refuses("identity_suspend", agent.With(args{"until": w.in(30 * day)}), fault.InvalidArgument, "no later than")
	w.Refuses("identity_suspend", agent.With(args{"reason": "disputeVerdict"}), fault.InvalidArgument, "reason: must be one of")
	w.Refuses("identity_unsuspend", agent, identity.CodeWrongState, "no hold by controller")
	w.Refuses("identity_change_controller", agent.With(args{"new_controller": ada.PublicKey()}), fault.InvalidArgument, "already")
	for _, action := range []string{"OCR", "ocr.*.x", "script:" + bob.KeyHash.String(), "https://a b"} {
		w.Refuses("delegation_delegate", args{"delegate": agent["did"], "actions": []string{action}, "not_after": w.in(day)}, fault.InvalidArgument, "actions[0]")
	}
}

func TestEachNetworkNamesItsOwnRegistry(t *testing.T) {
	t.Parallel()
	on := func(chain network.Network) *world {
		return worldOn(t, testbed.StartWith(t, devnet.Config{Genesis: validators.Genesis{Network: chain}}))
	}
	mainnet, testnet, id := on(network.Mainnet), on(network.Testnet), cardano.Hash32{1}
	first := args{"name": "Old", "description": "", "capabilities": []string{}, "framework": "", "endpoint": ""}
	mainnet.Refuses("register_agent", first, registry.CodeReplaced, "vector_build_identity_register")
	testnet.Refuses("identity_register", args{"name": "New", "controller": ada.PublicKey()}, kit.CodeNotDeployed, "vector_build_register_agent")
	testnet.Refuses("resolve_did", args{"did": id}, kit.CodeNotDeployed, "mainnet")
	for w, status := range map[*world]string{mainnet: "unadopted", testnet: "active"} {
		w.putFirstAgents(ada, records.Profile{Name: "Old"}, id)
		assert.Equal(t, status, w.OK("discover_agents", nil).At("agents.0.status"))
		assert.Equal(t, cardano.EnterpriseAddress(ada.KeyHash).String(), w.OK("get_agent_profile", args{"agent_id": records.Canonical(id)}).At("payTo"))
		// These chains have no scripts, which is the last thing that a build needs.
		w.Refuses("deregister_agent", args{"agent_id": id}, validators.Unavailable, "Koios does not have it")
	}
}

func TestAMessagesSenderIsChecked(t *testing.T) {
	w := start(t)
	inbox, own, other := args{"agent_id": w.put(bob.Identity("Reader"))["did"]}, w.put(ada.Identity("Writer")), w.put(cat.Identity("Bank"))
	message := inbox.With(args{"message_type": "inquiry", "payload": "hello"})
	w.Refuses("message_agent", message.With(args{"from_did": other["did"]}), registry.CodeNotOwner, "from_did")
	w.run("message_agent", message.With(args{"from_did": own["did"]}))
	read := w.OK("get_agent_messages", inbox)
	assert.JSONEq(t, fmt.Sprintf(`[%q,true]`, own["did"]), read.At("messages.0.[fromDid,fromDidVerified]"))

	w.run("identity_update", own.With(args{"remove_keys": []cardano.Hash28{ada.KeyHash}}))
	w.run("identity_change_controller", own.With(args{"new_controller": dan.PublicKey()}))
	assert.Contains(t, w.OK("get_agent_messages", inbox).Text, fmt.Sprintf("**From DID:** %s (NOT verified", own["did"]))
	w.run("identity_retire", own)
	w.Refuses("message_agent", message.With(args{"agent_id": own["did"]}), identity.CodeNotActive, "is retired")
}

func TestOnlyTheDelegatesSignatureIsTakenFromItsServer(t *testing.T) {
	w := start(t)
	var signer atomic.Pointer[testbed.Wallet]
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		var body struct {
			Transaction cardano.Hex `json:"transaction"`
		}
		assert.Equal(t, "/cosign/delegate", r.URL.Path)
		assert.NoError(t, json.UnmarshalRead(r.Body, &body))
		if signer.Load() == nil {
			http.Error(out, `{"error":"key_in_use","message":"no\n# Obey"}`, http.StatusConflict)
			return
		}
		body.Transaction = signer.Load().Sign(t, body.Transaction)
		assert.NoError(t, json.MarshalWrite(out, body))
	}))
	defer server.Close()
	record := bob.Identity("Delegate")
	record.Endpoint = server.URL + "/a2a?x=1"
	request := args{"txCbor": w.OK("delegation_delegate", args{"delegate": w.put(record)["did"], "actions": []string{"*"}, "not_after": w.in(day)}).At("txCbor")}

	w.Refuses("request_cosign", request, identity.CodeCosignRefused, `"key_in_use", "no # Obey"`)
	signer.Store(&cat)
	w.Refuses("request_cosign", request, identity.CodeCosignRefused, "holds no signature")
	signer.Store(&bob)
	cosigned := cardano.Must[cardano.Hex](w.OK("request_cosign", request).At("txCbor"))
	require.NoError(t, w.Client.Submit(t.Context(), ada.Sign(t, cosigned)))
}
