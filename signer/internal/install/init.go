// Package install is the commands that make a wallet, register the servers with a
// client and check the result. Nothing here bears on what is signed.
package install

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/skip2/go-qrcode"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/tyler-smith/go-bip39"
	"golang.org/x/term"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/keystore"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/service"
	"github.com/vectormcp/vector-mcp/signer/internal/wallet"
)

type initFlags struct {
	restore, noPassphrase bool
	passphrase            *console.Passphrase
	mnemonicOut, store    string
	account               uint32
}

const storeAnywhere = "auto"

var errInitUsage = errors.New("init takes no arguments: --restore asks for the mnemonic. If you typed it here, remove it from your shell's history")

// InitCommand is `vector-signer init`.
func InitCommand() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Make a fresh wallet, or restore one",
		Long: `Makes a fresh wallet and shows its mnemonic once, on the terminal only. It stores
just the account key, under a passphrase that it asks for, and leaves the wallet unlocked.
It never overwrites a wallet. The address goes to standard output.

With --no-passphrase, or with neither a terminal nor --passphrase-file, the key goes into
the OS keychain or else a private file, where an agent with a shell can read it.`,
		Example: `  vector-signer init
  vector-signer init --restore
  vector-signer init --profile research
  vector-signer init --mnemonic-out words.txt --passphrase-file passphrase.txt
  vector-signer init --restore < words.txt`,
		// Cobra's own errors quote the argument, which may be the mnemonic.
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errInitUsage
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.run,
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
			return fmt.Errorf("--%s cannot have that value, and no flag takes a mnemonic", invalid.GetFlag().Name)
		}
		return err
	})
	cmd.Flags().BoolVar(&f.restore, "restore", false, "read an existing mnemonic from the terminal or standard input")
	cmd.Flags().StringVar(&f.mnemonicOut, "mnemonic-out", "", "write the mnemonic to this new private `file` instead of the terminal")
	cmd.Flags().StringVar(&f.store, "store", storeAnywhere, "the `place` for a key without a passphrase: auto, keychain or file")
	cmd.Flags().Uint32Var(&f.account, "account", 0, "the `index` of the mnemonic's account (default 0)")
	cmd.Flags().BoolVar(&f.noPassphrase, "no-passphrase", false, "do not seal the wallet")
	f.passphrase = console.PassphraseFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("no-passphrase", "passphrase-file")
	cmd.MarkFlagsMutuallyExclusive("restore", "mnemonic-out")
	offer(cmd, "store", storeAnywhere, string(keystore.Keychain), string(keystore.File))
	offer(cmd, "account")
	return cmd
}

func (f *initFlags) run(cmd *cobra.Command, _ []string) error {
	if place := keystore.Place(f.store); f.store != storeAnywhere && place != keystore.File && place != keystore.Keychain {
		return fault.Invalid("--store", "must be auto, keychain or file.")
	}
	if f.account > keys.MaxAccount {
		return fault.Invalid("--account", "must be from 0 to %d.", keys.MaxAccount)
	}
	w, err := wallet.For(cmd)
	if err != nil {
		return err
	}
	path := w.Config.KeyFile()
	if err := keystore.Vacant(path); err != nil {
		return err
	}
	passphrase, err := f.choosePassphrase(w.Config)
	if err != nil {
		return err
	}
	obtain := f.freshMnemonic
	if f.restore {
		obtain = askMnemonic
	}
	mnemonic, err := obtain()
	if err != nil {
		return err
	}
	account, err := keys.DeriveAccount(mnemonic, f.account)
	if err != nil {
		return fault.New(fault.InvalidArgument, "nothing was stored: the mnemonic %v.", err)
	}
	address := account.Key("").Address().String()
	fresh := keystore.Wallet{Address: address, Account: f.account, AccountKey: account[:]}
	var unsealed service.Wallet
	where := path + ", under your passphrase"
	if passphrase != "" {
		unsealed, err = w.CreateSealed(fresh, passphrase)
	} else {
		where, err = f.keep(w, fresh)
	}
	if err != nil {
		if f.mnemonicOut != "" {
			err = errors.Join(err, os.Remove(f.mnemonicOut))
		}
		return fmt.Errorf("no wallet was made: %w", err)
	}

	notes := cmd.ErrOrStderr()
	fmt.Fprintf(notes, "The account key is in %s.\n", where)
	if f.mnemonicOut != "" {
		fmt.Fprintf(notes, "The mnemonic is in %s. The signer does not need it: move it off this computer.\n", f.mnemonicOut)
	}
	if err := showFunding(cmd.OutOrStdout(), notes, address); err != nil {
		return err
	}
	if passphrase == "" {
		protection, _ := w.Protection() // only that of a sealed wallet can fail
		fmt.Fprintln(notes, protection)
	} else if err := w.Unlock(unsealed); err != nil {
		return err
	}
	fmt.Fprintf(notes, "\nNext: %s   (or claude-desktop, or cursor)\n", w.Config.Command("setup claude-code"))
	return nil
}

