package keys

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/textfile"
	"github.com/vectormcp/vector-mcp/pkg/userdir"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
)

// The variables that give a key.
const (
	EnvPrivateKey   = "VECTOR_SIGNER_PRIVATE_KEY"
	EnvAddress      = "VECTOR_SIGNER_ADDRESS"
	EnvMnemonic     = "VECTOR_SIGNER_MNEMONIC"
	EnvMnemonicFile = "VECTOR_SIGNER_MNEMONIC_FILE"
	EnvAccountIndex = "VECTOR_SIGNER_ACCOUNT_INDEX"
)

const maxKeyFile = 64 << 10

// ErrNoSource means that no variable gives a key.
var ErrNoSource = config.Errorf("no key is configured. Run `vector-signer init`, or set %s, %s, or %s with %s.",
	EnvMnemonicFile, EnvMnemonic, EnvPrivateKey, EnvAddress)

func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// FromEnvironment loads the key that exactly one of the variables gives.
func FromEnvironment() (*Key, error) {
	var set []string
	for _, name := range []string{EnvPrivateKey, EnvMnemonic, EnvMnemonicFile} {
		if env(name) != "" {
			set = append(set, name)
		}
	}
	switch {
	case len(set) == 0:
		return nil, ErrNoSource
	case len(set) > 1:
		return nil, config.Errorf("%s each give a key. Unset all but one.", strings.Join(set, " and "))
	}
	account, err := accountIndex()
	if err != nil {
		return nil, err
	}
	load := fromMnemonic
	if set[0] == EnvPrivateKey {
		load = fromPrivateKey
	}
	key, err := load(set[0], account)
	if err != nil {
		return nil, config.Errorf("%s: %v.", set[0], err)
	}
	return key, nil
}

func accountIndex() (uint32, error) {
	text := env(EnvAccountIndex)
	index, err := strconv.ParseUint(text, 10, 31)
	if text != "" && err != nil {
		return 0, config.Errorf("%s must be a whole number from 0 to %d.", EnvAccountIndex, MaxAccount)
	}
	return uint32(index), nil
}

func fromMnemonic(variable string, index uint32) (*Key, error) {
	mnemonic := env(variable)
	if variable == EnvMnemonicFile {
		text, err := ReadPrivateFile(userdir.ExpandHome(mnemonic))
		if err != nil {
			return nil, err
		}
		mnemonic = string(text)
	}
	account, err := DeriveAccount(mnemonic, index)
	if err != nil {
		return nil, err
	}
	key := account.Key(fmt.Sprintf("mnemonic (%s), account %d", variable, index))
	if stated := env(EnvAddress); stated != "" && !strings.EqualFold(stated, key.public.Address.String()) {
		return nil, fmt.Errorf("gives %s, which is not %s: unset that variable, or check %s", key.public.Address, EnvAddress, EnvAccountIndex)
	}
	return key, nil
}

func fromPrivateKey(variable string, index uint32) (*Key, error) {
	if index != 0 {
		return nil, fmt.Errorf("has no accounts: unset %s", EnvAccountIndex)
	}
	secret, err := readSecret(env(variable))
	if err != nil {
		return nil, err
	}
	key := newKey(secret, "private key ("+variable+")")
	fix := fmt.Sprintf("set it to the key's base address, or to %s", cardano.EnterpriseAddress(key.public.Hash()))
	if env(EnvAddress) == "" {
		return nil, fmt.Errorf("needs %s: %s", EnvAddress, fix)
	}
	if err := key.public.Address.UnmarshalText([]byte(env(EnvAddress))); err != nil {
		return nil, fmt.Errorf("%s %w", EnvAddress, err)
	}
	if payment, _ := key.public.Address.PaymentKey(); payment != key.public.Hash() {
		return nil, fmt.Errorf("does not match %s: %s", EnvAddress, fix)
	}
	return key, nil
}

// ReadPrivateFile reads the text of a file that only its owner may use.
func ReadPrivateFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		// The path is left out: it may be a mnemonic put in the wrong variable.
		return nil, fmt.Errorf("cannot open the file: %w", errors.Unwrap(err))
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a directory, not a file", path)
	case runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0:
		return nil, fmt.Errorf("other users can open the file (mode %04o): run `chmod 600 %s`", info.Mode().Perm(), config.ShellQuote(path))
	}
	text, err := textfile.ReadFrom(file, path, maxKeyFile)
	return []byte(text), err
}
