package signing_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/wire"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/signertest"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

func TestAnApprovalLastsAsLongAsThePolicySays(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.SetPolicy("hold_for = '1h'")
	wanted, late := f.Pay(150), f.Pay(151)
	hash, lateHash := f.Expect(wanted, policy.Hold, policy.PerTxLimit).TxHash, f.Decide(late).TxHash
	f.Wait(59 * time.Minute)
	require.NoError(t, f.Owner.Approve(f.Held(hash)))
	require.NoError(t, f.Owner.Approve(f.Held(lateHash)))
	f.Expect(f.Pay(152), policy.Hold, policy.PerTxLimit)

	f.Wait(59 * time.Minute)
	assert.True(t, f.Expect(wanted, policy.Sign, policy.PerTxLimit).Approved)
	assert.EqualValues(t, 150, committed(t, f))
	f.Wait(time.Minute)
	f.Expect(late, policy.Hold, policy.PerTxLimit)
}

func TestAWrongClockKeepsNoApprovalOpen(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for name, steps := range map[string]struct{ before, after time.Duration }{
		"set back after the approval": {0, -24 * time.Hour},
		"ahead before the hold":       {year, 24 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			f := signertest.New(t, t.TempDir())
			f.Wait(steps.before)
			f.Expect(f.Pay(1), policy.Sign)
			f.Wait(-steps.before)
			request := f.Pay(150)
			held := f.Decide(request)
			assert.Equal(t, f.Now.Add(24*time.Hour), time.Time(held.HeldUntil))
			require.NoError(t, f.Owner.Approve(f.Held(held.TxHash)))
			f.Wait(steps.after)
			f.Expect(request, policy.Hold, policy.PerTxLimit)
		})
	}
}

func TestAClockSetBackRevivesNoApproval(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	request := f.Pay(150)
	require.NoError(t, f.Owner.Approve(f.Held(f.Decide(request).TxHash)))
	f.Wait(25 * time.Hour)
	f.Expect(f.Pay(1), policy.Sign)
	f.Wait(-25 * time.Hour)
	f.Expect(request, policy.Hold, policy.PerTxLimit)
}

func TestAskingAgainDoesNotProlongAHold(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	request := f.Pay(150)
	first := f.Decide(request)
	waiting := f.Held(first.TxHash)
	f.Wait(12 * time.Hour)
	assert.Equal(t, first.HeldUntil.String(), f.Decide(request).HeldUntil.String())
	f.Wait(12 * time.Hour)
	require.ErrorContains(t, f.Owner.Approve(waiting), "no longer waits")
}

func TestADenialOutlastsAnApprovalAndALooserPolicy(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	request := f.Pay(150)
	waiting := f.Held(f.Decide(request).TxHash)
	require.NoError(t, f.Owner.Approve(waiting))
	require.NoError(t, f.Owner.Deny(waiting))
	f.SetPolicy("per_transaction_ap3x = 200")
	f.Wait(48 * time.Hour)
	f.Expect(request, policy.Refuse, policy.Denied)
	f.Expect(f.Pay(150), policy.Sign)
}

func TestAnApprovalLiftsNoRefusal(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	request := signertest.Named("registry-transfer").Request()
	require.NoError(t, f.Owner.Approve(f.Held(f.Decide(request).TxHash)))
	failing := signertest.Named("registry-transfer").Request()
	failing.Data[len(failing.Data)-2] = 0xf4
	f.Expect(failing, policy.Refuse, policy.InvalidFlag, policy.AgentTransfer)

	require.NoError(t, signing.Pause(f.Log, audit.ByAgent, ""))
	f.Expect(request, policy.Refuse, policy.Paused, policy.AgentTransfer)
	f.Expect(f.Pay(1), policy.Refuse, policy.Paused)
	require.NoError(t, f.Owner.Resume())
	f.Expect(request, policy.Sign, policy.AgentTransfer)
}

func TestTenDifferentFailuresInAnHourDemote(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.Decide(f.Pay(101))
	f.Wait(61 * time.Minute)
	repeated := f.Pay(102)
	for i := range amount.Lovelace(8) {
		f.Decide(repeated)
		f.Decide(f.Pay(103 + i))
	}
	f.Expect(f.Pay(1), policy.Sign)
	f.Decide(signertest.Named("trailing-byte").Request())
	f.Wait(48 * time.Hour)

	small := f.Pay(1)
	require.NoError(t, f.Owner.Approve(f.Held(f.Expect(small, policy.Hold, policy.Demoted).TxHash)))
	f.Expect(small, policy.Sign, policy.Demoted)
	require.NoError(t, f.Owner.Resume())
	f.Expect(f.Pay(1), policy.Sign)

	f.SetPolicy("demote_after = 1")
	f.Decide(f.Pay(101))
	f.Expect(f.Pay(1), policy.Hold, policy.Demoted)
}

func TestHoldsAreCapped(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.SetPolicy("demote_after = 100")
	for i := range amount.Lovelace(signing.MaxHolds) {
		request := f.Pay(102 + i)
		request.Reason = strings.Repeat("x", 100)
		f.Expect(request, policy.Hold, policy.PerTxLimit)
	}
	f.Expect(f.Pay(101), policy.Refuse, policy.PerTxLimit, policy.TooManyHolds)
	review, err := f.Review(f.Pay(101))
	require.NoError(t, err)
	assert.Equal(t, policy.Refuse, review.Verdict)
	f.Expect(f.Pay(1), policy.Sign)
	activity, err := report.ActivityOf(f.Log, tool.Paging{Limit: 20})
	require.NoError(t, err)
	assert.Len(t, activity.Holds, signing.MaxHolds)
	assert.Less(t, len(activity.Text()), 10_000)
	f.Wait(24 * time.Hour)
	f.Expect(f.Pay(101), policy.Hold, policy.PerTxLimit)
}

