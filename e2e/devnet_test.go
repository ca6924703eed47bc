package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

func offersDevnetTools(builder harness.Builder) bool {
	return slices.ContainsFunc(builder.Tools(), func(tool mcp.Tool) bool { return tool.Name == "vector_devnet_fund" })
}

func TestEmbeddedDevnet(t *testing.T) {
	builder, address := harness.StartBuilder(t), cardano.EnterpriseAddress(cardano.Hash28{1}).String()
	assert.True(t, offersDevnetTools(builder))

	builder.OK("vector_devnet_fund", harness.Args{"address": address, "amount": 12.5, "assets": harness.Args{looseToken.String(): "18446744073709551615"}})
	assert.EqualValues(t, 12_500_000, builder.Balance(address))
	assert.Contains(t, builder.OK("vector_get_balance", harness.Args{"address": address}).Text, "18446744073709551615")
	assert.Contains(t, builder.Refused("vector_devnet_fund", harness.Args{"address": address, "amount": 0.1}).Text, "minimum")
	assert.Contains(t, builder.Refused("vector_devnet_fund", harness.Args{"address": address}).Text, "amount")

	slot := func() int64 { return builder.OK("vector_get_network_status", nil).Get("tip.slot").Int() }
	before := slot()
	moved := builder.OK("vector_devnet_advance", harness.Args{"seconds": 86_400}).Get("slot").Int()
	assert.GreaterOrEqual(t, moved, before+86_400)
	assert.GreaterOrEqual(t, slot(), moved)
}

func TestStandaloneDevnet(t *testing.T) {
	devnet := harness.StartChain(t, "20ms")
	builder, signer := devnet.Builder(), harness.StartSigner(t)
	assert.False(t, offersDevnetTools(builder), "they are for an embedded devnet alone")

	devnet.Give(signer.Address, 20*oneAP3X)
	payee := cardano.EnterpriseAddress(cardano.Hash28{1}).String()
	builder.Run(signer, "vector_build_send_apex", harness.Args{"recipientAddress": payee, "amount": 5})
	assert.EqualValues(t, 5_000_000, builder.Balance(payee))

	stats := devnet.Stats()
	assert.EqualValues(t, 1, stats.Get("requests.submit").Int())
	for devnet.Query("queryNetwork/blockHeight", nil).Int() == stats.Get("height").Int() {
		time.Sleep(10 * time.Millisecond) // empty blocks follow
	}
}

func TestDevnetRefusesBadFlags(t *testing.T) {
	for flag, says := range map[string]string{"--block-interval=-1s": "--block-interval", "--latency=-1s": "--latency", "--listen=127.0.0.1": "--listen"} {
		output, err := harness.Command(t.TempDir(), nil, harness.Binary(t, "vector-builder"), "devnet", flag).CombinedOutput()
		assert.Error(t, err)
		assert.Contains(t, string(output), says)
	}
}
