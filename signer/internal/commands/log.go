package commands

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/userdir"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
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
	cmd.RunE = onWallet(func(w *wallet.Wallet, _ []string) error {
		owner, err := openLog(w, false)
		if err != nil {
			return err
		}
		return owner.Log.Export(os.Stdout, *last)
	})
	cmd.AddCommand(verifyCommand(), resetCommand(), moveCommand())
	return cmd
}

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "verify", Short: "Check the log's hash chain", Args: cobra.NoArgs,
		Long: `Verify checks that each record follows from the one before, which shows up damage.
Damage pauses the signer, and resume fails until the log is intact or has been reset.

Whoever can write the file can also rewrite the whole chain. To rule that out, pass a head
that you kept elsewhere (one is printed with each signature): the log is then unchanged up to it.`,
	}
	asJSON, headFlag := jsonFlag(cmd), newHashFlag(cmd, "head", "an earlier head, which must be in the chain")
	cmd.RunE = onWallet(func(w *wallet.Wallet, _ []string) error {
		kept, err := headFlag()
		if err != nil {
			return err
		}
		owner, err := openLog(w, false)
		if err != nil {
			return err
		}
		var earlier audit.Head
		head, err := owner.Log.Verify(func(at audit.Head) {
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
			return notInChain(*kept, owner.Log)
		}
		if *asJSON {
			return console.PrintJSON(head)
		}
		return console.PrintLine(fmt.Sprintf("The chain of %d records is intact. Its head is %s.", head.Seq, head.Hash))
	})
	return cmd
}

func notInChain(head cardano.Hash32, log *audit.Log) error {
	return fault.New(audit.Unavailable, "%s is not in the chain of %s: that log was rewritten or cut, or the head is another log's.", head, log.Path())
}

func resetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "reset", Short: "Start a new log in place of a damaged or missing one", Args: cobra.NoArgs,
		Long: `Reset keeps a damaged log beside a new one. The new log knows nothing of past spending,
so it starts paused. A sound log is never reset.`,
	}
	passphrase := console.PassphraseFlag(cmd)
	cmd.RunE = onWallet(func(w *wallet.Wallet, _ []string) error {
		owner := w.Owner()
		if err := owner.Expect(false); err != nil {
			return err
		}
		kept, err := owner.ResetLog(passphrase)
		if err != nil {
			return err
		}
		if kept != "" {
			console.Tell("The old log is kept as %s.", kept)
		}
		console.Tell("The new log knows nothing of past spending, so the whole daily budget is free again.\nSigning is paused until you run `%s`.", owner.Config.Command("resume"))
		return nil
	})
	return cmd
}

func moveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "move PATH", Short: "Keep the wallet's log, and so its budget, in another file", Args: cobra.ExactArgs(1),
		Long: `Move takes the log to PATH, and binds the wallet to it there. If the log is no longer in
its place, PATH is where you have put it. A sealed wallet is locked afterwards.`,
	}
	passphrase := console.PassphraseFlag(cmd)
	cmd.RunE = onWallet(func(w *wallet.Wallet, args []string) error {
		to, err := filepath.Abs(userdir.ExpandHome(args[0]))
		if err != nil {
			return err
		}
		if info, err := os.Stat(to); err == nil && info.IsDir() {
			to = filepath.Join(to, "audit.db")
		}
		if err := w.MoveLog(to, passphrase); err != nil {
			return err
		}
		console.Tell("The log is now %s. Restart any signer that runs, and unset %s wherever it names the old one.", to, config.EnvAuditLog)
		return nil
	})
	return cmd
}
