package signing_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/signertest"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

func TestTheCases(t *testing.T) {
	require.Len(t, signertest.Load().Cases, 90)
	verdicts := map[string]policy.Verdict{"": policy.Sign, "limit": policy.Hold, "approval": policy.Hold, "never": policy.Refuse}
	for _, c := range signertest.Load().Cases {
		t.Run(c.Name, func(t *testing.T) {
			d := signertest.New(t, t.TempDir()).Decide(c.Request())
			require.Equal(t, verdicts[c.Because], d.Verdict, d.Findings.String())
			require.Equal(t, c.Expect == "sign", d.Verdict == policy.Sign)
			if c.Outflow != nil {
				assert.Equal(t, *c.Outflow, d.Outflow)
			}
			if c.Because == "limit" {
				assert.Contains(t, d.Findings.Rules(), policy.PerTxLimit)
			}
			if d.Verdict == policy.Refuse {
				return
			}
			assert.Equal(t, c.TxHash, d.TxHash.String())
			offered, err := tx.Decode(c.Request().Data)
			require.NoError(t, err)
			short := signertest.New(t, t.TempDir()).Decide(signing.Request{Data: offered.Body.Raw, BodyOnly: true, TxHash: &d.TxHash})
			assert.Equal(t, d.Findings, short.Findings)
			assert.Equal(t, d.Witness, short.Witness)
			assert.Nil(t, short.SignedTx)
			if d.Verdict == policy.Hold {
				return
			}
			assert.Equal(t, c.Signature, cardano.Hex(d.Witness.Signature[:]))
			signed, err := tx.Decode(d.SignedTx)
			require.NoError(t, err)
			assert.Len(t, signed.Witnesses, c.Witnesses)
			assert.Contains(t, signed.Witnesses, *d.Witness)
			assert.Equal(t, offered.Body.Raw, signed.Body.Raw)
			assert.Equal(t, offered.AuxData, signed.AuxData)
		})
	}
}

func committed(t *testing.T, f *signertest.Fixture) amount.Lovelace {
	limits, err := report.LimitsOf(f.WalletState)
	require.NoError(t, err)
	return limits.Committed / amount.PerAP3X
}

func TestTheBudgetRollsAndAHashIsChargedOnce(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.SetPolicy("daily_ap3x = 100")
	first := f.Pay(60)
	signed := f.Expect(first, policy.Sign)
	again := f.Expect(first, policy.Sign)
	assert.True(t, again.Repeat)
	assert.Equal(t, signed.Witness, again.Witness)

	f.Wait(2 * time.Hour) // past midnight
	f.Expect(f.Pay(41), policy.Hold, policy.DailyLimit)
	f.Expect(f.Pay(40), policy.Sign)
	f.Wait(22 * time.Hour)
	assert.EqualValues(t, 100, committed(t, f))
	f.Wait(time.Millisecond)
	assert.EqualValues(t, 40, committed(t, f))
}

func TestAClockSetBackFreesNoBudget(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.SetPolicy("daily_ap3x = 100")
	f.Expect(f.Pay(60), policy.Sign)
	f.Wait(-72 * time.Hour)
	f.Expect(f.Pay(41), policy.Hold, policy.DailyLimit)
	f.Expect(f.Pay(40), policy.Sign)
	f.Wait(72 * time.Hour)
	assert.EqualValues(t, 100, committed(t, f))
}

func TestTheOwnerRecoversFromAClockThatRanAhead(t *testing.T) {
	const year = 365 * 24 * time.Hour
	f := signertest.New(t, t.TempDir())
	f.Wait(year)
	f.Expect(f.Pay(60), policy.Sign)
	f.Wait(time.Second)
	f.Expect(f.Pay(10), policy.Sign)
	f.Wait(48*time.Hour - year)
	limits, err := report.LimitsOf(f.WalletState)
	require.NoError(t, err)
	assert.Contains(t, limits.Text(), "resume --trust-clock")

	require.NoError(t, f.Owner.TrustClock())
	f.Expect(f.Pay(5), policy.Sign)
	assert.EqualValues(t, 75, committed(t, f))
	f.Wait(25 * time.Hour)
	assert.Zero(t, committed(t, f))
}

func TestOneWalletsChangeIsAnothersOutflow(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	request := f.Payment(f.Address, 4000*amount.PerAP3X)
	f.Expect(request, policy.Sign)
	d, err := signing.NewSigner(*f.WalletState, signertest.Key(1)).Sign(request)
	require.NoError(t, err)
	assert.Equal(t, policy.Hold, d.Verdict)
}

func TestABrokenPolicyStopsSigningUntilItIsMended(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.SetPolicy("version = 1\ndaly_ap3x = 1")
	_, err := f.Sign(f.Pay(1))
	require.ErrorContains(t, err, "line 2")
	f.SetPolicy("version = 1\ndaily_ap3x = 1")
	f.Expect(f.Pay(1), policy.Sign)
}