func TestTheOwnerSeesApprovalsPassATokensDailyLimit(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	token := cardano.Token{Asset: cardano.Asset{Name: "a"}, Quantity: 6}
	f.SetPolicy(fmt.Sprintf("payees = []\n[[token]]\nunit = '%s'\nper_transaction = 10\ndaily = 10", token.Asset))
	first := f.Expect(f.Payment(signertest.Stranger, 1, token), policy.Hold, policy.UnlistedPayee).TxHash
	second := f.Expect(f.Payment(signertest.Stranger, 2, token), policy.Hold, policy.UnlistedPayee).TxHash
	require.NoError(t, f.Owner.Approve(f.Held(first)))
	assert.NotContains(t, report.ApprovalOf(f.Held(first)).Question(), "daily")
	assert.Contains(t, report.ApprovalOf(f.Held(second)).Question(), policy.TokenDailyLimit)
}

// rebuilt is the same payment as one of Fixture.Pay, on another input and with a fee.
func rebuilt(f *signertest.Fixture, ap3x, fee amount.Lovelace) signing.Request {
	request := f.Pay(ap3x)
	request.Data = wire.Uint(request.Data[:len(request.Data)-1], uint64(fee))
	return request
}

// expiring gives a body the end of its validity.
func expiring(request signing.Request, end time.Time) signing.Request {
	slot := uint64(end.Unix() - network.Mainnet.SystemStart.Unix())
	return withField(request, cardano.Hex(wire.Uint(wire.Uint(nil, 3), slot)).String())
}

func TestAnApprovalIsForThePaymentAndIsUsedOnce(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	held := f.Expect(f.Pay(150), policy.Hold, policy.PerTxLimit)
	again := f.Expect(rebuilt(f, 150, 200_000), policy.Hold, policy.PerTxLimit)
	assert.Equal(t, held.TxHash, again.Hold)
	assert.Equal(t, held.AuditHead, again.AuditHead, "asking again is not logged")
	require.NoError(t, f.Owner.Approve(f.Held(held.TxHash)))

	for name, other := range map[string]signing.Request{
		"amount":   f.Pay(151),
		"payee":    f.Payment(cardano.EnterpriseAddress(cardano.Hash28{1}), 150*amount.PerAP3X),
		"token":    f.Payment(signertest.Stranger, 150*amount.PerAP3X, cardano.Token{Quantity: 1}),
		"fee":      rebuilt(f, 150, amount.PerAP3X+1),
		"metadata": withField(f.Pay(150), "07 5820"+strings.Repeat("11", 32)),
		"signer":   withField(f.Pay(150), "0e 81 581c"+strings.Repeat("11", 28)),
	} {
		d := f.Decide(other)
		assert.Equal(t, d.TxHash, d.Hold, name)
		require.NoError(t, f.Owner.Deny(f.Held(d.TxHash)))
	}
	assert.True(t, f.Expect(rebuilt(f, 150, amount.PerAP3X), policy.Sign, policy.PerTxLimit).Approved)
	assert.EqualValues(t, 151, committed(t, f))
	f.Expect(f.Pay(150), policy.Hold, policy.PerTxLimit)
}

func TestAnApprovalIsNotUsedUpByATransactionThatCannotConfirm(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.SetPolicy("network = 'mainnet'\nmax_lifetime = '3h'")
	hash := f.Expect(expiring(f.Pay(150), f.Now.Add(2*time.Hour)), policy.Hold, policy.PerTxLimit).TxHash
	assert.Contains(t, report.ApprovalOf(f.Held(hash)).Text(), "Expires: "+f.Now.Add(2*time.Hour).Local().Format("2006-01-02 15:04 MST")+" on mainnet\n")
	f.Wait(20 * time.Hour)
	require.NoError(t, f.Owner.Approve(f.Held(hash)))
	_, err := f.Sign(signing.Request{TxHash: &hash})
	assert.Equal(t, signing.Stale, fault.CodeOf(err))

	f.Expect(f.Pay(150), policy.Hold, policy.PerTxLimit, policy.Lifetime)
	f.Expect(expiring(f.Pay(150), f.Now.Add(2*time.Hour)), policy.Sign, policy.PerTxLimit)
}

func TestAnApprovedHoldIsNoStrike(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	hold := func(ap3x amount.Lovelace) cardano.Hash32 { return f.Decide(f.Pay(ap3x)).TxHash }
	for i := range amount.Lovelace(10) {
		require.NoError(t, f.Owner.Approve(f.Held(hold(101+i))))
	}
	f.Expect(f.Pay(1), policy.Sign)

	var waiting []cardano.Hash32
	for i := range amount.Lovelace(10) {
		waiting = append(waiting, hold(201+i))
	}
	f.Wait(2 * time.Hour)
	for _, hash := range waiting {
		limits, err := report.LimitsOf(f.WalletState)
		require.NoError(t, err)
		assert.Equal(t, report.Demoted, limits.Mode)
		require.NoError(t, f.Owner.Approve(f.Held(hash)))
	}
	f.Expect(f.Pay(1), policy.Sign)
}

func TestWhatIsApprovedIsWhatWasShown(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	shown := f.Held(f.Decide(f.Pay(150)).TxHash)
	shown.Hold.Reason = "rent"
	require.ErrorContains(t, f.Owner.Approve(shown), "not what the signer holds")
}
