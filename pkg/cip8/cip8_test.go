package cip8_test

import (
	"bytes"
	"crypto/ed25519"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/cip8"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

var (
	secret  = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	public  = []byte(secret[ed25519.SeedSize:])
	keyHash = cardano.Sum28(public)
	key     = cip8.EncodeKey(public)
	own     = cardano.BaseAddress(keyHash, cardano.Hash28{1})
	hello   = []byte("hello")
)

func sign(address cardano.Address, payload []byte) []byte {
	m := cip8.Message{Address: address, Payload: payload}
	return m.Encode(ed25519.Sign(secret, m.SignedBytes()))
}

func TestEveryFormOfAGoodSignatureVerifies(t *testing.T) {
	reward, err := cardano.AddressFromBytes(append([]byte{0xe1}, keyHash[:]...))
	require.NoError(t, err)
	digest := cardano.Sum28(hello)
	for name, signature := range map[string][]byte{
		"plain":         sign(own, hello),
		"tagged":        append(wire.Tag(nil, 18), sign(own, hello)...),
		"stake address": sign(reward, hello),
		"detached":      bytes.Replace(sign(own, hello), wire.Bytes(nil, hello), []byte{wire.Null}, 1),
		"hashed":        bytes.Replace(sign(own, digest[:]), []byte("hashed\xf4"), []byte("hashed\xf5"), 1),
	} {
		for _, form := range [][]byte{key, public} {
			signed, err := cip8.Verify(signature, form, hello)
			require.NoError(t, err, name)
			require.Equal(t, public, signed.PublicKey[:])
			require.Equal(t, name == "hashed", signed.Hashed)
		}
		_, err := cip8.Verify(signature, key, []byte("other"))
		require.Error(t, err, name)
	}
}

func TestABadSignatureSaysWhy(t *testing.T) {
	for cause, signature := range map[string][]byte{
		"not made by this key":     bytes.Replace(sign(own, hello), hello, []byte("jello"), 1),
		"does not control":         sign(cardano.BaseAddress(cardano.Hash28{1}, keyHash), hello),
		"does not control the":     sign(cardano.ScriptAddress(keyHash), hello),
		"names no address":         sign(cardano.Address{}, hello),
		"does not carry":           bytes.Replace(sign(own, hello), wire.Bytes(nil, hello), []byte{wire.Null}, 1),
		"signature cannot be read": key,
	} {
		_, err := cip8.Verify(signature, key, nil)
		require.ErrorContains(t, err, cause)
	}
}

func FuzzOnlyWhatWasSignedVerifies(f *testing.F) {
	f.Add(sign(own, hello), key)
	f.Fuzz(func(t *testing.T, signature, key []byte) {
		if signed, err := cip8.Verify(signature, key, nil); err == nil {
			require.Equal(t, cip8.Message{Address: own, Payload: hello}, signed.Message)
		}
	})
}
