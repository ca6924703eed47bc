package commands

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/courier/link"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const exitCodes = `
Exit codes: 0 done, 1 failed, 2 bad input or not agreed to, 3 held for approval,
4 refused by the signer, 5 the signer cannot be used, 6 locked, 7 not confirmed
yet. After any failure it is safe to run the same command again.`

// The codes up to exitLocked mean what the signer's do.
const (
	exitFailed = 1 + iota
	exitBadInput
	exitHeld
	exitRefused
	exitNoSigner
	exitLocked
	exitPending
)

// unfinished ends a command that has already printed where its payment stands.
type unfinished courier.Status

func (u unfinished) Error() string {
	if courier.Status(u) == courier.Held {
		return "it is held. Approve it, then run the same command again."
	}
	return "it has not confirmed yet. Run the same command again to go on."
}

// Usage marks a mistake in a command line. It keeps nil.
func Usage(cmd *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.InvalidArgument, "%v; see %s --help", err, cmd.CommandPath())
}

// ExitCode gives the exit code of a command that failed.
func ExitCode(err error) int {
	switch {
	case errors.Is(err, unfinished(courier.Held)):
		return exitHeld
	case errors.Is(err, unfinished(courier.Pending)):
		return exitPending
	}
	switch fault.CodeOf(err) {
	case fault.InvalidArgument, courier.CodeKeyReused, codeDeclined:
		return exitBadInput
	case "refused", "denied":
		return exitRefused
	case link.Unavailable, "bad_configuration":
		return exitNoSigner
	case codeLocked:
		return exitLocked
	default:
		return exitFailed
	}
}
