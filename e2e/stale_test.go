package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

func TestAStaleFirstNodeIsPassedOver(t *testing.T) {
	s := newStage(t, instantBlocks)
	stuck := harness.StartChain(t, blocksOnCall)
	stuck.Give(s.signer.Address, 100*oneAP3X)
	s.give(100 * oneAP3X)
	s.chain.Advance(3 * 3600)
	// Each URL gets a second for its tip, which a loaded machine can miss.
	statusOnceKnown := func(builder harness.Builder) (status harness.Result) {
		require.Eventually(t, func() bool {
			status = builder.OK("vector_get_network_status", nil)
			return strings.Contains(status.Text, "passed over")
		}, 2*time.Minute, time.Second)
		return status
	}

	s.Builder = s.chain.Builder("VECTOR_OGMIOS_URL=" + stuck.URL + "," + s.chain.URL)
	status := statusOnceKnown(s.Builder)
	assert.Regexp(t, `Ogmios: is 3h\w+ behind another node, so it is passed over`, status.Text)
	assert.JSONEq(t, `[false,true,true,true]`, status.Get("upstreams.#.healthy").Raw)
	s.run(sendCoin, payTo(shop, "2"))

	s.Builder = s.chain.Builder("VECTOR_OGMIOS_URL=" + stuck.URL)
	assert.Contains(t, statusOnceKnown(s.Builder).Get("upstreams.0.problem").Str, "behind Koios")
	s.refuses(sendCoin, s.own(payTo(shop, "2")), "stale_node", "behind Koios")
}
