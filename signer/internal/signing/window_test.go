package signing_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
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

// The things that have limits.
const (
	ofCoin = iota
	ofPayee
	ofFirstToken
	ofSecondToken
	limited
)

// sharedInputs is how many inputs the transactions compete for.
const sharedInputs = 4

var limitedTokens = [limited]cardano.Asset{ofFirstToken: {Name: "a"}, ofSecondToken: {Name: "ab"}}

// spend is a transaction as the ledger would take it. Its signature is timed twice: by
// the signer's clock, and by true time, which that clock may fall behind and catch up with.
type spend struct {
	request            signing.Request
	inputs             int // a bit for each
	ifPassed, ifFailed [limited]uint64
	byClock, truly     time.Time
}

func drawSpend(t *rapid.T, f *signertest.Fixture) (s spend) {
	s.ifPassed = [limited]uint64(rapid.SliceOfN(rapid.Uint64Range(0, 35), limited, limited).Draw(t, "quantities"))
	s.ifFailed[ofCoin] = rapid.SampledFrom([]uint64{0, 0, 3, 30}).Draw(t, "collateral")
	s.inputs = rapid.IntRange(0, 1<<sharedInputs-1).Draw(t, "inputs")
	d := signertest.Draft{Fee: amount.Lovelace(s.ifPassed[ofCoin]), Collateral: amount.Lovelace(s.ifFailed[ofCoin])}
	s.ifPassed[ofCoin] += s.ifPassed[ofPayee]
	for i := range sharedInputs {
		if s.inputs>>i&1 == 1 {
			d.Inputs = append(d.Inputs, cardano.OutRef{Index: uint32(i)})
		}
	}
	token := func(i int) cardano.Token {
		return cardano.Token{Asset: limitedTokens[i], Quantity: amount.Quantity(s.ifPassed[i])}
	}
	d.Outputs = []cardano.Output{{Address: signertest.Stranger, Value: cardano.NewValue(amount.Lovelace(s.ifPassed[ofPayee]), token(ofFirstToken), token(ofSecondToken))}}
	s.request = f.Write(d)
	return s
}

type allowance struct{ perTx, daily, monthly [limited]uint64 }

func drawPolicy(t *rapid.T, f *signertest.Fixture) (a allowance) {
	for i := range limited {
		a.perTx[i], a.daily[i], a.monthly[i] = rapid.Uint64Range(25, 60).Draw(t, "perTx"), rapid.Uint64Range(30, 120).Draw(t, "daily"), 1<<64-1
	}
	coin := func(i int) string {
		a.monthly[i] = rapid.Uint64Range(80, 300).Draw(t, "monthly")
		return fmt.Sprintf("per_transaction_ap3x = %de-6\ndaily_ap3x = %de-6\nmonthly_ap3x = %de-6\n", a.perTx[i], a.daily[i], a.monthly[i])
	}
	text := fmt.Sprintf("demote_after = %d\n%s[[payee]]\naddress = '%s'\n%s", rapid.IntRange(3, 40).Draw(t, "demote"), coin(ofCoin), signertest.Stranger, coin(ofPayee))
	for i := ofFirstToken; i < limited; i++ {
		text += fmt.Sprintf("[[token]]\nunit = '%s'\nper_transaction = %d\ndaily = %d\n", limitedTokens[i], a.perTx[i], a.daily[i])
	}
	f.SetPolicy(text)
	return a
}

func TestNoLimitIsExceededInAnyWindow(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "24"))
	}
	steps := rapid.SampledFrom([]time.Duration{0, time.Microsecond, time.Minute, 5 * time.Hour, 12 * time.Hour, day - time.Millisecond, day, 30 * time.Hour, 15 * day})
	parent, signed, stopped := t.TempDir(), 0, 0
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(parent, "")
		require.NoError(t, err)
		f := signertest.New(t, dir)
		limits := drawPolicy(t, f)

		// The model's true time is the latest that the signer's clock has shown it: no
		// offline program can tell a clock set forward from time passing.
		truly := f.Now
		var offered, unattended []spend
		for range 30 {
			step := steps.Draw(t, "step")
			if rapid.IntRange(0, 3).Draw(t, "back") == 3 {
				step = -step
			}
			if f.Wait(step); f.Now.After(truly) {
				truly = f.Now
			}
			s := drawSpend(t, f)
			if offered = append(offered, s); rapid.IntRange(0, 3).Draw(t, "again") == 3 {
				s = rapid.SampledFrom(offered).Draw(t, "earlier")
			}
			d := f.Decide(s.request)
			switch {
			case d.Verdict == policy.Hold && rapid.IntRange(0, 3).Draw(t, "approve") == 3:
				require.NoError(t, f.Owner.Approve(f.Held(d.Hold)))
				if _, err := f.Sign(s.request); err != nil {
					require.ErrorContains(t, err, "spends one of its inputs")
				}
			case d.Verdict != policy.Sign:
				stopped++
			case !d.Repeat && !d.Approved:
				s.byClock, s.truly = f.Now, truly
				unattended = append(unattended, s)
			}
		}
		signed += len(unattended)
		limits.require(t, unattended, func(s spend) time.Time { return s.byClock })
		limits.require(t, unattended, func(s spend) time.Time { return s.truly })
	})
	t.Logf("%d signed unattended, %d not", signed, stopped)
	require.Positive(t, min(signed, stopped))
}

func (a allowance) require(t *rapid.T, spends []spend, timeOf func(spend) time.Time) {
	for _, first := range spends {
		for i := range limited {
			require.LessOrEqual(t, max(first.ifPassed[i], first.ifFailed[i]), a.perTx[i])
			for window, limit := range map[time.Duration]uint64{day: a.daily[i], 30 * day: a.monthly[i]} {
				within := slices.DeleteFunc(slices.Clone(spends), func(s spend) bool {
					after := timeOf(s).Sub(timeOf(first))
					return after < 0 || after > window
				})
				require.LessOrEqual(t, worstLoss(within, i), limit)
			}
		}
	}
}

// worstLoss tries every choice of transactions that can pass together. All the others fail first.
func worstLoss(spends []spend, of int) uint64 {
	var worst [1 << sharedInputs]uint64 // by the inputs that they may use
	for _, s := range spends {
		before := worst
		for allowed := range worst {
			if worst[allowed] += s.ifFailed[of]; allowed&s.inputs == s.inputs {
				worst[allowed] = max(worst[allowed], before[allowed&^s.inputs]+s.ifPassed[of])
			}
		}
	}
	return worst[len(worst)-1]
}
