package commands

import (
	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
	"github.com/vectormcp/vector-mcp/signer/internal/wallet"
)

type modeChange struct {
	Mode     report.Mode `json:"mode"`
	AuditLog string      `json:"auditLog"`
}

func pauseCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "pause", Short: "Stop all signing", Args: cobra.NoArgs}
	asJSON, reason := jsonFlag(cmd), cmd.Flags().String("reason", "", "a note for the log")
	cmd.RunE = onWallet(func(w *wallet.Wallet, _ []string) error {
		owner := w.Owner()
		if err := owner.Expect(true); err != nil {
			return err
		}
		if err := owner.Restrict(audit.Restriction{By: audit.ByOwner, Reason: *reason}); err != nil {
			return err
		}
		if console.Tell("Paused every signer that uses %s.%s", owner.Log.Path(), w.Config.OtherProfiles()); *asJSON {
			return console.PrintJSON(modeChange{report.Paused, owner.Log.Path()})
		}
		return nil
	})
	return cmd
}

func resumeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "resume", Short: "Check the log, and sign again after a pause or a demotion", Args: cobra.NoArgs}
	asJSON, passphrase := jsonFlag(cmd), console.PassphraseFlag(cmd)
	trustClock := cmd.Flags().Bool("trust-clock", false, "the clock is right and was once ahead: date later spending now")
	cmd.RunE = onWallet(func(w *wallet.Wallet, _ []string) error {
		owner, err := openLog(w, true)
		if err != nil {
			return err
		}
		message := "Signing was neither paused nor demoted in %s."
		err = owner.Log.View(func(t *audit.Tx) error {
			if t.Paused || t.Demoted {
				message = "Resumed every signer that uses %s."
			}
			return nil
		})
		if err != nil {
			return err
		}
		do, err := owner.Authorise(passphrase)
		if err != nil {
			return err
		}
		if err := do(signing.Act{Resume: true, TrustClock: *trustClock}); err != nil {
			return err
		}
		if console.Tell(message, owner.Log.Path()); *asJSON {
			return console.PrintJSON(modeChange{report.Active, owner.Log.Path()})
		}
		return nil
	})
	return cmd
}
