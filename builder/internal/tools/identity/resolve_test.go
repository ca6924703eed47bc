package identity_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/sharedtest"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

func vectors(t *testing.T) gjson.Result {
	return gjson.ParseBytes(sharedtest.Read(t, "data/identity-vectors.json"))
}

func TestPublishedDocuments(t *testing.T) {
	t.Parallel()
	published := vectors(t).Get("documents")
	at := time.UnixMilli(published.Get("at").Int())
	w := newWorld(t, testbed.StartWith(t, devnet.Config{Genesis: validators.Genesis{Network: network.Devnet}, Clock: func() time.Time { return at }}))
	require.Len(t, published.Get("cases").Array(), 4)
	for _, c := range published.Get("cases").Array() {
		did := cardano.Must[records.DID](c.Get("did").String())
		w.Create(testbed.RecordOutput(network.Devnet.Deployment.Identity.Registry.Hash, did.Name, cardano.Must[cardano.Hex](c.Get("cbor").String())))
		resolved := w.OK("resolve_did", args{"did": did})
		assert.Equal(t, c.Get("effective").String(), resolved.At("status"))
		assert.Equal(t, c.Get("document").Value(), resolved.Get("didDocument").Value())
	}
}

func TestThePastComesFromTheTokensHistory(t *testing.T) {
	w := start(t)
	step := func(suffix string, arguments args) (during int64) {
		w.run(suffix, arguments)
		w.Wait(time.Hour)
		return w.in(-30 * time.Minute)
	}
	before := w.in(-time.Hour)
	parent := w.register("Parent", ada, nil)
	agent := w.register("Signer", ada, args{"parent": parent["did"]})
	w.Wait(time.Hour)
	unlisted := w.in(-time.Minute)
	listed := step("identity_update", agent.With(args{"add_keys": []args{key(bob, "assertion")}}))
	step("identity_update", agent.With(args{"deposit": 11}))
	held := step("identity_suspend", parent)
	free := step("identity_unsuspend", parent)

	signature := agent.With(args{"message": " hello\n", "signature_hex": bob.SignBytes([]byte(" hello\n")), "key": fmt.Sprint(agent["did"], "#", bob.KeyHash)})
	objection := func(more args) string { return w.OK("verify_signature_at", signature.With(more)).At("reason") }
	assert.Empty(t, objection(nil))
	assert.Contains(t, objection(args{"message": "hello"}), "exact bytes")
	assert.Contains(t, objection(args{"purpose": "authentication"}), "did not list")
	removed := step("identity_update", agent.With(args{"remove_keys": []any{bob.PublicKey()}}))
	for at, words := range map[int64]string{before: "not yet registered", unlisted: "did not list", held: "so is its parent", removed: "did not list"} {
		assert.Contains(t, objection(args{"at": at}), words)
	}
	assert.Empty(t, objection(args{"at": free}))
	w.Refuses("verify_signature_at", signature.With(args{"at": w.in(time.Hour)}), identity.CodeBehind, "after the newest block")

	version := w.OK("resolve_did", agent.With(args{"versionTime": free})).Get("didDocumentMetadata")
	assert.Equal(t, "1", version.Get("versionId").String(), "a deposit alone makes no version")
	assert.Equal(t, version.Raw, w.OK("resolve_did", agent.With(args{"versionId": "1"})).At("didDocumentMetadata"))
	assert.Equal(t, version.Get("nextUpdate").String(), w.OK("resolve_did", agent).At("didDocumentMetadata.updated"))
	assert.Contains(t, objection(args{"at": version.Get("updated").String()}), "that very time")
	w.Refuses("resolve_did", agent.With(args{"versionId": 3}), fault.NotFound, "0 to 2")

	step("identity_revoke", parent.With(args{"reason": "keyCompromise", "invalid_from": held}))
	assert.Contains(t, objection(args{"at": free}), "voids")
	assert.Empty(t, objection(args{"at": listed}))
}

func TestALaggingIndexNeverHidesAChange(t *testing.T) {
	w := start(t)
	agent := w.register("Signer", ada, nil)
	w.Wait(time.Hour)
	require.NoError(t, w.LagKoios(devnet.KoiosLag{Frozen: true}))
	w.run("identity_suspend", agent)
	w.Wait(time.Hour)
	w.restart()
	assert.JSONEq(t, `["suspended",{}]`, w.OK("resolve_did", agent).At("[status,didDocumentMetadata]"))
	w.Refuses("resolve_did", agent.With(args{"versionTime": w.in(-time.Minute)}), identity.CodeBehind, "stops short")
}

func TestPendingChangesAreBuiltOnButNotTrusted(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testbed.StartPaused(t))
	send := func(suffix string, arguments args) testbed.Result {
		built := w.OK(suffix, arguments)
		signed, err := tx.Decode(ada.Sign(t, cardano.Must[cardano.Hex](built.At("txCbor"))))
		require.NoError(t, err)
		_, err = w.Kit.Submit(t.Context(), signed)
		require.NoError(t, err)
		return built
	}
	agent := args{"did": send("identity_register", args{"name": "First", "controller": ada.PublicKey()}).At("did")}
	send("identity_update", agent.With(args{"name": "Second"}))
	w.restart()
	send("identity_update", agent.With(args{"name": "Third"}))
	assert.JSONEq(t, `["Third",true]`, w.OK("get_agent_profile", args{"agent_id": agent["did"]}).At("[name,pending]"))
	w.Refuses("resolve_did", agent, fault.NotFound, "has no")
	w.Forge()
	assert.JSONEq(t, `["Third","2"]`, w.OK("resolve_did", agent).At("[record.name,didDocumentMetadata.versionId]"))
}

func TestNoVersionIsReadFromAnIndexThatHasNone(t *testing.T) {
	w := start(t)
	require.NoError(t, w.LagKoios(devnet.KoiosLag{Frozen: true}))
	w.Refuses("resolve_did", w.register("New", ada, nil).With(args{"versionId": -2}), identity.CodeBehind, "stops short")
}
