package install

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/textfile"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
)

// maxMnemonicInput is many times 24 numbered words.
const maxMnemonicInput = 64 << 10

// The alternate screen has no scrollback, so the words go when it is left.
const (
	enterAlternateScreen = "\x1b[?1049h\x1b[H"
	leaveAlternateScreen = "\x1b[2J\x1b[?1049l"
)

var errCancelled = errors.New("cancelled; no wallet was made")

// showMnemonic returns once the owner has said that the words are written down.
func showMnemonic(mnemonic string) error {
	return onTerminal(func(screen *term.Terminal) error {
		fmt.Fprint(screen, enterAlternateScreen, "Write these words down, in order. They are the only way to restore this wallet,\n",
			"anyone who has them can spend from it, and they are not shown again.\n\n")
		defer fmt.Fprint(screen, leaveAlternateScreen)
		for i, word := range strings.Fields(mnemonic) {
			fmt.Fprintf(screen, "%4d. %-9s", i+1, word)
			if i%4 == 3 {
				fmt.Fprintln(screen)
			}
		}
		fmt.Fprintln(screen)
		if _, err := screen.ReadPassword("Press Enter when you have them, or Ctrl-C to cancel. "); err != nil {
			return errCancelled
		}
		return nil
	})
}

// askMnemonic reads up to an empty line, so that no line of a paste is left for
// the shell and its history.
func askMnemonic() (mnemonic string, err error) {
	if !console.InputIsTyped() {
		return textfile.ReadFrom(os.Stdin, "standard input", maxMnemonicInput)
	}
	err = onTerminal(func(screen *term.Terminal) error {
		fmt.Fprintln(screen, "Type or paste the mnemonic, then press Enter twice. Nothing is shown.")
		for {
			line, err := screen.ReadPassword("> ")
			switch {
			case err != nil:
				return errCancelled
			case line == "" && mnemonic != "":
				return nil
			case line != "":
				mnemonic += line + "\n"
			}
		}
	})
	return mnemonic, err
}

func onTerminal(converse func(*term.Terminal) error) error {
	err := console.OnTerminal(converse)
	if errors.Is(err, console.ErrNoTerminal) {
		return fault.New(fault.InvalidArgument, "there is no terminal for the mnemonic. Run this in one, or use --mnemonic-out FILE or --restore < FILE.")
	}
	return err
}

// writeMnemonic makes a new private file. It uses no link, which a USB stick may not have.
func writeMnemonic(path, mnemonic string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, mnemonic)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
