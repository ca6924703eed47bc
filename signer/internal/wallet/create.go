package wallet

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/binding"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/keystore"
	"github.com/vectormcp/vector-mcp/signer/internal/service"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// Create stores a new wallet without a passphrase.
func (w *Wallet) Create(fresh keystore.Wallet) error {
	if err := keystore.Create(w.Config.KeyFile(), fresh); err != nil {
		return err
	}
	// A wallet that is restored may have been sealed before. Whoever has its words may undo that.
	w.stored = fresh
	if _, log := w.logOf(w.storedAddress()); !log.Unused() && log.Open() == nil {
		_ = log.Unseal() // a log that cannot be used says so when it is
	}
	return nil
}

// CreateSealed stores a new wallet under a passphrase, and gives what unlocks it.
func (w *Wallet) CreateSealed(fresh keystore.Wallet, passphrase string) (service.Wallet, error) {
	w.stored = fresh
	if _, err := w.Service().Lock(); err != nil { // that of a wallet whose key file was moved away
		return service.Wallet{}, err
	}
	return w.seal(passphrase, keystore.Create)
}

// Seal puts a stored wallet under a passphrase, and gives what unlocks it.
func (w *Wallet) Seal(passphrase string) (unsealed service.Wallet, err error) {
	was := w.stored.Place
	if w.stored.AccountKey, err = w.stored.Secret(); err != nil {
		return unsealed, w.inKeyFile(err)
	}
	if unsealed, err = w.seal(passphrase, keystore.Replace); err != nil || was != keystore.Keychain {
		return unsealed, err
	}
	if err := keystore.Forget(w.stored.Address); err != nil {
		return unsealed, fmt.Errorf("the wallet is sealed, but its key is still in the keychain, under vector-signer and its address. Delete it there, and unlock the wallet: %w", err)
	}
	return unsealed, nil
}

// seal stores the key last, so a crash leaves a wallet that can be sealed again.
func (w *Wallet) seal(passphrase string, store func(string, keystore.Wallet) error) (unsealed service.Wallet, err error) {
	secret, state := w.stored.AccountKey, w.StateOf(w.storedAddress())
	if _, err := w.keyOf(secret); err != nil {
		return unsealed, err
	}
	for _, other := range boundTo(state.Config) {
		if other != binding.Of(state.Address) {
			return unsealed, config.Errorf("a sealed wallet needs its log to itself, and another shares %s. Delete the file in %s with %s in its name: that wallet then starts a log of its own.",
				state.Log.Path(), w.Config.Dir, other)
		}
	}
	if err := prepare(&state); err != nil {
		return unsealed, err
	}
	accepted, err := proposed(state.Config, "")
	if err != nil {
		return unsealed, err
	}
	w.stored = w.stored.Seal(passphrase)
	unsealed = w.unsealed(secret)
	if err := sealLog(&state, unsealed, accepted); err != nil {
		return unsealed, err
	}
	return unsealed, store(w.Config.KeyFile(), w.stored)
}

func sealLog(state *signing.WalletState, unsealed service.Wallet, accepted audit.Accepted) error {
	defer state.Log.Close()
	if err := state.Log.Seal(unsealed.LogSecret()); err != nil {
		return err
	}
	return state.Log.Update(func(t *audit.Tx) error {
		t.Wallets = []cardano.Hash28{state.KeyHash()}
		return t.Accept(accepted)
	})
}

// ChangePassphrase seals the key anew.
func (w *Wallet) ChangePassphrase(unsealed service.Wallet, passphrase string) error {
	w.stored.AccountKey = unsealed.AccountKey
	return keystore.Replace(w.Config.KeyFile(), w.stored.Seal(passphrase))
}
