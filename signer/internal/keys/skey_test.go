package keys_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha512"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/signer/internal/keys"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

func TestACardanoCLIKeyFileIsReadOrNamedByItsType(t *testing.T) {
	seed := bytes.Repeat([]byte{7}, ed25519.SeedSize)
	private, expanded := ed25519.NewKeyFromSeed(seed), sha512.Sum512(seed)
	expanded[0], expanded[31] = expanded[0]&248, expanded[31]&63|64
	file := func(kind string, key []byte) string {
		return fmt.Sprintf("\ufeff{\r\n\"type\": %q,\r\n\"description\": \"\",\r\n\"cborHex\": \"%x\"\r\n}\r\n", kind, wire.Bytes(nil, key))
	}
	plain, path := file("PaymentSigningKeyShelley_ed25519", seed), filepath.Join(t.TempDir(), "payment.skey")
	require.NoError(t, os.WriteFile(path, []byte(plain), 0o600))
	t.Setenv(keys.EnvAddress, cardano.EnterpriseAddress(cardano.Sum28(private[32:])).String())
	for _, given := range []string{path, plain, file("PaymentExtendedSigningKeyShelley_ed25519_bip32", append(expanded[:], make([]byte, 64)...))} {
		t.Setenv(keys.EnvPrivateKey, given)
		key, err := keys.FromEnvironment()
		require.NoError(t, err)
		hash := cardano.Hash32{1}
		assert.Equal(t, [64]byte(ed25519.Sign(private, hash[:])), key.Sign(hash).Signature)
	}
	for given, cause := range map[string]string{
		file("PaymentVerificationKeyShelley_ed25519", seed): "of type PaymentVerificationKeyShelley_ed25519, not a payment signing key",
		file("StakeSigningKeyShelley_ed25519", seed):        "of type StakeSigningKeyShelley_ed25519",
		file("PaymentSigningKeyShelley_ed25519", seed[1:]):  "wrong length",
	} {
		t.Setenv(keys.EnvPrivateKey, given)
		_, err := keys.FromEnvironment()
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "0707")
	}
	_, err := keys.DeriveAccount(plain, 0)
	require.ErrorContains(t, err, "not a mnemonic")
	assert.Error(t, keys.RefuseMisplaced([]string{plain}))
}
