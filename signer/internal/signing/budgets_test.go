package signing_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/signertest"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

const (
	oneAP3X amount.Lovelace = amount.PerAP3X
	day                     = 24 * time.Hour
)

func outputTo(address cardano.Address, ap3x amount.Lovelace) cardano.Output {
	return cardano.Output{Address: address, Value: cardano.Value{Coin: ap3x * oneAP3X}}
}

// payFrom pays the stranger from numbered inputs.
func payFrom(f *signertest.Fixture, ap3x amount.Lovelace, inputs ...uint32) signing.Request {
	d := signertest.Draft{Outputs: []cardano.Output{outputTo(signertest.Stranger, ap3x)}}
	for _, index := range inputs {
		d.Inputs = append(d.Inputs, cardano.OutRef{Index: index})
	}
	return f.Write(d)
}

// signApproved has the owner approve what must be held for these rules.
func signApproved(t *testing.T, f *signertest.Fixture, request signing.Request, rules ...policy.Rule) signing.Decision {
	require.NoError(t, f.Owner.Approve(f.Held(f.Expect(request, policy.Hold, rules...).TxHash)))
	return f.Expect(request, policy.Sign, rules...)
}

func limitsText(t *testing.T, f *signertest.Fixture) string {
	limits, err := report.LimitsOf(f.WalletState)
	require.NoError(t, err)
	return limits.Text()
}

func TestRivalsAreChargedTheirDearestForAsLongAsItCounts(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.SetPolicy("daily_ap3x = 100")
	f.Expect(payFrom(f, 90, 1, 2), policy.Sign)
	f.Wait(time.Hour)
	f.Expect(payFrom(f, 5, 7), policy.Sign)
	f.Expect(payFrom(f, 95, 2, 3), policy.Sign)
	assert.EqualValues(t, 100, committed(t, f))
	f.Expect(payFrom(f, 1, 1), policy.Hold, policy.DailyLimit) // it can confirm beside the one on 2 and 3
	f.Expect(payFrom(f, 96, 2), policy.Hold, policy.DailyLimit)

	f.Wait(20 * time.Hour)
	f.Expect(payFrom(f, 10, 2), policy.Sign)
	assert.EqualValues(t, 100, committed(t, f))
	f.Wait(5 * time.Hour)
	assert.EqualValues(t, 10, committed(t, f))
}

func TestEveryRivalCanForfeitItsCollateral(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	for range 3 {
		f.Expect(f.Write(signertest.Draft{Inputs: []cardano.OutRef{{}}, Fee: 10 * oneAP3X, Collateral: 4 * oneAP3X}), policy.Sign)
	}
	assert.EqualValues(t, 4+4+10, committed(t, f))
}

func TestAnApprovedTransactionLendsItsRivalsNoBudget(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	signApproved(t, f, payFrom(f, 900, 1), policy.PerTxLimit, policy.DailyLimit)
	f.Expect(payFrom(f, 100, 1), policy.Hold, policy.DailyLimit)
}

func TestARivalThatCannotBeRedatedIsChargedInFull(t *testing.T) {
	for name, meanwhile := range map[string]func(*signertest.Fixture){
		"after many signatures":      func(f *signertest.Fixture) { f.Fill(1001) },
		"after the clock is trusted": func(f *signertest.Fixture) { f.Wait(-time.Hour); require.NoError(t, f.Owner.TrustClock()) },
	} {
		f := signertest.New(t, t.TempDir())
		f.Expect(payFrom(f, 30, 1), policy.Sign)
		meanwhile(f)
		f.Expect(payFrom(f, 30, 1), policy.Sign)
		assert.EqualValues(t, 60, committed(t, f), name)
	}
}

func TestTheThirtyDayLimitRolls(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.Expect(f.Pay(100), policy.Sign)
	f.SetPolicy("monthly_ap3x = 150")
	f.Wait(30 * day)
	f.Expect(f.Pay(51), policy.Hold, policy.MonthlyLimit)
	f.Expect(f.Pay(50), policy.Sign)
	assert.Contains(t, limitsText(t, f), "Remaining today: 0")
	f.Wait(time.Millisecond)
	f.Expect(f.Pay(100), policy.Sign)
}

func TestAPayeesLimitsFollowItsKey(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	restaked := cardano.BaseAddress(effects.PayeeOf(signertest.Stranger), cardano.Hash28{1})
	f.Expect(f.Payment(restaked, 8*oneAP3X), policy.Sign)
	table := fmt.Sprintf("[[payee]]\naddress = '%s'\nper_transaction_ap3x = 10\ndaily_ap3x = 20\nmonthly_ap3x = 25", signertest.Stranger)
	f.SetPolicy(table)
	split := signertest.Draft{Outputs: []cardano.Output{outputTo(signertest.Stranger, 6), outputTo(restaked, 5)}}
	f.Expect(f.Write(split), policy.Hold, policy.PayeePerTxLimit)
	f.Expect(f.Pay(10), policy.Sign)
	f.Expect(f.Pay(3), policy.Hold, policy.PayeeDailyLimit)
	f.Expect(f.Payment(cardano.EnterpriseAddress(cardano.Hash28{1}), 50*oneAP3X), policy.Sign)
	f.Wait(2 * day)
	f.Expect(f.Pay(8), policy.Hold, policy.PayeeMonthlyLimit)
	assert.Contains(t, limitsText(t, f), (7*oneAP3X).String()+" remaining")

	f.SetPolicy("payees = []\n" + table)
	f.Expect(f.Pay(7), policy.Sign)
}

func TestEverythingIsHeldAfterTheEndDate(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.SetPolicy("valid_until = " + f.Now.Format(time.DateOnly))
	f.Wait(time.Hour - time.Millisecond)
	f.Expect(f.Pay(1), policy.Sign)
	f.Wait(time.Millisecond)
	signApproved(t, f, f.Pay(2), policy.Ended)
	f.Wait(-time.Hour)
	f.Expect(f.Pay(3), policy.Hold, policy.Ended)
	assert.Contains(t, limitsText(t, f), "Signing: ended")
}
