package keystore

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sealedFile(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "key.json")
	require.NoError(t, Create(path, Wallet{Address: address, Account: 3, AccountKey: []byte("the key")}.Seal("correct horse")))
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestASealedKeyOpensOnlyWithItsPassphraseAndItsAccount(t *testing.T) {
	content := sealedFile(t)
	assert.NotContains(t, content, hex.EncodeToString([]byte("the key")))
	unseal := func(content, passphrase string) ([]byte, error) {
		wallet, err := Parse([]byte(content))
		if err != nil {
			return nil, err
		}
		return wallet.Unseal(passphrase)
	}
	key, err := unseal(content, "correct horse")
	require.NoError(t, err)
	assert.Equal(t, "the key", string(key))

	_, err = unseal(content, "Correct horse")
	require.ErrorIs(t, err, ErrWrongPassphrase)
	_, err = unseal(strings.Replace(content, `"account": 3`, `"account": 4`, 1), "correct horse")
	require.ErrorIs(t, err, ErrWrongPassphrase)
	_, err = unseal(strings.Replace(content, `"memoryKiB": 65536`, `"memoryKiB": 4000000000`, 1), "correct horse")
	require.ErrorIs(t, err, ErrDamaged)
}
