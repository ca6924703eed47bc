package keystore

import (
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"

	"golang.org/x/crypto/argon2"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// sealedKey is an account key under XChaCha20-Poly1305, with a key from Argon2id. The
// address and the account's number are its additional data.
type sealedKey struct {
	Passes    uint32      `json:"passes"`
	MemoryKiB uint32      `json:"memoryKiB"`
	Salt      cardano.Hex `json:"salt"`
	Nonce     cardano.Hex `json:"nonce"`
	Box       cardano.Hex `json:"box"`
}

// The costs are the second choice of RFC 9106. The most bound the work that a file can demand.
const (
	passes, mostPasses       = 3, 16
	memoryKiB, mostMemoryKiB = 64 << 10, 1 << 20
	lanes, saltSize          = 4, 16
)

// ErrWrongPassphrase also stands for a file that was altered: the two cannot be told apart.
var ErrWrongPassphrase = errors.New("that is not the wallet's passphrase")

func (s *sealedKey) usable() bool {
	return s != nil && s.Passes >= 1 && s.Passes <= mostPasses && s.MemoryKiB <= mostMemoryKiB && len(s.Nonce) == chacha20poly1305.NonceSizeX
}

func (s *sealedKey) cipher(passphrase string) cipher.AEAD {
	// It fails only for a key of another size.
	aead, _ := chacha20poly1305.NewX(argon2.IDKey([]byte(passphrase), s.Salt, s.Passes, s.MemoryKiB, lanes, chacha20poly1305.KeySize))
	return aead
}

func (w Wallet) additionalData() []byte { return fmt.Appendf(nil, "%s %d", w.Address, w.Account) }

// Seal gives the wallet with its AccountKey under a passphrase.
func (w Wallet) Seal(passphrase string) Wallet {
	s := &sealedKey{Passes: passes, MemoryKiB: memoryKiB, Salt: make([]byte, saltSize), Nonce: make([]byte, chacha20poly1305.NonceSizeX)}
	rand.Read(s.Salt)
	rand.Read(s.Nonce)
	s.Box = s.cipher(passphrase).Seal(nil, s.Nonce, w.AccountKey, w.additionalData())
	return Wallet{Address: w.Address, Account: w.Account, Place: Sealed, sealed: s}
}

// Unseal gives the account key of a wallet whose Place is Sealed.
func (w Wallet) Unseal(passphrase string) ([]byte, error) {
	key, err := w.sealed.cipher(passphrase).Open(nil, w.sealed.Nonce, w.sealed.Box, w.additionalData())
	if err != nil {
		return nil, ErrWrongPassphrase
	}
	return key, nil
}
