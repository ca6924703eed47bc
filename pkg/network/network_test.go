package network_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

func TestStartTimeTellsTheDeployment(t *testing.T) {
	const (
		testnetProposals = "addr1w8uptag6wcqz665h86planmq73288czq4nhgt333ln8pxngfzg955"
		mainnetProposals = "addr1wxvtvyx9jkt7jprdhm0g6wxkl8pvvc63vlwumju8f5uatzgnjjjcr"
	)
	for _, c := range []struct {
		start           time.Time
		name, proposals string
	}{
		{time.UnixMilli(1752057484000), "testnet", testnetProposals},
		{time.UnixMilli(1756485600000), "mainnet", mainnetProposals},
		{network.DevnetOfTestnet.SystemStart, "devnet", testnetProposals},
		{network.DevnetOfMainnet.SystemStart, "devnet", mainnetProposals},
	} {
		found, ok := network.ByStart(c.start)
		require.True(t, ok)
		assert.Equal(t, c.name, found.Name)
		assert.Equal(t, c.proposals, cardano.ScriptAddress(found.Deployment.ProposalSpend).String())
	}
	_, ok := network.ByStart(time.Unix(1506203091, 0))
	assert.False(t, ok, "Cardano's mainnet is not Vector")
}

func TestByName(t *testing.T) {
	found, ok := network.ByName(" DevNet ")
	require.True(t, ok)
	assert.Equal(t, network.Devnet, found)
	_, ok = network.ByName("preprod")
	assert.False(t, ok)
}
