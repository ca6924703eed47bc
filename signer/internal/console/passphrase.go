package console

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/unicode/norm"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/userdir"
	"github.com/vectormcp/vector-mcp/signer/internal/confine"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
)

// MinPassphrase is in characters. An agent can copy the key file, and guess at its leisure.
const MinPassphrase = 12

const attempts = 3

// Passphrase is where a command gets one: from the file that its flag names, or from the terminal.
type Passphrase struct{ flag, file string }

// PassphraseFlag adds --passphrase-file to a command.
func PassphraseFlag(cmd *cobra.Command) *Passphrase {
	return NamedPassphraseFlag(cmd, "passphrase-file", "read a sealed wallet's passphrase from this private `file`, not from the terminal")
}

// NamedPassphraseFlag adds a flag that names a passphrase's file.
func NamedPassphraseFlag(cmd *cobra.Command, name, usage string) *Passphrase {
	p := &Passphrase{flag: "--" + name}
	cmd.Flags().StringVar(&p.file, name, "", usage)
	return p
}

// FromFile reports whether the flag was given.
func (p *Passphrase) FromFile() bool { return p.file != "" }

// Available reports whether there is a file or a person to give it.
func (p *Passphrase) Available() bool { return p.FromFile() || Attended() }

// Ask gives the passphrase to try. A person who mistypes is asked again.
func (p *Passphrase) Ask(try func(passphrase string) error) error {
	return p.obtain(try, func(screen *term.Terminal) (string, error) { return typed(screen, "Passphrase: ") })
}

// Choose gives a new passphrase, which a person types twice.
func (p *Passphrase) Choose() (chosen string, err error) {
	check := func(passphrase string) error {
		if chosen = passphrase; utf8.RuneCountInString(passphrase) < MinPassphrase {
			return fault.New(fault.InvalidArgument, "a passphrase needs at least %d characters. Five random words make a good one.", MinPassphrase)
		}
		return nil
	}
	err = p.obtain(check, func(screen *term.Terminal) (string, error) {
		for {
			first, err := typed(screen, "Choose a passphrase, such as five random words: ")
			if err != nil || check(first) != nil {
				return first, err
			}
			if second, err := typed(screen, "Type it again: "); err != nil || second == first {
				return first, err
			}
			fmt.Fprintln(screen, "The two differ.")
		}
	})
	return chosen, err
}

func (p *Passphrase) obtain(try func(string) error, ask func(*term.Terminal) (string, error)) error {
	if err := confine.HideMemory(); err != nil {
		return fmt.Errorf("a passphrase cannot be kept from other programs here: %w", err)
	}
	if p.FromFile() {
		content, err := keys.ReadPrivateFile(userdir.ExpandHome(p.file))
		if err != nil {
			return fault.Invalid(p.flag, "%v.", err)
		}
		passphrase := normal(string(content))
		if passphrase == "" || strings.Contains(passphrase, "\n") {
			return fault.Invalid(p.flag, "the file must hold the passphrase alone, on one line.")
		}
		return try(passphrase)
	}
	err := ErrNoTerminal
	if Attended() {
		err = OnTerminal(func(screen *term.Terminal) error {
			for attempt := 1; ; attempt++ {
				passphrase, err := ask(screen)
				if err != nil {
					return err
				}
				if err = try(passphrase); err == nil || attempt == attempts {
					return err
				}
				fmt.Fprintln(screen, "Try again:", err)
			}
		})
	}
	if errors.Is(err, ErrNoTerminal) {
		return fault.New(fault.InvalidArgument, "this needs the owner's passphrase, and there is no terminal to ask on. The owner runs it in their own terminal; a script of theirs passes %s.", p.flag)
	}
	return err
}

func typed(screen *term.Terminal, prompt string) (string, error) {
	line, err := screen.ReadPassword(prompt)
	if err != nil {
		fmt.Fprintln(screen) // Ctrl-C leaves the cursor after the prompt.
		return "", fault.New(fault.Cancelled, "cancelled; nothing was changed.")
	}
	return normal(line), nil
}

// normal makes a passphrase the same however a keyboard or an editor wrote it.
func normal(text string) string { return strings.TrimSpace(norm.NFKC.String(text)) }
