package policy_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/signertest"
)

// example is the commented file in the docs.
func example(t testing.TB) string {
	page, err := os.ReadFile("../../../docs/policy.md")
	require.NoError(t, err)
	return string(regexp.MustCompile("(?s)```toml\n(.*?)```").FindSubmatch(page)[1])
}

func TestTheExampleInTheDocs(t *testing.T) {
	p, err := policy.Parse(example(t))
	require.NoError(t, err)
	assert.Equal(t, amount.Lovelace(50_000_000), p.PerTx)
	assert.Equal(t, amount.Lovelace(200_000_000), p.Daily)
	assert.Equal(t, amount.Lovelace(25_500_000), *p.HoldAbove)
	assert.Equal(t, 3*time.Hour, p.MaxLifetime)
	assert.Equal(t, []policy.Rule{policy.AgentDeregistration}, p.Allow)
	assert.Equal(t, amount.Lovelace(2000_000_000), *p.Monthly)
	assert.Equal(t, time.Date(2031, time.January, 1, 0, 0, 0, 0, time.UTC), p.Ends)
	assert.Len(t, p.Payees, 2)
	assert.Len(t, p.PayeeLimits, 1)
	for asset, limit := range p.Tokens {
		assert.Equal(t, "Credit", asset.Name)
		assert.Equal(t, []cardano.Hash28{asset.Policy}, p.AllowMint)
		assert.Equal(t, policy.TokenLimit{PerTx: 1000, Daily: 5000}, limit)
	}
	assert.Len(t, p.Tokens, 1)
}

func TestAmountsAreExactHoweverTheyAreWritten(t *testing.T) {
	for text, want := range map[string]amount.Lovelace{
		`daily_ap3x = 1_000`:                   1_000_000_000,
		`Daily_AP3X="0.000001"`:                1,
		`daily_ap3x = 18446744073709.551615`:   1<<64 - 1,
		"# note\r\n\tdaily_ap3x = +2.5 # \r\n": 2_500_000,
	} {
		p, err := policy.Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, p.Daily, text)
	}
}

func TestAMistakeIsGivenWithItsLine(t *testing.T) {
	token := "[[token]]\nunit = '" + strings.Repeat("ab", 28) + "'\nper_transaction = 1\ndaily = 2\n"
	payee := "[[payee]]\naddress = '" + signertest.Stranger.String() + "'\n"
	for text, want := range map[string]string{
		payee:                         "line 1: this [[payee]] has no limit",
		"\n[[payee]]\ndaily_ap3x = 1": "line 2: this [[payee]] lacks address",
		strings.Repeat(payee+"daily_ap3x = 1\n", 2): "line 4: this payee already has limits",
		"\n\nvalid_until = 2027-03-31T18:00:00":     "line 3: valid_until: must be a date",
		"\nvalid_until = '31/03/2027'":              "line 2: valid_until: must be a date",
		"\nvalid_until = 2027":                      "line 2: valid_until: must be a date",
		"\ndaily_ap3x = 2027-03-31":                 "line 2: daily_ap3x: ",
		"\nstatements = ['bytes']":                  "line 2: statements: the kinds are",
		"version = 1\n\ndaily = 5":                  `line 3: unknown key "daily"`,
		"version = 2":                               "line 1: version: this program reads version 1",
		"\ndaily_ap3x = -5":                         "line 2: daily_ap3x: must not be negative",
		"\ndaily_ap3x = 0.0000001":                  "line 2: daily_ap3x: 0.0000001 has more than 6 decimals",
		"\ndaily_ap3x = inf":                        "line 2: daily_ap3x: must be a plain decimal",
		"\ndaily_ap3x = '1,000'":                    "line 2: daily_ap3x: a comma is ambiguous",
		"\ndaily_ap3x = 1,000":                      "line 2: not valid TOML: a number takes no comma",
		"\ndaily_ap3x = 1 000":                      "line 2: not valid TOML: a number takes no comma, space",
		"\ndaily_ap3x = 5 AP3X":                     "line 2: not valid TOML: a number takes no comma, space or unit",
		"\ndaily_ap3x = [5]":                        "line 2: daily_ap3x: must be a number",
		"\ndaily_ap3x = true":                       "line 2: daily_ap3x: must be a number",
		"daily_ap3x = 1\nDAILY_AP3X = 900":          "line 2: daily_ap3x was already given on line 1",
		"daily_ap3x = 1\ndaily_ap3x = 900":          "line 2: ",
		"\nnetwork = “testnet”":                     "line 2: not valid TOML: it has curly quotes",
		"payees = [addr1vx4va]":                     "line 1: not valid TOML: put an address or any other text in quotes",
		"payees = [\n  addr1vx4va, # shop\n]":       "line 2: not valid TOML: put an address",
		"network = testnet":                         "line 1: not valid TOML: put an address",
		"payees = [\n\n'addr1nonsense',\n]":         "line 3: payees: ",
		"allow = ['vote',\n'invalid_flag']":         "line 2: allow: only these",
		"allow = ['unbounded_collateral']":          "line 1: allow: only these",
		"allow = ['daily_limit']":                   "line 1: allow: only these",
		"allow_mint = ['abcd']":                     "line 1: allow_mint: must be 56 hex digits",
		"\nmax_lifetime = '2h'":                     "line 2: max_lifetime needs the network",
		"max_lifetime = 7200":                       "line 1: max_lifetime: must be a length of time",
		"demote_after = 0":                          "line 1: demote_after: must be a whole number from 1",
		"\n[limits]":                                `line 2: unknown table "limits"`,
		"\n[[token]]\ndaily = 1":                    "line 2: this [[token]] lacks unit",
		token + token:                               "line 5: token abab",
		token + "payees = []":                       "line 5: payees must come before the first [[token]]",
		"a = " + strings.Repeat("[", 1_000_000):     "line 1: ",
		"a = " + strings.Repeat("{a=", 1_000_000):   "line 1: ",
	} {
		_, err := policy.Parse(text)
		require.ErrorContains(t, err, want)
	}
}

