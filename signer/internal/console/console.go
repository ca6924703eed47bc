// Package console talks to the owner: data goes to standard output, notes to standard
// error, and questions and secrets to the terminal device itself.
package console

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"os"
	"runtime"
)

// PrintJSON writes a value for scripts.
func PrintJSON[T any](value T) error {
	encoded, err := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return PrintLine(string(encoded))
}

// PrintLine writes a result.
func PrintLine(text string) error {
	_, err := fmt.Println(text)
	return err
}

// Tell writes a note.
func Tell(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// OpenTerminal opens the device, which no redirection captures.
func OpenTerminal() (in, out *os.File, err error) {
	input, output := "/dev/tty", "/dev/tty"
	if runtime.GOOS == "windows" {
		input, output = "CONIN$", "CONOUT$"
	}
	if in, err = os.OpenFile(input, os.O_RDWR, 0); err != nil {
		return nil, nil, err
	}
	if out, err = os.OpenFile(output, os.O_WRONLY, 0); err != nil {
		in.Close()
	}
	return in, out, err
}
