package commands

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

type balance struct {
	Address   cardano.Address `json:"address"`
	Confirmed amount.Lovelace `json:"lovelace"`
	Spendable amount.Lovelace `json:"lovelaceAfterPending"`
	Tokens    []holding       `json:"tokens"`
	Next      int             `json:"nextOffset,omitzero"`
}

type holding struct {
	Policy   cardano.Hash28 `json:"policyId"`
	Name     cardano.Hex    `json:"assetNameHex"`
	Text     string         `json:"assetName,omitzero"`
	Quantity string         `json:"quantity"`
}

func balanceCommand(open Open) *cobra.Command {
	cmd := &cobra.Command{Use: "balance [ADDRESS]", Short: "Show what the signer's wallet, or another, holds", Args: cobra.MaximumNArgs(1)}
	return open.runs(cmd, func(ctx context.Context, c *console, args []string) error {
		address, err := c.addressOr(ctx, args)
		if err != nil {
			return err
		}
		held, err := c.balanceOf(ctx, address)
		if err != nil {
			return err
		}
		if c.asJSON {
			return printJSON(c.out, held)
		}
		_, err = fmt.Fprintf(c.out, "%s on %s\n%s", address, c.Where, held)
		return err
	})
}

// balanceOf reads every page of tokens.
func (c *console) balanceOf(ctx context.Context, address cardano.Address) (whole balance, err error) {
	query := struct {
		Address cardano.Address `json:"address"`
		tool.Paging
	}{address, tool.Paging{Limit: tool.MaxLimit}}
	for {
		page, err := courier.Ask[balance](ctx, c.Builder, "vector_get_balance", query)
		page.Tokens = append(whole.Tokens, page.Tokens...)
		if whole = page; err != nil || page.Next <= query.Offset {
			return whole, err
		}
		query.Offset = page.Next
	}
}

func (b balance) String() string {
	text := fmt.Appendf(nil, "  %s\n", b.Confirmed)
	if b.Spendable != b.Confirmed {
		text = fmt.Appendf(text, "  %s once pending transactions confirm\n", b.Spendable)
	}
	for _, token := range b.Tokens {
		asset := cardano.Asset{Policy: token.Policy, Name: string(token.Name)}
		text = fmt.Appendf(text, "  %s %s (%s)\n", untrusted.Clean(token.Quantity, maxDigits), asset.Label(), asset)
	}
	return string(text)
}

// maxDigits bounds a number that a hosted builder could make any text.
const maxDigits = 40
