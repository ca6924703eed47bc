package commands

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/signer/internal/confine"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/wallet"
)

func addressCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "address", Short: "Print the wallet's address", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = onWallet(func(w *wallet.Wallet, _ []string) error {
		state, err := w.Identify()
		if err != nil {
			return err
		}
		if *asJSON {
			return console.PrintJSON(report.IdentityOf(state))
		}
		return console.PrintLine(state.Address.String())
	})
	return cmd
}

type status struct {
	report.Identity
	report.Limits
	wallet.Protection
	// Confinement is what this process got by confining itself as the server does.
	Confinement confine.Report `json:"confinement"`
}

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show the budget, the policy and the confinement in force", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = onWallet(func(w *wallet.Wallet, _ []string) error {
		state, err := w.Read()
		if err != nil {
			return err
		}
		protection, err := w.Protection()
		if err != nil {
			return err
		}
		barriers, err := wallet.Confine(state)
		if err != nil {
			return err
		}
		limits, err := report.LimitsOf(state)
		if err != nil {
			return err
		}
		if *asJSON {
			return console.PrintJSON(status{report.IdentityOf(state), limits, protection, barriers})
		}
		if protection.Sealed && protection.Process == 0 && limits.Mode == report.Active {
			limits.Mode = report.Locked
		}
		text := report.IdentityOf(state).Text() + "\n" + limits.Budget() + bar(limits.Committed, limits.Daily) + "\n\n"
		if limits.PolicyFile == "" {
			text += fmt.Sprintf("Policy file: none (it would be %s)\n", state.Config.PolicyFile)
		}
		return console.PrintLine(text + limits.Details() + "\nConfinement, as tried just now:\n- " + strings.Join(barriers.Lines(), "\n- ") + "\n\n" + protection.String())
	})
	return cmd
}

func bar(used, limit amount.Lovelace) string {
	const width = 40
	percent := uint64(100)
	if used < limit {
		high, low := bits.Mul64(uint64(used), 100)
		percent, _ = bits.Div64(high, low, uint64(limit))
	}
	filled := int(percent * width / 100)
	return fmt.Sprintf("[%s%s] %d%% used in the last 24 hours", strings.Repeat("#", filled), strings.Repeat("-", width-filled), percent)
}