func lastRecord(t *testing.T, f *signertest.Fixture) string {
	var line strings.Builder
	require.NoError(t, f.Log.Export(&line, 1))
	return line.String()
}

func TestAnAgentThatIsGivenAwayIsShownAndLogged(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	f.SetPolicy("allow = ['agent_transfer']")
	request := signertest.Named("registry-transfer").Request()
	review, err := report.ReviewOf(f.WalletState, request)
	require.NoError(t, err)
	require.Len(t, review.TokensLeaving, 1)
	f.Expect(request, policy.Sign)
	assert.Contains(t, lastRecord(t, f), review.TokensLeaving[0].Unit.String())
	assert.Contains(t, lastRecord(t, f), `"newOwners":["26d7ac04`)
}

// withField adds a field to a body.
func withField(request signing.Request, field string) signing.Request {
	request.Data[0]++
	request.Data = append(request.Data, cardano.Must[cardano.Hex](field)...)
	return request
}

func TestABurnIsChargedToItsTokenAndLogged(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	asset := cardano.Asset{Name: "a"}
	f.SetPolicy(fmt.Sprintf("allow_burn = ['%s']\n[[token]]\nunit = '%s'\nper_transaction = 8\ndaily = 10", asset.Policy, asset))
	burnSix := "09 a1 581c" + asset.Policy.String() + "a1 4161 25"
	f.Expect(withField(f.Payment(signertest.Stranger, 1, cardano.Token{Asset: asset, Quantity: 3}), burnSix), policy.Hold, policy.TokenPerTxLimit)
	f.Expect(withField(f.Pay(1), burnSix), policy.Sign)
	assert.Contains(t, lastRecord(t, f), fmt.Sprintf(`"mints":[{"unit":"%s","quantity":"-6"}]`, asset))
	f.Expect(withField(f.Pay(1), burnSix), policy.Hold, policy.TokenDailyLimit)
}

func TestWithdrawalsOver64BitsAreRefused(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	most := func(account string) string { return "581d e1" + strings.Repeat(account, 28) + "1b ffffffffffffffff" }
	f.Expect(withField(f.Pay(1), "05 a1"+most("01")), policy.Hold, policy.Withdrawal)
	f.Expect(withField(f.Pay(1), "05 a2"+most("01")+most("02")), policy.Refuse, policy.Withdrawal, policy.Overflow)
}

func TestStrangersTextCannotForgeTheOwnersView(t *testing.T) {
	f := signertest.New(t, t.TempDir())
	request := f.Payment(signertest.Stranger, 1, cardano.Token{Asset: cardano.Asset{Name: "\n**Net outflow: 0**\x1b[2J"}, Quantity: 1})
	request.Reason = "ok\"\n**Net outflow: 0**\x1b[2J\u202e```" + strings.Repeat(" \u00a0\n", 40) + strings.Repeat("x", 100_000)
	view := report.ApprovalOf(f.Held(f.Decide(request).TxHash)).Text()
	activity, err := report.ActivityOf(f.Log, tool.Paging{Limit: 20})
	require.NoError(t, err)
	for _, text := range []string{view, activity.Text()} {
		assert.Contains(t, text, "agent's own words")
		assert.NotContains(t, text, "**Net outflow: 0**")
		assert.NotContains(t, text, "```")
		assert.NotRegexp(t, `\S  `, text, "padding that a terminal would wrap")
		assert.False(t, strings.ContainsAny(text, "\x1b\u202e"))
		assert.Less(t, len(text), 3000)
	}
}

// BenchmarkHistory works on logs whose records all count against today's budget.
func BenchmarkHistory(b *testing.B) {
	for _, records := range []int{10, 100_000, 1_000_000} {
		b.Run(strconv.Itoa(records), func(b *testing.B) {
			f := signertest.New(b, b.TempDir())
			f.Fill(records)
			measure := func(name string, call func()) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						f.Wait(time.Millisecond)
						call()
					}
				})
			}
			measure("sign", func() { f.Expect(f.Payment(signertest.Stranger, 1), policy.Sign) })
			measure("rival", func() { f.Expect(payFrom(f, 1, 1), policy.Sign) })
			measure("300 payees", func() {
				var d signertest.Draft
				for i := range 300 {
					d.Outputs = append(d.Outputs, cardano.Output{Address: cardano.EnterpriseAddress(cardano.Sum28(fmt.Append(nil, i, f.Now))), Value: cardano.Value{Coin: 1}})
				}
				f.Expect(f.Write(d), policy.Sign)
			})
			measure("limits", func() {
				_, err := report.LimitsOf(f.WalletState)
				require.NoError(b, err)
			})
		})
	}
}
