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
	cmd.RunE = func(*cobra.Command, []string) error {
		log, err := wallet.OpenLog(true)
		if err != nil {
			return err
		}
		if err := signing.Pause(log, audit.ByOwner, *reason); err != nil {
			return err
		}
		if console.Tell("Paused every signer that uses %s.", log.Path()); *asJSON {
			return console.PrintJSON(modeChange{report.Paused, log.Path()})
		}
		return nil
	}
	return cmd
}

func resumeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "resume", Short: "Sign again after a pause or a demotion", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	trustClock := cmd.Flags().Bool("trust-clock", false, "the clock is right and was once ahead: date later spending now")
	cmd.RunE = func(*cobra.Command, []string) error {
		log, err := wallet.OpenLog(true)
		if err != nil {
			return err
		}
		owner := signing.Owner{Log: log}
		if *trustClock {
			if err := owner.TrustClock(); err != nil {
				return err
			}
		}
		wasStopped, err := owner.Resume()
		if err != nil {
			return err
		}
		if wasStopped {
			console.Tell("Resumed every signer that uses %s.", log.Path())
		} else {
			console.Tell("Signing was neither paused nor demoted in %s.", log.Path())
		}
		if *asJSON {
			return console.PrintJSON(modeChange{report.Active, log.Path()})
		}
		return nil
	}
	return cmd
}
