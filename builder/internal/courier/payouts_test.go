package courier

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

var (
	alice, bob = cardano.EnterpriseAddress(cardano.Sum28([]byte("a"))), cardano.EnterpriseAddress(cardano.Sum28([]byte("b")))
	withPayees = strings.NewReplacer("@A", alice.String(), "@B", bob.String(), "@S", cardano.ScriptAddress(cardano.Hash28{}).String())
)

func readText(t *testing.T, text string) ([]Payment, error) {
	path := filepath.Join(t.TempDir(), "payouts.csv")
	require.NoError(t, os.WriteFile(path, []byte(withPayees.Replace(text)), 0o600))
	return ReadPayouts(path)
}

func TestPayoutsAreReadAsSpreadsheetsSaveThem(t *testing.T) {
	for _, text := range []string{
		"address,amount,memo\n@A,1234.5,Café\n@B,2.125,\n",
		"\ufeffADDRESS;Amount (AP3X);Memo\r\n@A;1.234,50;Café\r\n@B;2,125;\r\n",
		"sep=;\nPayouts for \"May;;\n;;\nName;Memo; Amount ;Address\nAl; Café ;1\u00a0234,5 AP3X;@A\n;;;\n\nBo;;2,1250;@B",
		"address\tamount\tmemo\r@A\t1,234.5\tCafé\r@B\t2.125\r",
		"address, amount, memo, currency\n\"@A\", \"1,234.50\", Café, ap3x,\n@B, 2.125\n",
	} {
		payments, err := readText(t, text)
		require.NoError(t, err, text)
		for i := range payments {
			payments[i].Source = ""
		}
		assert.Equal(t, []Payment{
			{To: Payee{Address: alice}, Value: cardano.Value{Coin: 1_234_500_000}, Memo: "Café"},
			{To: Payee{Address: bob}, Value: cardano.Value{Coin: 2_125_000}},
		}, payments, text)
	}
}

func TestABadPayoutIsNamedByItsLine(t *testing.T) {
	for text, complaint := range map[string]string{
		"address;amount\n@A;1,234\n":                "line 2: the amount is ambiguous",
		"address;amount\n@A;1,5\n\n@B;1.234\n":      "line 4: the amount is ambiguous",
		"address,amount\n@A,\"1,234\"\n":            "line 2: the amount is ambiguous",
		"address,amount\n@A,\"1,5\"\n@B,1.234\n":    "line 3: the amount is ambiguous",
		"address,amount\n@A,12,5\n":                 "line 2: it has more cells",
		"address,amount,memo\n@A,1,500,\n":          "line 2: it has more cells",
		"Title\naddress,amount\n@A,5\nSECRET,5\n":   "line 4: the address is not",
		"address,amount\n@S,5\n":                    "line 2: the address is a script's",
		"address,amount\n@A,-5\n@B,SECRET\n":        "2 row(s) need mending:\nline 2: the amount must be a positive",
		"address,amount\n@A,1.23E+11\n":             "line 2: the amount must be a positive",
		"address,amount\n@A,\n":                     "line 2: the amount must be a positive",
		"address,amount\n@A,0.00\n":                 "line 2: the amount is zero",
		"address,amount\n@A,1.1234567\n":            "line 2: the amount has more than 6 decimals",
		"address,amount,token\n@A,5,SECRET\n":       "line 2: it names a currency or token",
		"address,amount,memo\n@A,5,Caf\xe9\n":       "line 2: the memo is not UTF-8",
		"address,amount,memo\n@A,5,a\x01\n":         "line 2: the memo has a control character",
		"address,amount,memo\n@A,5,\"SECRET\n":      "line 2 has a quote",
		"address,amount,memo\n@A,5,\"a\n@B,5,b\"\n": "line 2: a quote in it runs on",
		"address,amount,Amount\n@A,5,6\n":           "line 1 names the address, amount or memo column twice",
		"address,amount (lovelace)\n@A,5000000\n":   "is a header with the columns",
		"SECRET":           "is a header with the columns",
		"address,amount\n": "no rows",
	} {
		_, err := readText(t, text)
		require.ErrorContains(t, err, complaint, text)
		assert.NotContains(t, err.Error(), "SECRET")
	}
	_, err := ReadPayouts(t.TempDir())
	assert.ErrorContains(t, err, "not an ordinary file")
}

func FuzzPayouts(f *testing.F) {
	f.Add(withPayees.Replace("Title\naddress;amount;memo\n@A;1.234,5;\"a\"\n@B;2\n"))
	f.Fuzz(func(t *testing.T, text string) {
		payments, _ := parsePayouts(text)
		for _, payment := range payments {
			assert.NotEmpty(t, payment.To.String())
			assert.NotEqual(t, amount.Lovelace(0), payment.Value.Coin)
		}
	})
}
