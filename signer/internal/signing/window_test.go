package signing_test

import (
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/signertest"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// spend is a signature given without approval. It is timed twice: by the signer's
// clock, and by true time, which that clock may fall behind and catch up with.
type spend struct {
	byClock, truly time.Time
	quantities     [3]uint64 // the coin and two tokens
}

func TestNoLimitIsExceededInAny24Hours(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "24"))
	}
	assets := [3]cardano.Asset{1: {Name: "a"}, 2: {Name: "ab"}}
	steps := rapid.SampledFrom([]time.Duration{0, time.Microsecond, time.Minute, 5 * time.Hour, 12 * time.Hour, 24*time.Hour - time.Millisecond, 24 * time.Hour, 30 * time.Hour})
	parent, signed, stopped := t.TempDir(), 0, 0
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(parent, "")
		require.NoError(t, err)
		f := signertest.New(t, dir)
		var perTx, daily [3]uint64
		for i := range perTx {
			perTx[i], daily[i] = rapid.Uint64Range(20, 60).Draw(t, "perTx"), rapid.Uint64Range(30, 120).Draw(t, "daily")
		}
		text := fmt.Sprintf("demote_after = %d\nper_transaction_ap3x = %de-6\ndaily_ap3x = %de-6\n", rapid.IntRange(3, 40).Draw(t, "demote"), perTx[0], daily[0])
		for i := 1; i < len(assets); i++ {
			text += fmt.Sprintf("[[token]]\nunit = '%s'\nper_transaction = %d\ndaily = %d\n", assets[i], perTx[i], daily[i])
		}
		f.SetPolicy(text)

		// The model's true time is the latest that the signer's clock has shown it: no
		// offline program can tell a clock set forward from time passing.
		truly := f.Now
		var spends []spend
		var offered []signing.Request
		charged, quantitiesOf := map[cardano.Hash32]bool{}, map[cardano.Hash32][3]uint64{}
		for range 30 {
			step := steps.Draw(t, "step")
			if rapid.IntRange(0, 3).Draw(t, "back") == 3 {
				step = -step
			}
			if f.Wait(step); f.Now.After(truly) {
				truly = f.Now
			}
			q := [3]uint64(rapid.SliceOfN(rapid.Uint64Range(0, 45), 3, 3).Draw(t, "quantities"))
			request := f.Payment(signertest.Stranger, amount.Lovelace(q[0]),
				cardano.Token{Asset: assets[1], Quantity: amount.Quantity(q[1])}, cardano.Token{Asset: assets[2], Quantity: amount.Quantity(q[2])})
			offered, quantitiesOf[cardano.Sum32(request.Data)] = append(offered, request), q
			if rapid.IntRange(0, 3).Draw(t, "again") == 3 {
				request = rapid.SampledFrom(offered).Draw(t, "earlier")
			}
			d := f.Decide(request)
			approved := d.Verdict == policy.Hold && rapid.IntRange(0, 3).Draw(t, "approve") == 3
			if approved {
				require.NoError(t, f.Owner.Approve(f.Held(d.Hold)))
				require.Equal(t, policy.Sign, f.Decide(request).Verdict)
			} else if d.Verdict != policy.Sign {
				stopped++
				continue
			}
			if !approved && !charged[d.TxHash] {
				spends = append(spends, spend{f.Now, truly, quantitiesOf[d.TxHash]})
				signed++
			}
			charged[d.TxHash] = true
		}
		requireWithin(t, spends, perTx, daily, func(s spend) time.Time { return s.byClock })
		requireWithin(t, spends, perTx, daily, func(s spend) time.Time { return s.truly })
	})
	t.Logf("%d signed unattended, %d not", signed, stopped)
	require.Positive(t, min(signed, stopped))
}

func requireWithin(t *rapid.T, spends []spend, perTx, daily [3]uint64, timeOf func(spend) time.Time) {
	for _, first := range spends {
		for i := range daily {
			var sum uint64
			for _, s := range spends {
				if after := timeOf(s).Sub(timeOf(first)); after >= 0 && after <= 24*time.Hour {
					sum += s.quantities[i]
				}
			}
			require.LessOrEqual(t, first.quantities[i], perTx[i])
			require.LessOrEqual(t, sum, daily[i])
		}
	}
}
