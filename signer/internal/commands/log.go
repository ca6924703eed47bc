package commands

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/wallet"
)

func logCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "log", Short: "Export the audit log as JSON lines, oldest first", Args: cobra.NoArgs,
		Example: `  vector-signer log --last 20
  vector-signer log | jq 'select(.event == "signed")'`,
	}
	cmd.Flags().Bool("json", true, "write JSON lines, as it always does")
	last := cmd.Flags().Uint64P("last", "n", 0, "export only this many of the newest records")
	cmd.RunE = func(*cobra.Command, []string) error {
		log, err := wallet.OpenLog(false)
		if err != nil {
			return err
		}
		return log.Export(os.Stdout, *last)
	}
	cmd.AddCommand(verifyCommand(), resetCommand())
	return cmd
}

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "verify", Short: "Check the log's hash chain", Args: cobra.NoArgs,
		Long: `Verify checks that each record follows from the one before, which shows up damage.
Damage stops signing until an intact copy is verified, or the log is reset.

Whoever can write the file can also rewrite the whole chain. To rule that out, pass a head
that you kept elsewhere (one is printed with each signature): the log is then unchanged up to it.`,
	}
	asJSON, headFlag := jsonFlag(cmd), newHashFlag(cmd, "head", "an earlier head, which must be in the chain")
	cmd.RunE = func(*cobra.Command, []string) error {
		kept, err := headFlag()
		if err != nil {
			return err
		}
		log, err := wallet.OpenLog(false)
		if err != nil {
			return err
		}
		var earlier audit.Head
		head, err := log.Verify(func(at audit.Head) {
			if kept != nil && at.Hash == *kept {
				earlier = at
			}
		})
		switch {
		case err != nil:
			return err
		case earlier.Seq > 0:
			console.Tell("The log is unchanged up to record %d.", earlier.Seq)
		case kept != nil:
			return notInChain(*kept, log)
		}
		if *asJSON {
			return console.PrintJSON(head)
		}
		return console.PrintLine(fmt.Sprintf("The chain of %d records is intact. Its head is %s.", head.Seq, head.Hash))
	}
	return cmd
}

func notInChain(head cardano.Hash32, log *audit.Log) error {
	return fault.New(audit.Unavailable, "%s is not in the chain of %s: that log was rewritten or cut, or the head is another log's.", head, log.Path())
}

func resetCommand() *cobra.Command {
	return &cobra.Command{
		Use: "reset", Short: "Start a new log in place of a damaged or missing one", Args: cobra.NoArgs,
		Long: `Reset keeps a damaged log beside a new one. The new log knows nothing of past spending,
so it starts paused. A sound log is never reset.`,
		RunE: func(*cobra.Command, []string) error {
			c, log, err := wallet.FindLog(false)
			if err != nil {
				return err
			}
			kept, err := log.Reset()
			if err != nil {
				return err
			}
			if kept != "" {
				console.Tell("The old log is kept as %s.", kept)
			}
			console.Tell("The new log knows nothing of past spending, so the whole daily budget is free again.\nSigning is paused until you run `%s`.", c.Command("resume"))
			return nil
		},
	}
}
