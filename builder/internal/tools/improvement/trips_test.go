package improvement_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// trips counts the sequential round trips of a builder that knows the chain's rules and
// nothing else. Each request takes one tick of a simulated clock.
func (w *world) trips(t *testing.T, suffix string, arguments args) (trips int) {
	const tick = time.Millisecond
	synctest.Test(t, func(t *testing.T) {
		upstreams := testbed.Upstreams("http://devnet")
		upstreams.Transport = testbed.InProcess{Handler: http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
			time.Sleep(tick)
			w.ServeHTTP(reply, request)
		})}
		inside := *w
		inside.T = t
		fresh := inside.with(upstreams)
		fresh.now()
		_, err := fresh.Kit.IndexTip(t.Context()) // a process checks once which chain Koios serves
		require.NoError(t, err)
		began := time.Now()
		fresh.ok(suffix, arguments)
		trips = int(time.Since(began) / tick)
	})
	return trips
}

func TestNoBuildTakesMoreThanTwoRoundTrips(t *testing.T) {
	t.Parallel()
	clock := func() time.Time { return testbed.GoldenTime.Add(time.Hour) }
	w := newWorld(t, testbed.StartWith(t, devnet.Config{Genesis: testbed.Genesis(t), Clock: clock}), config.Module{})
	for _, generation := range []string{"first", "second"} {
		if generation == "second" {
			w.second()
		}
		ada, bob := w.agent(generation+" proposer"), w.agent(generation+" critic")
		step := func(a agent, suffix string, arguments args) cardano.OutRef {
			if suffix != "withdraw" && !w.isSecond {
				arguments["agentDid"] = records.DID{Policy: w.Registry, Name: a.Agent}
			}
			assert.Contains(t, []int{1, 2}, w.trips(t, suffix, arguments), "%s in the %s module", suffix, generation)
			return a.run(suffix, arguments).ref()
		}
		proposal := step(ada, "proposal_spend", ada.lock(step(ada, "proposal_lock", ada.proposal(nil))))
		proposal = step(ada, "amend", ada.amendment(proposal, "second"))
		step(bob, "withdraw", bob.withdrawal(step(bob, "critique_spend", bob.lock(step(bob, "critique", bob.critique(proposal, nil))))))
		endorsement := step(bob, "endorse", bob.endorsement(proposal))
		if w.isSecond {
			endorsement = step(bob, "endorse_spend", bob.lock(endorsement))
		}
		step(bob, "withdraw", bob.withdrawal(endorsement))
		step(ada, "withdraw", ada.withdrawal(proposal))
		step(bob, "withdraw", bob.withdrawal(step(bob, "proposal_lock", bob.proposal(nil))))
	}
}
