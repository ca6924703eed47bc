package e2e

import (
	"context"
	"encoding/hex"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

var soak = flag.Bool("soak", false, "have TestManyClients make 100,000 calls and judge memory")

// loadClient has a wallet, a payee and amounts that no other has, so an answer
// meant for another call cannot pass.
type loadClient struct {
	*harness.Client
	number int
}

func (c loadClient) ap3x() int { return 1000 + c.number }

func (c loadClient) call(t *testing.T, n int) {
	wallet, payee := numberedAddress(c.number), numberedAddress(1000+c.number)
	switch n % 4 {
	case 0:
		assert.EqualValues(t, c.ap3x()*1_000_000, c.OK("vector_get_balance", harness.Args{"address": wallet}).Get("lovelace").Int())
	case 1:
		refused := c.Refused("vector_build_send_apex", paymentArgs(wallet, payee, "5000"))
		assert.Contains(t, refused.Text, fmt.Sprint(c.ap3x()))
	default:
		built := c.OK("vector_build_send_apex", paymentArgs(wallet, payee, fmt.Sprintf("2.%06d", n)))
		raw, _ := hex.DecodeString(built.Get("txCbor").String())
		decoded, err := tx.Decode(raw)
		if !assert.NoError(t, err) || !assert.Len(t, decoded.Body.Outputs, 2) {
			return
		}
		paid, change := decoded.Body.Outputs[0], decoded.Body.Outputs[1]
		assert.Equal(t, []string{built.Get("txHash").String(), payee, wallet}, []string{decoded.Body.Hash.String(), paid.Address.String(), change.Address.String()})
		assert.EqualValues(t, 2_000_000+n, paid.Value.Coin)
		assert.EqualValues(t, c.ap3x()*1_000_000, paid.Value.Coin+change.Value.Coin+decoded.Body.Fee)
	}
}

func TestManyClients(t *testing.T) {
	const clientCount = 200
	rounds, callsPerRound := 1, 8
	if *soak {
		rounds, callsPerRound = 10, 50
	}
	builder := harness.StartBuilder(t, withMetrics)
	clients := make([]loadClient, clientCount)
	for i := range clients {
		own := &http.Client{Transport: &http.Transport{}, Timeout: time.Minute}
		clients[i] = loadClient{harness.ConnectHTTP(t, builder.Process.URL, transport.WithHTTPBasicClient(own)), i}
		builder.Fund(numberedAddress(i), fmt.Sprint(clients[i].ap3x()))
	}

	ctx, cancel := context.WithTimeout(t.Context(), 9*time.Minute)
	defer cancel()
	var resident []float64
	for round := range rounds {
		var calling sync.WaitGroup
		for _, client := range clients {
			calling.Go(func() {
				for n := 0; n < callsPerRound && ctx.Err() == nil && !t.Failed(); n++ {
					client.call(t, round*callsPerRound+n)
				}
			})
		}
		calling.Wait()
		require.NoError(t, ctx.Err())
		require.False(t, t.Failed())
		resident = append(resident, metricOf(t, builder.Process, "process_resident_memory_bytes")/(1<<20))
		t.Logf("%d calls: %.1f MiB resident, %.0f goroutines, %.1f s of CPU", (round+1)*callsPerRound*clientCount, resident[round],
			metricOf(t, builder.Process, "go_goroutines"), metricOf(t, builder.Process, "process_cpu_seconds_total"))
	}
	if *soak {
		// The store of built transactions is full after two rounds.
		assert.Less(t, slices.Min(resident[7:]), 1.1*slices.Max(resident[2:5]), "memory is flat")
	}
}