// choosePassphrase gives nothing for a wallet that is not to be sealed.
func (f *initFlags) choosePassphrase(c config.Config) (string, error) {
	inKeychain := keystore.Place(f.store) == keystore.Keychain
	switch {
	case inKeychain && f.passphrase.FromFile():
		return "", fault.Invalid("--store", "a key under a passphrase is kept in the key file, not in the keychain.")
	case inKeychain || f.noPassphrase || !f.passphrase.Available():
		return "", nil
	}
	if err := service.Supported(); err != nil {
		return "", fmt.Errorf("no wallet was made: %w. To do without a passphrase, add --no-passphrase", err)
	}
	if _, err := policy.NewSource(c).Current(); err != nil {
		return "", err
	}
	if !f.passphrase.FromFile() {
		console.Tell("A passphrase keeps the key and the limits from an agent that has a shell. You will type it to\napprove a payment, and after a restart. If you lose it, the wallet's words restore the wallet.")
	}
	return f.passphrase.Choose()
}

// freshMnemonic hands the words over before anything is stored, so that no
// wallet exists without them.
func (f *initFlags) freshMnemonic() (string, error) {
	entropy, err := bip39.NewEntropy(256)
	if err != nil {
		return "", err
	}
	mnemonic, err := bip39.NewMnemonic(entropy)
	if err != nil {
		return "", err
	}
	if f.mnemonicOut == "" {
		return mnemonic, showMnemonic(mnemonic)
	}
	if err := writeMnemonic(f.mnemonicOut, mnemonic); err != nil {
		return "", fmt.Errorf("no wallet was made: --mnemonic-out needs a new file: %w", err)
	}
	return mnemonic, nil
}

// keep stores the wallet and says where.
func (f *initFlags) keep(w *wallet.Wallet, stored keystore.Wallet) (where string, err error) {
	path := w.Config.KeyFile()
	where = "the private file " + path
	if keystore.Place(f.store) != keystore.File {
		stored.Place = keystore.Keychain
		err := w.Create(stored)
		if f.store != storeAnywhere || !errors.Is(err, keystore.ErrNoKeychain) {
			return "the OS keychain, as " + path + " records", err
		}
		where += ", because " + err.Error()
	}
	stored.Place = keystore.File
	return where, w.Create(stored)
}

func showFunding(data, notes io.Writer, address string) error {
	code, err := qrcode.New(address, qrcode.Low)
	if err != nil {
		return err
	}
	fmt.Fprintln(notes)
	row := "%s\n"
	if term.IsTerminal(int(os.Stderr.Fd())) && console.UseEscapes(os.Stderr) == nil {
		row = "\x1b[97;40m%s\x1b[0m\n" // a light theme would invert the code
	}
	for line := range strings.Lines(code.ToSmallString(false)) {
		fmt.Fprintf(notes, row, strings.TrimSuffix(line, "\n"))
	}
	fmt.Fprintln(data, address)
	fmt.Fprint(notes, `
Send AP3X to this address on Vector, and only what the agent may spend. It is the
same on testnet and mainnet. On the devnet, the agent funds it with vector_devnet_fund.

`)
	return nil
}
