package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

var large = flag.Bool("large", false, "read 100,000 UTxOs and 50,000 agents many times at once, and judge memory")

// scaled is a hundredth of the count, unless the tests run with -large.
func scaled(count int) int {
	if *large {
		return count
	}
	return count / 100
}

// atOnce makes equal calls, each of which must give the total. With -large, which needs
// Linux, the builder must never have held 512 MiB.
func (s stage) atOnce(calls int, tool string, args harness.Args, total string, want int) {
	s.t.Helper()
	var calling sync.WaitGroup
	for range calls {
		calling.Go(func() {
			result := s.Call(tool, args)
			assert.EqualValues(s.t, want, result.Get(total).Int(), "%s: %.300s", tool, result.Text)
		})
	}
	if calling.Wait(); *large {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Process.Cmd.Process.Pid))
		require.NoError(s.t, err)
		peak, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
		require.NoError(s.t, err)
		s.t.Logf("%d calls of %s: at most %d MiB so far", calls, tool, peak>>10)
		assert.Less(s.t, peak>>10, 512)
	}
}

func (s stage) giveMany(count int, output harness.Args) {
	output["address"], output["count"] = s.wallet, count
	s.chain.OK("/devnet/fund", harness.Args{"outputs": []harness.Args{output}})
}

func TestManyReadsOfALargeWallet(t *testing.T) {
	s := newStage(t, blocksOnCall)
	count, wallet := scaled(100_000), harness.Args{"address": s.wallet}
	s.giveMany(count, harness.Args{"amount": 10})
	s.atOnce(30, "vector_get_balance", wallet, "utxoCount", count)
	s.atOnce(30, "vector_get_utxos", wallet, "total", count)
	s.Submit(s.signer, s.OK(sendCoin, s.own(payTo(shop, "2"))))
	s.atOnce(30, "vector_get_utxos", wallet, "total", count)
	s.atOnce(30, sendCoin, s.own(payTo(shop, "2")), "lovelace", 2_000_000)
}

func TestManyTokenPaymentsFromALargeWallet(t *testing.T) {
	s := newStage(t, blocksOnCall)
	gold := tokenNamed("gold", 1)
	s.giveMany(scaled(50_000), harness.Args{"amount": 2, "assets": harness.Args{gold.Asset.String(): 1}})
	payment := s.own(harness.Args{"recipientAddress": shop, "policyId": testPolicy, "assetName": "gold", "amount": 20})
	s.atOnce(10, "vector_build_send_tokens", payment, "token.quantity", 20)
}

func TestManySearchesOfALargeRegistry(t *testing.T) {
	s := newStage(t, instantBlocks)
	s.give(100 * oneAP3X)
	registered := s.run("vector_build_register_agent", harness.Args{"name": "First", "description": "", "capabilities": []string{}, "framework": "custom", "endpoint": ""})
	original := decoded(t, registered).Body.Outputs[0]
	agents := slices.Repeat([]cardano.Output{original}, scaled(50_000))
	for i := range agents {
		did := records.NewDID(original.Value.Tokens[0].Asset.Policy, cardano.OutRef{Index: uint32(i)})
		agents[i].Value = cardano.NewValue(original.Value.Coin, cardano.Token{Asset: did.Asset(), Quantity: 1})
	}
	s.chain.Create(agents...)
	s.atOnce(20, "vector_discover_agents", harness.Args{"query": "first"}, "total", len(agents)+1)
}

// sendJunk makes the reply for the wallet's UTxOs pass 64 MiB: with -large by real outputs,
// whose native scripts are far larger in JSON, and otherwise by padding.
func (s stage) sendJunk() harness.Builder {
	if *large {
		const clauses = 5300
		script := slices.Concat(wire.Array([]byte{0x82, 1}, clauses), bytes.Repeat([]byte{0x82, 1, 0x80}, clauses))
		s.giveMany(479, harness.Args{"script": harness.Args{"language": "native", "cbor": cardano.Hex(script)}})
		return s.Builder
	}
	node := startFlakyUpstream(s.t, s.chain)
	node.fail(func(w http.ResponseWriter, r *http.Request, real http.Handler) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte(s.signer.Address)) {
			_, _ = w.Write(make([]byte, 65<<20))
		} else {
			real.ServeHTTP(w, r)
		}
	})
	return s.chain.Builder("VECTOR_OGMIOS_URL=" + node.base())
}

func TestNamedInputsAreSpentFromAWalletFullOfJunk(t *testing.T) {
	s := newStage(t, blocksOnCall)
	funds := s.give(50 * oneAP3X)
	s.Builder = s.sendJunk()
	s.refuses(sendCoin, s.own(payTo(shop, "2")), "upstream_refused", "names its inputs")
	first := s.Submit(s.signer, s.OK(sendCoin, s.own(payTo(shop, "2"), harness.Args{"inputs": []cardano.OutRef{funds.Ref}})))
	s.refuses(sendCoin, s.own(payTo(shop, "2"), harness.Args{"inputs": []cardano.OutRef{funds.Ref}}), "invalid_argument", "not an unspent UTxO")
	second := s.Submit(s.signer, s.OK(sendCoin, s.own(payTo(shop, "3"), harness.Args{"inputs": []string{first + "#1"}})))
	s.chain.Advance(0)
	s.Await(second)
	assert.EqualValues(t, 5_000_000, s.Balance(shop))
}
