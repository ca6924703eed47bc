package identity_test

import (
	"encoding/json/v2"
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
)

// putFirstAgents fills the first registry, in one block, with agents of one owner.
func (w *world) putFirstAgents(owner testbed.Wallet, profile records.Profile, ids ...cardano.Hash32) {
	outputs := make([]cardano.Output, len(ids))
	for i, id := range ids {
		outputs[i] = testbed.RecordOutput(w.Network().Deployment.Registry, id, records.Encode(records.Agent{Owner: records.Key(owner.KeyHash), Profile: profile}))
	}
	w.Create(outputs...)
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
	w.wait(time.Minute)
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
