package e2e

import (
	"bufio"
	"encoding/json/v2"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/amount"
)

// signAtOnce has each of several processes, all on one log, ask for payments of its own.
func signAtOnce(t *testing.T, first harness.Signer, processes, each int, ap3x amount.Lovelace) int {
	var signed atomic.Int32
	var running sync.WaitGroup
	start := make(chan struct{})
	for process := range processes {
		client := harness.ConnectStdio(t, first.Owner())
		running.Go(func() {
			<-start
			for i := range each {
				if result := client.Call("vector_signer_sign", signerPayment(process*each+i, ap3x)); result.IsError {
					assert.Contains(t, result.Text, "[daily_limit]")
				} else {
					signed.Add(1)
				}
			}
		})
	}
	close(start)
	running.Wait()
	return int(signed.Load())
}

func TestFourSignersSignExactlyTheDailyLimit(t *testing.T) {
	signer := harness.StartSigner(t)
	assert.Equal(t, 100, signAtOnce(t, signer, 4, 50, 5))
	assert.Equal(t, "500000000", signer.OK("vector_signer_get_spend_limits", nil).Get("committedLovelace").Str)
	assert.Len(t, loggedHashes(t, signer, "signed"), 100)
	ownerRuns(t, signer, "log", "verify")
}

func TestOfTwoSignersOnlyOneGetsTheLastOfTheBudget(t *testing.T) {
	assert.Equal(t, 1, signAtOnce(t, harness.StartSigner(t, "VECTOR_SIGNER_SPEND_LIMIT_DAILY=100000000"), 2, 1, 60))
}

func TestNoKillLosesASignature(t *testing.T) {
	const kills, queued = 200, 40
	signer := harness.StartSigner(t, "VECTOR_SIGNER_SPEND_LIMIT_DAILY=1000000000000")
	random := rand.New(rand.NewPCG(3, 4))
	var returned []string
	for round := range kills {
		cmd := signer.Owner()
		requests, err := cmd.StdinPipe()
		require.NoError(t, err)
		stdout, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		fmt.Fprintln(requests, `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`)
		for i := range queued {
			arguments, err := json.Marshal(signerPayment(round*queued+i, 1))
			require.NoError(t, err)
			fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"vector_signer_sign","arguments":%s}}`+"\n", i, arguments)
		}
		// The kill comes a random moment after the first signature, amid the others.
		replies, delay := bufio.NewScanner(stdout), time.Duration(random.IntN(4000))*time.Microsecond
		kill := sync.OnceFunc(func() { time.AfterFunc(delay, func() { _ = cmd.Process.Kill() }) })
		for replies.Scan() {
			if reply := gjson.Parse(replies.Text()); reply.Get("id").Str != "hello" {
				kill()
				assert.False(t, reply.Get("result.isError").Bool(), reply.Raw)
				if hash := reply.Get("result.structuredContent.txHash"); hash.Exists() {
					returned = append(returned, hash.Str)
				}
			}
		}
		require.ErrorContains(t, cmd.Wait(), "killed")
	}
	logged := loggedHashes(t, signer, "signed")
	t.Logf("%d signatures were returned and %d logged, of %d asked for", len(returned), len(logged), kills*queued)
	assert.GreaterOrEqual(t, len(returned), kills)
	slices.Sort(logged)
	for _, hash := range returned {
		_, found := slices.BinarySearch(logged, hash)
		assert.True(t, found, "%s is not in the log", hash)
	}
	assert.EqualValues(t, len(logged)*amount.PerAP3X, signer.OK("vector_signer_get_spend_limits", nil).Get("committedLovelace").Int())
	ownerRuns(t, signer, "log", "verify")
}

func TestNoSignatureLeavesWithoutItsRecord(t *testing.T) {
	signer := harness.StartSigner(t)
	// A file size limit of zero fails every write, as a full disk does, for root too.
	cmd := harness.Command(signer.Home, signer.Env, "/bin/sh", "-c", `ulimit -f 0 && exec "$0"`, harness.Binary(t, "vector-signer"))
	refusal := harness.ConnectStdio(t, cmd).Refused("vector_signer_sign", signerPayment(1, 5))
	assert.Equal(t, "log_unavailable", refusal.Code())
	assert.Contains(t, refusal.Text, "the disk has room")
	assert.Empty(t, loggedHashes(t, signer, "signed"))
	signer.OK("vector_signer_sign", signerPayment(1, 5))
}
