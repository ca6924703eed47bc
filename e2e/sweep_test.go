package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

func TestAnEmptiedWalletIsToldWhatItOwnsAndWhatItNeeds(t *testing.T) {
	s := newStage(t, instantBlocks)
	s.give(30 * oneAP3X)
	profile := harness.Args{"name": "Surveyor", "description": "Maps things.", "capabilities": []string{"maps"}, "framework": "none", "endpoint": ""}
	did := s.run("vector_build_register_agent", profile).Get("did").String()
	swept := s.run(sendCoin, harness.Args{"recipientAddress": shop, "sendAll": true})
	assert.Contains(t, swept.Get("summary").String(), "still owns agent "+did)

	refusal := s.Refused("vector_build_deregister_agent", s.own(harness.Args{"agent_id": did})).Text
	assert.Contains(t, refusal, "Fund the fee")
	assert.NotContains(t, refusal, "send less")
}
