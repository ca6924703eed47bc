package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/redistest"
	"github.com/vectormcp/vector-mcp/e2e/harness"
)

type replicaSet struct {
	redis  *redistest.Server
	devnet harness.Devnet
	env    []string
}

func startReplicaSet(t *testing.T, env ...string) replicaSet {
	t.Helper()
	set := replicaSet{redis: redistest.Start(t), devnet: harness.StartChain(t, "1s")}
	set.env = append(append(harness.Upstreams(set.devnet.URL), "VECTOR_REDIS_URL="+set.redis.URL), env...)
	return set
}

func (s replicaSet) add(t *testing.T) harness.Builder { return harness.StartBuilder(t, s.env...) }

func TestReplicasShareOneRateBudget(t *testing.T) {
	t.Parallel()
	set := startReplicaSet(t, "VECTOR_RATE_LIMIT_PER_MINUTE=10")
	replicas, wallet := []harness.Builder{set.add(t), set.add(t)}, harness.Args{"address": numberedAddress(0)}
	for i := range 10 {
		replicas[i%2].OK("vector_get_balance", wallet)
	}
	for _, replica := range replicas {
		assert.Regexp(t, `^Rate limit exceeded\. Retry after \d+ms\.`, replica.Refused("vector_get_balance", wallet).Text)
	}
	replicas[0].Process.Kill()
	assert.Equal(t, "rate_limited", set.add(t).Refused("vector_get_balance", wallet).Code(), "a new replica gives no new budget")
}

func TestPaymentsAlternateBetweenReplicasAndOutliveOne(t *testing.T) {
	t.Parallel()
	const payments = 20
	set, signer, payee := startReplicaSet(t), harness.StartSigner(t), numberedAddress(0)
	set.devnet.Give(signer.Address, 100*oneAP3X)
	replicas, turn := []harness.Builder{set.add(t), set.add(t)}, 0
	next := func() harness.Builder {
		turn++
		return replicas[turn%len(replicas)]
	}

	// The wallet has one UTxO, so each payment spends the last one's unconfirmed change.
	var hashes []string
	var fees int64
	for n := range payments {
		builtOn := next()
		built := builtOn.OK("vector_build_send_apex", paymentArgs(signer.Address, payee, "2"))
		if n == payments/2 {
			builtOn.Process.Kill()
			replicas = []harness.Builder{next()}
		}
		hashes, fees = append(hashes, next().Submit(signer, built)), fees+built.Get("fee").Int()
		next().Balance(payee) // An odd number of calls, so that the replicas swap roles.
	}
	replicas = append(replicas, set.add(t))
	for _, hash := range hashes {
		next().Await(hash)
	}
	assert.EqualValues(t, payments*2_000_000, next().Balance(payee))
	assert.Equal(t, 100_000_000-payments*2_000_000-fees, next().Balance(signer.Address))
}

func TestReplicasAreSafeWhileRedisIsDown(t *testing.T) {
	t.Parallel()
	set, signer, payee := startReplicaSet(t), harness.StartSigner(t), numberedAddress(0)
	set.devnet.Give(signer.Address, 100*oneAP3X)
	one, other := set.add(t), set.add(t)
	build := func() harness.Result {
		return one.OK("vector_build_send_apex", paymentArgs(signer.Address, payee, "2"))
	}

	built := build()
	set.redis.Stop()
	signed := signer.OK("vector_signer_sign", harness.Args{"txCbor": built.Get("txCbor").String()})
	refused := other.Refused("vector_submit_transaction", harness.Args{"txHash": built.Get("txHash").String(), "witness": signed.Get("witness").String()})
	assert.Equal(t, "store_unavailable", refused.Code())
	assert.NotContains(t, refused.Text, "socket")
	other.OK("vector_submit_transaction", harness.Args{"signedTxCbor": signed.Get("signedTxCbor").String()})
	other.Await(built.Get("txHash").String())
	one.Await(one.Submit(signer, built))
	one.Await(one.Submit(signer, build()))
	_, ready := fetchPage(t, routeOf(one.Process, "/ready"))
	assert.Contains(t, ready, `"status":"degraded"`)

	set.redis.Restart(t)
	for _, replica := range []harness.Builder{one, other} {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			_, ready := fetchPage(c, routeOf(replica.Process, "/ready"))
			assert.Contains(c, ready, `"status":"ok"`)
		}, 30*time.Second, 100*time.Millisecond)
	}
	one.Await(other.Submit(signer, build()))
	assert.EqualValues(t, 3*2_000_000, one.Balance(payee))
}
