// Package keys derives, loads and uses the wallet's keys. No error from it
// repeats any part of a secret.
package keys

import (
	"crypto/ed25519"
	"crypto/sha512"
	"errors"
	"slices"

	"filippo.io/edwards25519"
	"github.com/btcsuite/btcd/btcutil/bech32"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Key is a payment key with its address, or a co-signing key.
type Key struct {
	public Public
	source string
	// Secrets live in closures, where no formatting verb can reach them.
	sign func(message []byte) []byte
	// coSigner is nil for a key that came without its account.
	coSigner func(Name) *Key
}

// newKey takes an expanded Ed25519 secret: the scalar, then the nonce key.
func newKey(secret []byte, source string) *Key {
	scalar, nonceKey, public := scalarOf(secret[:32]), slices.Clone(secret[32:]), publicOf(secret[:32])
	sign := func(message []byte) []byte {
		nonce := sha512.Sum512(slices.Concat(nonceKey, message))
		commitment := publicOf(nonce[:])
		challenge := sha512.Sum512(slices.Concat(commitment, public, message))
		response := edwards25519.NewScalar().MultiplyAdd(scalarOf(challenge[:]), scalar, scalarOf(nonce[:]))
		return append(commitment, response.Bytes()...)
	}
	return &Key{source: source, public: Public{Key: [ed25519.PublicKeySize]byte(public)}, sign: sign}
}

// Address gives the wallet's address.
func (k *Key) Address() cardano.Address { return k.public.Address }

// Source says where the key came from.
func (k *Key) Source() string { return k.source }

// Sign witnesses a transaction's hash.
func (k *Key) Sign(hash cardano.Hash32) tx.Witness {
	return tx.Witness{PublicKey: k.public.Key, Signature: [ed25519.SignatureSize]byte(k.sign(hash[:]))}
}

// SignStatement signs bytes that the signer itself has put together.
func (k *Key) SignStatement(statement []byte) ([]byte, error) {
	if len(statement) == len(cardano.Hash32{}) {
		return nil, errors.New("a statement of 32 bytes could be a transaction's hash")
	}
	return k.sign(statement), nil
}

// Public gives the key's public side.
func (k *Key) Public() Public { return k.public }

// Named gives the wallet's key itself, or derives one of its co-signing keys.
func (k *Key) Named(name Name) (*Key, error) {
	switch {
	case name == k.public.Name:
		return k, nil
	case k.coSigner == nil:
		return nil, fault.Invalid("key", "this wallet is a single private key, and %s is derived from a mnemonic. The owner can make such a wallet with `vector-signer init`.", name)
	}
	return k.coSigner(name), nil
}

// parseSecret reads a plain or an extended key in bech32, and expands it.
func parseSecret(text string) ([]byte, error) {
	prefix, groups, err := bech32.DecodeNoLimit(text)
	if err != nil {
		return nil, errors.New("is not bech32, or fails its checksum: copy the key again")
	}
	secret, err := bech32.ConvertBits(groups, 5, 8, false)
	switch {
	case err == nil && prefix == "ed25519e_sk" && len(secret) == 64:
		return secret, nil
	case err == nil && prefix == "ed25519_sk" && len(secret) == ed25519.SeedSize:
		return expandSeed(secret), nil
	}
	return nil, errors.New("must be a payment key that starts with ed25519_sk1 or ed25519e_sk1, or a .skey file")
}

func expandSeed(seed []byte) []byte {
	expanded := sha512.Sum512(seed)
	expanded[0] &= 0b1111_1000
	expanded[31] = expanded[31]&0b0011_1111 | 0b0100_0000
	return expanded[:]
}
