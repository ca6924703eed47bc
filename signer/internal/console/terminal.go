package console

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"golang.org/x/term"
)

// OpenTerminal opens the device, which no redirection captures.
func OpenTerminal() (in, out *os.File, err error) {
	input, output := "/dev/tty", "/dev/tty"
	if runtime.GOOS == "windows" {
		input, output = "CONIN$", "CONOUT$"
	}
	if in, err = os.OpenFile(input, os.O_RDWR, 0); err != nil {
		return nil, nil, err
	}
	if out, err = os.OpenFile(output, os.O_RDWR, 0); err != nil {
		in.Close()
	}
	return in, out, err
}

// Attended reports whether a person runs the command. An agent's shell may share their
// terminal device, but captures the streams.
func Attended() bool {
	return InputIsTyped() || term.IsTerminal(int(os.Stderr.Fd()))
}

// InputIsTyped reports whether reading standard input would wait for a person.
func InputIsTyped() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// ErrNoTerminal means that nobody can be asked.
var ErrNoTerminal = errors.New("there is no terminal")

// OnTerminal talks to the terminal device itself, which no redirection captures.
func OnTerminal(converse func(*term.Terminal) error) error {
	in, out, err := OpenTerminal()
	if err != nil {
		return ErrNoTerminal
	}
	defer in.Close()
	defer out.Close()
	if err := UseEscapes(out); err != nil {
		return fmt.Errorf("this terminal cannot clear a secret from its screen; use another, such as Windows Terminal: %w", err)
	}
	earlier, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return err
	}
	err = converse(term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{in, out}, ""))
	return errors.Join(err, term.Restore(int(in.Fd()), earlier))
}
