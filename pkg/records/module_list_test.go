package records_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

func TestEndorsementToken(t *testing.T) {
	assert.Equal(t, "67656e645fb8605405ff7155222b92b81238c9c9440b8ead6aec3b521442eba7", cardano.Hex(records.EndorsementToken(sampleAgent, sampleLock)).String())
}

func TestAnAgentHasOnePlaceInTheActivityList(t *testing.T) {
	low, middle, high := cardano.Hash32{1}, cardano.Hash32{2}, cardano.Hash32{3}
	head, err := records.Decode[records.ActivityEntry](unhex("d8799f 40 d8799f581c" + sampleOwner.String() + "ff 00 00 5820" + middle.String() + "ff"))
	require.NoError(t, err)
	last := records.ActivityEntry{Agent: string(middle[:])}
	for agent, want := range map[cardano.Hash32][2]bool{low: {true, false}, middle: {false, false}, high: {false, true}} {
		assert.Equal(t, want, [2]bool{head.Precedes(agent), last.Precedes(agent)}, agent)
	}
}
