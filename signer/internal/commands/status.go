package commands

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/confine"
	"github.com/vectormcp/vector-mcp/signer/internal/console"
	"github.com/vectormcp/vector-mcp/signer/internal/report"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
	"github.com/vectormcp/vector-mcp/signer/internal/wallet"
)

func addressCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "address", Short: "Print the wallet's address", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		c, err := config.Load()
		if err != nil {
			return err
		}
		key, err := wallet.LoadKey(c)
		if err != nil {
			return err
		}
		if *asJSON {
			return console.PrintJSON(report.IdentityOf(signing.NewSigner(signing.WalletState{}, key).WalletState))
		}
		return console.PrintLine(key.Address().String())
	}
	return cmd
}

const limitsBind = `The limits bind an agent that has only MCP tools. One with a shell as this OS user can
reach the key, so keep only an allowance in this wallet. To bind that agent too, run the
signer as an OS user of its own, over a socket; it then holds unless the agent can become root.`

type status struct {
	report.Identity
	report.Limits
	// Confinement is what this process got by confining itself as the server does.
	Confinement confine.Report `json:"confinement"`
}

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show the budget, the policy and the confinement in force", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		signer, barriers, err := wallet.OpenConfined()
		if err != nil {
			return err
		}
		limits, err := report.LimitsOf(signer.WalletState)
		if err != nil {
			return err
		}
		if *asJSON {
			return console.PrintJSON(status{report.IdentityOf(signer.WalletState), limits, barriers})
		}
		text := report.IdentityOf(signer.WalletState).Text() + "\n" + limits.Budget() + bar(limits.Committed, limits.Daily) + "\n\n"
		if limits.PolicyFile == "" {
			text += fmt.Sprintf("Policy file: none (it would be %s)\n", signer.Config.PolicyFile)
		}
		return console.PrintLine(text + limits.Details() + "\nConfinement, as tried just now:\n- " + strings.Join(barriers.Lines(), "\n- ") + "\n\n" + limitsBind)
	}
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
