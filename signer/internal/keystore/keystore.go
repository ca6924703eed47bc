// Package keystore keeps one wallet's account key, and never its mnemonic. A key
// file always records the wallet; it either holds the key or says that the OS
// keychain does. So a signer without a keychain never asks one, and a locked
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
)

// Place is where the key itself lies.
type Place string

// The places.
const (
	File     Place = "file"
	Keychain Place = "keychain"
)

// Wallet is what is stored.
type Wallet struct {
	Address string
	Account uint32
	// AccountKey is empty after Parse if the keychain has it. Secret gives it either way.
	AccountKey []byte
	Place      Place
}

const formatVersion = 1

type keyFile struct {
	Version    int    `json:"version"`
	Address    string `json:"address"`
	Account    uint32 `json:"account"`
	Place      Place  `json:"place"`
	AccountKey string `json:"accountKey,omitempty"`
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
	record := keyFile{Version: formatVersion, Address: wallet.Address, Account: wallet.Account, Place: wallet.Place}
	if secret := hex.EncodeToString(wallet.AccountKey); wallet.Place == File {
		record.AccountKey = secret
	} else if err := keychainPut(wallet.Address, secret); err != nil {
		return err
	}
	content, err := json.Marshal(record, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return WritePrivate(path, append(content, '\n'))
}

// WritePrivate makes a new file that only its owner can read, and syncs it.
func WritePrivate(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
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
	if err != nil || record.Place != Keychain && len(key) == 0 || new(cardano.Address).UnmarshalText([]byte(record.Address)) != nil {
		return Wallet{}, ErrDamaged
	}
	return Wallet{Address: record.Address, Account: record.Account, AccountKey: key, Place: record.Place}, nil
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
