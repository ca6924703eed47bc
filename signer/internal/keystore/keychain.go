package keystore

import (
	"errors"
	"fmt"
	"time"

	"github.com/zalando/go-keyring"
)

// service names our entries. Each wallet's is filed under its address, so one
// never replaces another.
const service = "vector-signer"

// keychainPatience leaves time to type a password into the keychain's own dialog.
const keychainPatience = time.Minute

func keychainPut(address, secret string) error {
	if err := inDesktopSession(); err != nil {
		return fmt.Errorf("%w: %w", ErrNoKeychain, err)
	}
	_, err := askKeychain(func() (string, error) {
		if err := keyring.Set(service, address, secret); err != nil {
			return "", err
		}
		if stored, err := keyring.Get(service, address); err != nil || stored == secret {
			return "", err
		}
		return "", errors.New("it did not give back what it was given")
	})
	return err
}

func keychainGet(address string) (string, error) {
	return askKeychain(func() (string, error) { return keyring.Get(service, address) })
}

func askKeychain(ask func() (string, error)) (string, error) {
	type answer struct {
		secret string
		err    error
	}
	answers := make(chan answer, 1)
	go func() {
		secret, err := connected(ask)
		answers <- answer{secret, err}
	}()
	select {
	case got := <-answers:
		if got.err != nil {
			return "", fmt.Errorf("%w: %w", ErrNoKeychain, got.err)
		}
		return got.secret, nil
	case <-time.After(keychainPatience):
		return "", fmt.Errorf("%w: it did not answer within a minute", ErrNoKeychain)
	}
}

// Forget removes a wallet's key from the keychain.
func Forget(address string) error {
	_, err := askKeychain(func() (string, error) { return "", keyring.Delete(service, address) })
	return err
}
