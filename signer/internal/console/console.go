// Package console talks to the owner: data goes to standard output, notes to standard
// error, and questions and secrets to the terminal device itself.
package console

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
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

// ProfileFlag is the flag of every command that names the profile.
const ProfileFlag = "profile"

// Settings loads those of the profile that the command line names.
func Settings(cmd *cobra.Command) (config.Config, error) {
	flag := cmd.Flag(ProfileFlag)
	// A script's unset variable must not lead to the main wallet.
	if flag.Changed && flag.Value.String() == "" {
		return config.Config{}, fault.Invalid("--"+ProfileFlag, "is empty.")
	}
	return config.Load(flag.Value.String())
}