func TestVariablesSetTheLimitsAndOnlyTightenAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.toml")
	source := policy.NewSource(config.Config{PolicyFile: path, PerTx: new(amount.Lovelace(900_000_000)), Daily: new(amount.Lovelace(1))})
	p, err := source.Current()
	require.NoError(t, err)
	assert.Equal(t, []amount.Lovelace{900_000_000, 1}, []amount.Lovelace{p.PerTx, p.Daily})

	require.NoError(t, os.WriteFile(path, []byte("\ufeffper_transaction_ap3x = 7\r\ndaily_ap3x = 8\r\n"), 0o600))
	p, err = source.Current()
	require.NoError(t, err)
	assert.Equal(t, []amount.Lovelace{7_000_000, 1}, []amount.Lovelace{p.PerTx, p.Daily})
}

func TestALostOrEmptyFileIsNeverTheDefault(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.toml")
	_, err := policy.NewSource(config.Config{PolicyFile: path, PolicyNamed: true}).Current()
	require.ErrorContains(t, err, "cannot be read")

	source := policy.NewSource(config.Config{PolicyFile: path, Network: "mainnet"})
	for text, cause := range map[string]string{"\n": "is empty", "network = 'testnet'": "Make them agree"} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err = source.Current()
		require.ErrorContains(t, err, cause)
	}
	require.NoError(t, os.WriteFile(path, []byte("daily_ap3x = 1"), 0o600))
	_, err = source.Current()
	require.NoError(t, err)
	require.NoError(t, os.Remove(path))
	_, err = source.Current()
	require.ErrorContains(t, err, "has gone")

	require.NoError(t, os.Symlink("nowhere", path))
	_, err = policy.NewSource(config.Config{PolicyFile: path}).Current()
	require.ErrorContains(t, err, "cannot be read")
}

// FuzzParse also checks that no file permits the "never" row or an unknown cost.
func FuzzParse(f *testing.F) {
	f.Add(example(f))
	f.Add("payees = []\nallow = 'Donation'\n'daily_ap3x' = 1e3\nallow_burn = [[1], {a.b = 2}]")
	f.Add(permissive)
	wallet := effects.Wallet{Address: signertest.Load().Address}
	var forbidden []*effects.Effects
	for _, name := range []string{"is-valid-false", "testnet-recipient", "collateral-without-total", "collateral-return-to-foreign", "stake-registrations-implicit-deposits"} {
		offered, err := effects.Decode(signertest.Named(name).Request().Data, false)
		require.NoError(f, err)
		forbidden = append(forbidden, wallet.Effects(offered))
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := policy.Parse(text)
		if err != nil {
			require.NotContains(t, err.Error(), "\n")
			return
		}
		for _, e := range forbidden {
			require.NotEqual(t, policy.Sign, p.Judge(e, policy.Past{}).Verdict())
		}
	})
}
