package jobs_test

import (
	"cmp"
	"context"
	"flag"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/courier/jobs"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

var (
	simulatedHires = flag.Int("hires", 12, "how many hires the simulation makes; 240 is its full size")
	simulationSeed = flag.Uint64("seed", 1, "chooses the simulation's faults")
)

// every calls act at random times until ctx ends.
func every(ctx context.Context, stream uint64, longest time.Duration, act func(*rand.Rand)) {
	for dice := rand.New(rand.NewPCG(*simulationSeed, stream)); ; act(dice) {
		if time.Sleep(upTo(dice, longest)); ctx.Err() != nil {
			return
		}
	}
}

func upTo(dice *rand.Rand, longest time.Duration) time.Duration {
	return time.Duration(dice.Int64N(int64(longest)))
}

func (w *world) misbehave(dice *rand.Rand) {
	switch dice.IntN(4) {
	case 0:
		w.DropMempool()
	case 1:
		assert.NoError(w.t, w.LagKoios(devnet.KoiosLag{Blocks: dice.IntN(2) * dice.IntN(40)}))
	default:
		assert.NoError(w.t, w.Disrupt(devnet.Disruption{
			Service:  []devnet.Service{"ogmios", "koios", devnet.SubmitAPI}[dice.IntN(3)],
			Fault:    []devnet.Fault{devnet.RateLimit, devnet.Stall, devnet.LoseReply}[dice.IntN(3)],
			Requests: 1 + dice.IntN(3),
		}))
	}
}

// failsSome fails every job whose key ends in 7.
func failsSome(ctx context.Context, escrow cardano.OutRef, payload string) (string, error) {
	if strings.Contains(payload, `7"`) {
		return "", fault.New(jobs.CodeWorkFailed, "it broke.")
	}
	return shout(time.Duration(escrow.TxHash[0])*100*time.Millisecond)(ctx, escrow, payload)
}

func TestEveryLovelaceIsAccountedForThroughFaultsAndKills(t *testing.T) {
	const agents = 4
	inWorld(t, func(t *testing.T, w *world) {
		busy := offer()
		busy.Concurrency = agents - 1
		var (
			buying        atomic.Pointer[process]
			serving       = w.serve(busy, failsSome)
			sellerFunds   = w.balance(seller)
			chaos, hiring sync.WaitGroup
			next          atomic.Int32
			killsBefore   = kills.Load()
		)
		buying.Store(w.start(buyer))
		ctx, calm := context.WithCancel(t.Context())
		defer calm()
		chaos.Go(func() { every(ctx, 0, 30*time.Second, w.misbehave) })
		chaos.Go(func() {
			every(ctx, 1, 2*time.Minute, func(dice *rand.Rand) {
				buying.Load().kill()
				time.Sleep(upTo(dice, time.Minute))
				buying.Store(w.start(buyer))
				buying.Load().buyer.Resume()
			})
		})
		chaos.Go(func() {
			every(ctx, 2, 2*time.Minute, func(dice *rand.Rand) {
				serving.kill()
				for serving = nil; serving == nil; serving, _ = w.tryServe(busy, failsSome) {
					time.Sleep(upTo(dice, 30*time.Second))
				}
			})
		})
		// An agent repeats its call until one is answered, and then leaves the hire to the builder.
		for range agents {
			hiring.Go(func() {
				for n := int(next.Add(1)); n <= *simulatedHires; n = int(next.Add(1)) {
					for tries := 0; assert.Less(t, tries, 100); tries++ {
						if _, err := buying.Load().tryHire(job(strconv.Itoa(n))); err == nil {
							break
						}
						time.Sleep(5 * time.Second)
					}
				}
			})
		}
		hiring.Wait()
		calm()
		chaos.Wait()
		require.NoError(t, w.LagKoios(devnet.KoiosLag{}))
		time.Sleep(20 * time.Minute)

		p, outcomes := buying.Load(), map[string]int{}
		var spent, paid, earned, fees amount.Lovelace
		for _, row := range p.rows() {
			report, err := p.buyer.Report(t.Context(), row.Key)
			require.NoError(t, err)
			outcomes[cmp.Or(string(row.State), "never posted")]++
			spent, paid = spent+report.Spent, paid+row.Paid
			assert.False(t, row.IsOpen, "%+v", row)
			assert.NotEqual(t, jobs.Released, row.State, "a bond was lost")
			if row.Paid > 0 {
				assert.Equal(t, []string{"JOB " + row.Key, "valid"}, []string{report.Result, report.Receipt}, report.Text())
			}
		}
		for _, row := range serving.rows() {
			earned, fees = earned+row.Paid, fees+row.Fees
			assert.False(t, row.IsOpen, "%+v", row)
		}
		t.Logf("%d kills; %v; the buyer spent %s, and the seller earned %s less %s", kills.Load()-killsBefore, outcomes, spent, earned, fees)
		assert.Len(t, p.rows(), *simulatedHires)
		assert.Greater(t, outcomes[string(jobs.Accepted)], *simulatedHires/2)
		assert.Empty(t, w.escrows())
		assert.Len(t, w.adverts(), 1)
		// Each hire reports the fee of one post, so a second would leave the wallet short.
		assert.Equal(t, funds-spent, w.balance(buyer))
		assert.Equal(t, paid, earned)
		assert.Equal(t, sellerFunds+earned-fees, w.balance(seller))
	})
}
