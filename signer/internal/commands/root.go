// Package commands is the command line: the MCP server, and what the owner types.
package commands

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/version"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/install"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/service"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
	"github.com/vectormcp/vector-mcp/signer/internal/tools"
	"github.com/vectormcp/vector-mcp/signer/internal/wallet"
)

const about = `vector-signer holds a Vector wallet's key, offline, and signs what your policy allows.

With no arguments it serves MCP on standard input and output, for an agent.
The commands are for you, the owner.

Environment (a sealed wallet reads it only when you accept its policy):
  VECTOR_SIGNER_MNEMONIC_FILE       a private file with the wallet's words
  VECTOR_SIGNER_MNEMONIC            the words themselves
  VECTOR_SIGNER_ACCOUNT_INDEX       the mnemonic's account (0)
  VECTOR_SIGNER_PRIVATE_KEY         a payment key, with VECTOR_SIGNER_ADDRESS
  VECTOR_SIGNER_POLICY_FILE         the policy (policy.toml in the configuration directory)
  VECTOR_SIGNER_SPEND_LIMIT_PER_TX  lovelace (100000000); can only tighten a policy file
  VECTOR_SIGNER_SPEND_LIMIT_DAILY   lovelace in any 24 hours (500000000); likewise
  VECTOR_SIGNER_AUDIT_LOG_PATH      the log and budget (audit.db in the state directory)
  VECTOR_NETWORK                    devnet adds the devnet's contracts to those known

Exit codes:
  0 done or signed   1 other failure   2 bad input
  3 held             4 refused         5 bad configuration or audit log
  6 the wallet is locked`

func commands() []*cobra.Command {
	return []*cobra.Command{
		install.InitCommand(), install.SetupCommand(), install.DoctorCommand(), serveCommand(), connectCommand(),
		addressCommand(), statusCommand(), decodeCommand(), signCommand(),
		approveCommand(), denyCommand(), pauseCommand(), resumeCommand(), watchCommand(), logCommand(),
		unlockCommand(), lockCommand(), sealCommand(), passphraseCommand(), policyCommand(), serviceCommand(),
	}
}

// Run carries out the command line, and gives the exit code.
func Run() int {
	if err := keys.RefuseMisplaced(os.Args[1:]); err != nil {
		console.Tell("vector-signer: %v", err)
		return exitCode(err)
	}
	understood := false
	root := &cobra.Command{
		Use: "vector-signer", Long: about, Version: version.Number,
		SilenceUsage: true, SilenceErrors: true,
		PersistentPreRun: func(*cobra.Command, []string) { understood = true },
		RunE:             serveStdio,
	}
	root.PersistentFlags().String(console.ProfileFlag, "", "use the wallet of this `name`, which has its own key, policy and log")
	root.AddCommand(commands()...)
	command, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.Standalone {
		fmt.Fprintln(os.Stderr, err)
	} else {
		fmt.Fprintln(os.Stderr, "vector-signer:", err)
	}
	if !understood {
		fmt.Fprintf(os.Stderr, "Run `%s --help` for usage.\n", command.CommandPath())
		return exitBadInput
	}
	return exitCode(err)
}

const (
	exitFailure = 1 + iota
	exitBadInput
	exitHeld
	exitRefused
	exitBadConfiguration
	exitLocked
)

// exitCoder is an error with an exit code of its own.
type exitCoder interface {
	error
	ExitCode() int
}

func exitCode(err error) int {
	if coder, ok := errors.AsType[exitCoder](err); ok {
		return coder.ExitCode()
	}
	switch fault.CodeOf(err) {
	case fault.InvalidArgument, fault.NotFound, fault.Code(policy.Malformed), fault.Code(policy.HashMismatch):
		return exitBadInput
	case report.Held:
		return exitHeld
	case service.Locked:
		return exitLocked
	case report.Refused, signing.Stale:
		return exitRefused
	case config.Bad, audit.Unavailable:
		return exitBadConfiguration
	default:
		return exitFailure
	}
}

func serveStdio(cmd *cobra.Command, _ []string) error {
	w, err := wallet.For(cmd)
	if err != nil {
		return err
	}
	offered, err := w.Tools()
	if err != nil {
		return err
	}
	if console.InputIsTyped() {
		console.Tell("This is the MCP server, which an agent's client starts. Press Ctrl-C, and run `vector-signer --help` for your commands.")
	}
	return tool.ServeStdio(cmd.Context(), tools.NewServer(offered), os.Stdin, os.Stdout)
}

// onWallet gives a command the wallet of its profile.
func onWallet(run func(w *wallet.Wallet, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		w, err := wallet.For(cmd)
		if err != nil {
			return err
		}
		return run(w, args)
	}
}

// openLog opens the log for a command that needs no key. See wallet.Owner.Expect.
func openLog(w *wallet.Wallet, mayBeFirst bool) (*wallet.Owner, error) {
	owner := w.Owner()
	if err := owner.Expect(mayBeFirst); err != nil {
		return nil, err
	}
	return owner, owner.Log.Open()
}

func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "write JSON, for scripts")
}
