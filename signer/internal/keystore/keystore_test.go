package keystore

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const address = "addr1qyqt0pru382hy9vjlsxv3ye02z50sfvt8xunscg5pgden77z73dpdfng2ctw2ekqplqgrljelz7h4dneac27nn3qx3rqrhqvwd"

func TestAKeyFileIsPrivateAndNeverOverwritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "key.json")
	wallet := Wallet{Address: address, Account: 4, AccountKey: []byte{1, 2, 3}, Place: File}
	require.NoError(t, Create(path, wallet))
	require.ErrorContains(t, Create(path, Wallet{Address: "addr1second", AccountKey: []byte{4}, Place: File}), "never overwritten")

	for name, mode := range map[string]os.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		info, err := os.Stat(name)
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm())
	}
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.JSONEq(t, `{"version": 1, "address": "`+address+`", "account": 4, "place": "file", "accountKey": "010203"}`, string(content))
	opened, err := Parse(content)
	require.NoError(t, err)
	assert.Equal(t, wallet, opened)
}

func TestABadKeyFileIsRefusedWithoutBeingQuoted(t *testing.T) {
	for content, cause := range map[string]string{
		``:                                "damaged",
		`c0ffee`:                          "damaged",
		`{"accountKey": "c0ffee"}`:        "damaged",
		`{"version": 1, "place": "file"}`: "damaged",
		`{"version": 1, "accountKey": "c0ffeez"}`:                 "damaged",
		`{"version": 1, "address": "c0ffee", "accountKey": "01"}`: "damaged",
		`{"version": 3, "accountKey": "c0ffee"}`:                  "upgrade vector-signer",
	} {
		_, err := Parse([]byte(content))
		require.ErrorContains(t, err, cause, content)
		assert.NotContains(t, err.Error(), "c0ffee")
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"version": 1, "address": "` + address + `", "place": "file", "accountKey": "010203"}`))
	f.Add([]byte(`{"version": 1, "address": "` + address + `", "place": "keychain"}`))
	f.Add([]byte(sealedFile(f)))
	f.Fuzz(func(t *testing.T, content []byte) {
		if wallet, err := Parse(content); err != nil {
			assert.Regexp(t, `^it (is damaged|has format \d+ and)`, err.Error())
		} else {
			assert.True(t, wallet.Place == Keychain || wallet.sealed.usable() || len(wallet.AccountKey) > 0)
		}
	})
}
