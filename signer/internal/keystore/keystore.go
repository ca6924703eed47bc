// Package keystore keeps one wallet's account key, and never its mnemonic. A key
// file always records the wallet; it holds the key, in the clear or under the owner's
// passphrase, or says that the OS keychain does. So a signer without a keychain never asks one, and a locked
// keychain cannot pass for an empty one.
package keystore

import (
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/privatefile"
)

// Place is where the key itself lies.
type Place string

// The places.
const (
	File     Place = "file"
	Keychain Place = "keychain"
	// Sealed is the file, under a passphrase.
	Sealed Place = "sealed"
)

// Wallet is what is stored.
type Wallet struct {
	Address string
	Account uint32
	// AccountKey is empty after Parse unless the Place is File. Secret or Unseal gives it.
	AccountKey []byte
	Place      Place

	sealed *sealedKey
}

// Only a sealed key needs the later format.
const clearVersion, formatVersion = 1, 2

type keyFile struct {
	Version    int        `json:"version"`
	Address    string     `json:"address"`
	Account    uint32     `json:"account"`
	Place      Place      `json:"place"`
	AccountKey string     `json:"accountKey,omitempty"`
	Sealed     *sealedKey `json:"sealed,omitzero"`
}

// ErrNoKeychain means that the keychain did not take or give the key.
var ErrNoKeychain = errors.New("the OS keychain cannot be used")

// Recorded reports whether path exists, or cannot be shown not to.
func Recorded(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Vacant returns an error unless a wallet can be recorded at path.
func Vacant(path string) error {
	switch _, err := os.Lstat(path); {
	case err == nil:
		return fmt.Errorf("%s already records a wallet, which is never overwritten; to start afresh, move that file away", path)
	case errors.Is(err, fs.ErrNotExist):
		return os.MkdirAll(filepath.Dir(path), 0o700)
	default:
		return err
	}
}

// Create stores a wallet in its Place, and fails if path exists.
func Create(path string, wallet Wallet) error {
	if err := Vacant(path); err != nil {
		return err
	}
	if wallet.Place == Keychain {
		if err := keychainPut(wallet.Address, hex.EncodeToString(wallet.AccountKey)); err != nil {
			return err
		}
	}
	return wallet.write(path, privatefile.Create)
}

// Replace stores a sealed wallet in place of the file at path.
func Replace(path string, sealed Wallet) error {
	// Replacing a link would leave the earlier key in its target.
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return sealed.write(target, privatefile.Replace)
}

func (w Wallet) write(path string, write func(string, []byte) error) error {
	record := keyFile{Version: clearVersion, Address: w.Address, Account: w.Account, Place: w.Place}
	switch w.Place {
	case File:
		record.AccountKey = hex.EncodeToString(w.AccountKey)
	case Sealed:
		record.Version, record.Sealed = formatVersion, w.sealed
	}
	content, err := json.Marshal(record, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return write(path, append(content, '\n'))
}

// ErrDamaged stands for the decoders' own errors, which quote what they read.
var ErrDamaged = errors.New("it is damaged; move it away and run `vector-signer init --restore`")

// Parse reads the content of a key file. It does not ask the keychain.
func Parse(content []byte) (Wallet, error) {
	var record keyFile
	if json.Unmarshal(content, &record) != nil || record.Version < 1 {
		return Wallet{}, ErrDamaged
	}
	if record.Version > formatVersion {
		return Wallet{}, fmt.Errorf("it has format %d and this program reads format %d; upgrade vector-signer", record.Version, formatVersion)
	}
	key, err := hex.DecodeString(record.AccountKey)
	whole := record.Place == Keychain || record.Place == Sealed && record.Sealed.usable() || record.Place != Sealed && len(key) > 0
	if err != nil || !whole || new(cardano.Address).UnmarshalText([]byte(record.Address)) != nil {
		return Wallet{}, ErrDamaged
	}
	return Wallet{Address: record.Address, Account: record.Account, AccountKey: key, Place: record.Place, sealed: record.Sealed}, nil
}

// Secret gives the account key, from the keychain if it lies there.
func (w Wallet) Secret() ([]byte, error) {
	if w.Place != Keychain {
		return w.AccountKey, nil
	}
	secret, err := keychainGet(w.Address)
	if err != nil {
		return nil, fmt.Errorf("%w; unlock it in this user's desktop session, or move the key file away and run `vector-signer init --restore`", err)
	}
	key, err := hex.DecodeString(secret)
	if err != nil {
		return nil, ErrDamaged
	}
	return key, nil
}
