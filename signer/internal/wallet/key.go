package wallet

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/keystore"
)

// KeyFile is where init records the wallet.
func KeyFile(c config.Config) string { return filepath.Join(c.Dir, "key.json") }

// LoadKey finds the wallet's one key: the stored one, or that of a variable. Both
// may be there only if they are the same wallet.
func LoadKey(c config.Config) (*keys.Key, error) {
	path := KeyFile(c)
	given, err := keys.FromEnvironment()
	if !keystore.Recorded(path) || err != nil && !errors.Is(err, keys.ErrNoSource) {
		return given, err
	}
	key, err := storedKey(path, given)
	if err != nil {
		return nil, config.Errorf("%s: %v.", path, err)
	}
	return key, nil
}

func storedKey(path string, given *keys.Key) (*keys.Key, error) {
	content, err := keys.ReadPrivateFile(path)
	if err != nil {
		return nil, err
	}
	wallet, err := keystore.Parse(content)
	if err != nil {
		return nil, err
	}
	if given != nil {
		if given.Address().String() != wallet.Address {
			return nil, fmt.Errorf("it records %s, but the %s gives %s: unset that variable, or move the file away", wallet.Address, given.Source(), given.Address())
		}
		return given, nil
	}
	for name, recorded := range map[string]string{keys.EnvAddress: wallet.Address, keys.EnvAccountIndex: strconv.Itoa(int(wallet.Account))} {
		if stated := strings.TrimSpace(os.Getenv(name)); stated != "" && !strings.EqualFold(stated, recorded) {
			return nil, fmt.Errorf("it records %s, which is not what %s says: unset that variable", recorded, name)
		}
	}

	secret, err := wallet.Secret()
	if err != nil {
		return nil, err
	}
	if len(secret) != len(keys.Account{}) {
		return nil, keystore.ErrDamaged
	}
	key := keys.Account(secret).Key(fmt.Sprintf("stored key (%s), account %d", wallet.Place, wallet.Account))
	if key.Address().String() != wallet.Address {
		return nil, keystore.ErrDamaged
	}
	return key, nil
}
