package identity_test

import (
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
)

// putFirstAgents fills the first registry, in one block, with agents of one owner.
func (w *world) putFirstAgents(owner testbed.Wallet, profile records.Profile, ids ...cardano.Hash32) {
	outputs := make([]cardano.Output, len(ids))
	for i, id := range ids {
		outputs[i] = testbed.RecordOutput(w.Network().Deployment.Registry, id, records.Encode(records.Agent{Owner: records.Key(owner.KeyHash), Profile: profile}))
	}
	w.Create(outputs...)
}

// The deployed validator takes only mainnet's identifiers. To run this test on it, put
// their published list, allowlist-ids.json, beside the scripts.
func TestAdoption(t *testing.T) {
	ids, folder := []cardano.Hash32{{1}}, os.Getenv("VECTOR_SCRIPTS_DIR")
	if folder != "" {
		list, err := os.ReadFile(filepath.Join(folder, "allowlist-ids.json"))
		if err != nil {
			skiptest.Because(t, "VECTOR_SCRIPTS_DIR has no allowlist-ids.json")
		}
		require.NoError(t, json.Unmarshal(list, &ids))
	}
	w := startGolden(t)
	deployment := w.Network().Deployment
	w.putFirstAgents(bob, records.Profile{Name: "Old", Description: strings.Repeat("d", 257), Capabilities: []string{"ocr"}}, ids...)
	old := args{"did": records.DID{Policy: deployment.Registry, Name: ids[0]}}
	assert.Equal(t, "suspended", w.status(old))
	w.Refuses("identity_suspend", old, fault.NotFound, "vector_build_identity_adopt")

	adoption := old.With(args{"controller": cat.PublicKey()})
	proof, err := identity.FindProof(t.Context(), w.Kit, deployment, ids[0])
	require.NoError(t, err)
	if folder == "" { // the stand-in needs none, but the golden file has one
		for i := range 10 {
			proof = append(proof, cardano.Sum32([]byte{byte(i)}))
		}
		adoption["proof"] = proof
	}
	for i, node := range proof {
		w.golden.Alias(fmt.Sprint("node ", i), node[:])
	}
	w.Refuses("identity_adopt", adoption, fault.InvalidArgument, "description: is 257 bytes")
	w.run("identity_adopt", adoption.With(args{"description": "Shorter"}))

	w.restart()
	resolved := w.OK("resolve_did", old)
	assert.JSONEq(t, fmt.Sprintf(`["active","Old",["ocr"],"%s","did:vector:%s"]`, old["did"], ids[0]), resolved.At("[status,record.name,record.capabilities,didDocument.id,did]"))
	assert.Equal(t, cardano.EnterpriseAddress(cat.KeyHash).String(), w.OK("get_agent_profile", args{"agent_id": old["did"]}).At("payTo"))
	w.Refuses("deregister_agent", args{"agent_id": old["did"]}, fault.NotFound, "is in the identity registry")
	native := w.PutIdentity(ada.Identity("Never in the first registry"))
	w.Refuses("resolve_did", args{"did": records.DID{Policy: deployment.Registry, Name: native}}, fault.NotFound, "never had")
}

func TestProofsComeFromTheOldestMints(t *testing.T) {
	list := vectors(t).Get("allowlist")
	w := start(t)
	deployment, members := w.Network().Deployment, list.Get("members").Array()
	deployment.Identity.Allowlist = network.Allowlist{Root: cardano.Must[cardano.Hash32](list.Get("root").String()), Size: len(members)}
	var ids []cardano.Hash32
	for _, member := range members {
		ids = append(ids, cardano.Must[cardano.Hash32](member.Get("id").String()))
	}
	w.putFirstAgents(bob, records.Profile{}, ids[1:]...)
	_, err := identity.FindProof(t.Context(), w.Kit, deployment, ids[1])
	require.Equal(t, identity.CodeBehind, fault.CodeOf(err), "a list with another root is not used")

	late := cardano.Hash32{1}
	w.putFirstAgents(bob, records.Profile{}, ids[0])
	w.Wait(time.Minute)
	w.putFirstAgents(bob, records.Profile{}, late)
	for i, member := range members {
		proof, err := identity.FindProof(t.Context(), w.Kit, deployment, ids[i])
		require.NoError(t, err)
		encoded, err := json.Marshal(proof)
		require.NoError(t, err)
		assert.JSONEq(t, member.Get("proof").Raw, string(encoded))
	}
	_, err = identity.FindProof(t.Context(), w.Kit, deployment, late)
	assert.ErrorContains(t, err, "never resolves")
}
