package e2e

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// devnetURL is a standalone devnet.
type devnetURL string

func (d devnetURL) post(t testing.TB, path, contentType string, body []byte) (status int, reply gjson.Result) {
	t.Helper()
	response, err := http.Post(string(d)+path, contentType, bytes.NewReader(body))
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, gjson.ParseBytes(text)
}

func (d devnetURL) ok(t testing.TB, path, body string) gjson.Result {
	t.Helper()
	status, reply := d.post(t, path, "application/json", []byte(body))
	require.Equal(t, http.StatusOK, status, reply.Raw)
	return reply
}

func (d devnetURL) query(t testing.TB, method, params string) gjson.Result {
	t.Helper()
	return d.ok(t, "/", fmt.Sprintf(`{"jsonrpc":"2.0","method":%q,"params":%s}`, method, params)).Get("result")
}

func (d devnetURL) fund(t testing.TB, output cardano.Output) cardano.UTxO {
	t.Helper()
	assets := map[cardano.Asset]amount.Quantity{}
	for _, token := range output.Value.Tokens {
		assets[token.Asset] = token.Quantity
	}
	listed, err := json.Marshal(assets)
	require.NoError(t, err)
	made := d.ok(t, "/devnet/fund", fmt.Sprintf(`{"outputs":[{"address":"%s","amount":%s,"assets":%s}]}`, output.Address, amount.AP3X(output.Value.Coin).Decimal(), listed))
	return cardano.UTxO{Ref: cardano.Must[cardano.OutRef](made.Get("utxos.0").String()), Output: output}
}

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
	devnet := devnetURL(harness.StartDevnet(t, "--block-interval", "20ms").URL)
	builder, signer := harness.StartBuilder(t, harness.Upstreams(string(devnet))...), harness.StartSigner(t)
	assert.False(t, offersDevnetTools(builder), "they are for an embedded devnet alone")

	devnet.fund(t, cardano.Output{Address: cardano.Must[cardano.Address](signer.Address), Value: cardano.Value{Coin: 20 * amount.PerAP3X}})
	payee := cardano.EnterpriseAddress(cardano.Hash28{1}).String()
	builder.Run(signer, "vector_build_send_apex", harness.Args{"recipientAddress": payee, "amount": 5})
	assert.EqualValues(t, 5_000_000, builder.Balance(payee))

	stats := devnet.ok(t, "/devnet/stats", "")
	assert.EqualValues(t, 1, stats.Get("requests.submit").Int())
	for devnet.query(t, "queryNetwork/blockHeight", "{}").Int() == stats.Get("height").Int() {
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
