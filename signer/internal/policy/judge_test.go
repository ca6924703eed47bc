package policy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/signertest"
)

const permissive = `per_transaction_ap3x = 1e12
daily_ap3x = 1e12
allow = ["agent_transfer", "agent_deregistration", "foreign_record", "certificate", "withdrawal", "vote", "proposal", "donation"]
`

func effectsOf(t *testing.T, name string) *effects.Effects {
	wallet := effects.Wallet{Address: signertest.Load().Address, Deployments: config.Deployments("")}
	offered, err := effects.Decode(signertest.Named(name).Request().Data, false)
	require.NoError(t, err)
	return wallet.Effects(offered)
}

func judge(t *testing.T, text, name string, now time.Time) string {
	p, err := policy.Parse(text)
	require.NoError(t, err)
	return policy.JoinRules(p.Judge(effectsOf(t, name), policy.Past{Now: now}).Rules())
}

func TestEachAllowanceLiftsItsOwnRuleOnly(t *testing.T) {
	minted := effectsOf(t, "mint-and-send").Mints[0].Asset
	burnt := effectsOf(t, "burn-tokens").Mints[0].Asset
	payee := effectsOf(t, "payment-array-outputs").Outputs[0].Address
	mint := fmt.Sprintf("allow_mint = ['%s']\n", minted.Policy)
	tokenLimit := func(perTx, daily int) string {
		return fmt.Sprintf("[[token]]\nunit = '%s'\nper_transaction = %d\ndaily = %d", minted, perTx, daily)
	}
	for _, c := range []struct{ policy, name, rules string }{
		{"", "registry-transfer", "agent_transfer"},
		{permissive, "registry-transfer", ""},
		{permissive + "payees = []", "registry-transfer", "unlisted_payee"},
		{"", "registry-deregister", "agent_deregistration"},
		{permissive, "registry-deregister", ""},
		{permissive, "burn-beside-deregister", "burn"},
		{permissive, "registry-update-carries-other-tokens", "token_transfer"},
		{permissive, "stake-delegation", ""},
		{permissive, "reward-withdrawal", ""},
		{permissive, "drep-vote-with-payment-key", ""},
		{permissive, "stake-registrations-implicit-deposits", "unstated_deposit"},
		{permissive, "collateral-without-total", "unbounded_collateral"},
		{permissive, "collateral-return-to-foreign", "foreign_collateral_return"},
		{"allow = 'donation'", "donation-one-lovelace", ""},
		{"allow = 'donation'", "donation-large", "per_transaction_limit, daily_limit"},
		{"allow = 'proposal'", "proposal-deposit-to-foreign-account", "per_transaction_limit, daily_limit"},
		{"", "mint-and-send", "token_transfer, mint"},
		{mint, "mint-and-send", "token_transfer"},
		{"allow = 'own_mint'", "mint-and-send", "token_transfer"},
		{mint + tokenLimit(1e9, 1e9), "mint-and-send", ""},
		{mint + tokenLimit(0, 1e9), "mint-and-send", "token_per_transaction_limit"},
		{mint + tokenLimit(1e9, 0), "mint-and-send", "token_daily_limit"},
		{fmt.Sprintf("allow_mint = '%s'", burnt.Policy), "burn-tokens", "burn"},
		{fmt.Sprintf("allow_burn = '%s'", burnt.Policy), "burn-tokens", ""},
		{"hold_above_ap3x = 12.2", "payment-array-outputs", ""},
		{"hold_above_ap3x = 12.199999", "payment-array-outputs", "hold_above"},
		{"payees = []", "payment-array-outputs", "unlisted_payee"},
		{"payees = []", "registry-register", ""},
		{"", "module-submit", ""},
		{"payees = []", "module-submit", "module_stake"},
		{"payees = []\nallow = 'module_stake'", "module-submit", ""},
		{fmt.Sprintf("payees = ['%s']", strings.ToUpper(payee.String())), "payment-array-outputs", ""},
	} {
		assert.Equal(t, c.rules, judge(t, c.policy, c.name, time.Time{}), "%s under %s", c.name, c.policy)
	}
}

func TestLifetime(t *testing.T) {
	const text = "max_lifetime = '2h'\nnetwork = 'mainnet'"
	expiry := network.Mainnet.SystemStart.Add(time.Duration(*effectsOf(t, "payment-array-outputs").Body.TTL) * time.Second)
	assert.Empty(t, judge(t, text, "payment-array-outputs", expiry.Add(-2*time.Hour)))
	assert.Equal(t, "lifetime", judge(t, text, "payment-array-outputs", expiry.Add(-2*time.Hour-time.Second)))
	assert.Equal(t, "lifetime", judge(t, text, "payment-without-ttl", expiry))
}
