package wallet

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/keystore"
)

// Key finds the one key of a wallet that is not sealed: the stored one, or that of a
// variable. Both may be there only if they are the same wallet.
func (w *Wallet) Key() (*keys.Key, error) {
	given, err := keys.FromEnvironment()
	switch {
	case err != nil && !errors.Is(err, keys.ErrNoSource):
		return nil, err
	case !w.Stored() && err != nil && w.Config.Profile != "":
		return nil, w.errNoWallet()
	case !w.Stored() && err != nil:
		return nil, config.Errorf("%v%s", err, w.Config.OtherProfiles())
	case !w.Stored():
		return given, nil
	}
	if err := w.agreesWith(given); err != nil || given != nil {
		return given, err
	}
	secret, err := w.stored.Secret()
	if err != nil {
		return nil, w.inKeyFile(err)
	}
	return w.keyOf(secret)
}

// agreesWith checks the key file, and that no variable names another wallet.
func (w *Wallet) agreesWith(given *keys.Key) error {
	switch {
	case w.unreadable != nil:
		return w.inKeyFile(w.unreadable)
	case given != nil && given.Address().String() != w.stored.Address:
		return w.inKeyFile(fmt.Errorf("it records %s, but the %s gives %s: unset that variable, or move the file away", w.stored.Address, given.Source(), given.Address()))
	case given != nil && w.Sealed():
		return w.inKeyFile(fmt.Errorf("the wallet is sealed, but the %s gives its key to anyone who looks: unset that variable", given.Source()))
	case given != nil:
		return nil
	}
	for name, recorded := range map[string]string{keys.EnvAddress: w.stored.Address, keys.EnvAccountIndex: strconv.Itoa(int(w.stored.Account))} {
		if stated := strings.TrimSpace(os.Getenv(name)); stated != "" && !strings.EqualFold(stated, recorded) {
			return w.inKeyFile(fmt.Errorf("it records %s, which is not what %s says: unset that variable", recorded, name))
		}
	}
	return nil
}

func (w *Wallet) keyOf(secret []byte) (*keys.Key, error) {
	if len(secret) == len(keys.Account{}) {
		if key := keys.Account(secret).Key(w.keySource()); key.Address().String() == w.stored.Address {
			return key, nil
		}
	}
	return nil, w.inKeyFile(keystore.ErrDamaged)
}

func (w *Wallet) keySource() string {
	return fmt.Sprintf("stored key (%s), account %d", w.stored.Place, w.stored.Account)
}

func (w *Wallet) inKeyFile(err error) error { return config.Errorf("%s: %v.", w.Config.KeyFile(), err) }

func (w *Wallet) errNoWallet() error {
	return config.Errorf("no wallet is stored in %s. Run `%s`, with --restore for a mnemonic that you have.%s", w.Config.Dir, w.Config.Command("init"), w.Config.OtherProfiles())
}
