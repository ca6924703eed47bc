package commands

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/service"
	"github.com/vectormcp/vector-mcp/signer/internal/wallet"
)

func unlockCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "unlock", Short: "Let a sealed wallet sign, until it is locked or the computer restarts", Args: cobra.NoArgs,
		Long: `Unlock shows the limits and the last day's spending, asks for the passphrase, and starts
the service that alone holds the key. If what it shows is not what you remember, cancel:
the log may have been replaced by an older copy while the wallet was locked.`,
	}
	passphrase := console.PassphraseFlag(cmd)
	cmd.RunE = onWallet(func(w *wallet.Wallet, _ []string) error {
		if err := w.ExpectSealed(); err != nil {
			return err
		}
		if protection, err := w.Protection(); err != nil || protection.Process > 0 {
			console.Tell("%s", protection)
			return err
		}
		if err := service.Supported(); err != nil {
			return err
		}
		if err := showStanding(w); err != nil {
			return err
		}
		unsealed, err := w.Unseal(passphrase)
		if err != nil {
			return err
		}
		return w.Unlock(unsealed)
	})
	return cmd
}

// showStanding gives what an owner should see before they let a wallet sign.
func showStanding(w *wallet.Wallet) error {
	state, err := w.Read()
	if err != nil {
		return err
	}
	limits, err := report.LimitsOf(state)
	if err == nil {
		console.Tell("Wallet: %s\n%s%s", state.Address, limits.Budget(), limits.Details())
	}
	return err
}

func lockCommand() *cobra.Command {
	return &cobra.Command{
		Use: "lock", Short: "End the service that holds a sealed wallet's key", Args: cobra.NoArgs,
		RunE: onWallet(func(w *wallet.Wallet, _ []string) error {
			// The service is looked for first: the key file may have been changed since it started.
			wasUnlocked, err := w.Service().Lock()
			if err == nil && !wasUnlocked {
				err = w.ExpectSealed()
			}
			if err == nil {
				console.Tell("The wallet is locked. Nothing is signed until you run `%s`.", w.Config.Command("unlock"))
			}
			return err
		}),
	}
}

func sealCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "seal", Short: "Put a stored wallet under a passphrase", Args: cobra.NoArgs,
		Long: `Seal encrypts the stored key, accepts the policy as it stands, and leaves the wallet unlocked.
It cannot help a key that has already been copied: if an agent with a shell may have read
yours, make a fresh wallet instead.`,
	}
	passphrase := console.PassphraseFlag(cmd)
	cmd.RunE = onWallet(func(w *wallet.Wallet, _ []string) error {
		switch err := w.ExpectSealed(); {
		case err == nil:
			return fault.New(fault.InvalidArgument, "the wallet is sealed already. To change its passphrase, run `%s`.", w.Config.Command("passphrase"))
		case fault.CodeOf(err) == config.Bad:
			return err
		}
		if err := service.Supported(); err != nil {
			return err
		}
		if err := showStanding(w); err != nil {
			return err
		}
		console.Tell("These limits will be in force. Any that are set only in your MCP client's variables will not:\nif there are some, cancel, and put them in %s.", w.Config.PolicyFile)
		chosen, err := passphrase.Choose()
		if err != nil {
			return err
		}
		unsealed, err := w.Seal(chosen)
		if err != nil {
			return err
		}
		console.Tell("Restart your MCP client, and delete any backup of %s from before today.", w.Config.KeyFile())
		return w.Unlock(unsealed)
	})
	return cmd
}

func passphraseCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "passphrase", Short: "Change a sealed wallet's passphrase", Args: cobra.NoArgs}
	current := console.PassphraseFlag(cmd)
	next := console.NamedPassphraseFlag(cmd, "new-passphrase-file", "read the new passphrase from this private `file`")
	cmd.RunE = onWallet(func(w *wallet.Wallet, _ []string) error {
		if err := w.ExpectSealed(); err != nil {
			return err
		}
		unsealed, err := w.Unseal(current)
		if err != nil {
			return err
		}
		chosen, err := next.Choose()
		if err != nil {
			return err
		}
		if err := w.ChangePassphrase(unsealed, chosen); err != nil {
			return err
		}
		console.Tell("The passphrase is changed. An earlier copy of %s still opens with the earlier one.", w.Config.KeyFile())
		return nil
	})
	return cmd
}

func policyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "accept", Short: "Show what has changed in a sealed wallet's policy, and put it in force", Args: cobra.NoArgs,
		Long: `A sealed wallet goes by the policy that you last accepted. Accept compares that with the policy
file and this shell's variables, shows the difference, and asks for the passphrase.`,
	}
	passphrase := console.PassphraseFlag(cmd)
	cmd.RunE = onWallet(func(w *wallet.Wallet, _ []string) error {
		if err := w.ExpectSealed(); err != nil {
			return err
		}
		proposal, err := w.Propose()
		if err != nil {
			return err
		}
		return w.Accept(proposal, passphrase)
	})
	parent := &cobra.Command{Use: "policy", Short: "Accept a changed policy"}
	parent.AddCommand(cmd)
	return parent
}

func serviceCommand() *cobra.Command {
	return &cobra.Command{
		Use: service.Command, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return service.Run(cmd.Context(), os.Stdin, os.Stdout) },
	}
}
