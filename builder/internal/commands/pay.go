package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const shownPayments = 10

func payCommand(open Open) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pay {TO AMOUNT | --file CSV}",
		Short: "Pay AP3X from the signer's wallet",
		Long: `Shows the payment, asks, pays it and waits for it to confirm. TO is an address or a DID.
If the signer holds it, you are asked to approve it here.

A command that was cut short goes on when it is run again. --key also keeps a finished
payment from being made again. A file's key is its name, so a file pays once.
` + exitCodes,
		Example: "  vector-builder pay addr1... 25 --memo \"Invoice 1042\"\n  vector-builder pay --file payouts.csv --key payroll-2027-01",
	}
	file := cmd.Flags().String("file", "", "pay each row of this `CSV`, which has address and amount columns, and perhaps memo")
	memo := cmd.Flags().String("memo", "", "a public `text`, for each payment that has none")
	spending := spendingFlags(cmd)
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if *file == "" && len(args) == 2 || *file != "" && len(args) == 0 {
			return nil
		}
		return errors.New("give an address and a number of AP3X, as in `pay addr1... 25`, or else --file CSV")
	}
	return open.runs(cmd, func(ctx context.Context, c *console, args []string) error {
		payments, err := paymentsOf(*file, args)
		if err != nil {
			return err
		}
		order, err := courier.NewOrder(courier.WithMemo(payments, strings.TrimSpace(*memo)))
		if err != nil {
			return err
		}
		if spending.key == "" && *file != "" {
			spending.key = filepath.Base(*file)
		}
		return c.spend(ctx, *spending, spend{
			details:  order.Details,
			describe: func() (string, error) { return c.describe(ctx, order) },
			carry:    func(job courier.Job) (courier.Receipt, error) { return c.Pay(ctx, order, job) },
			payments: len(payments),
		})
	})
}

func paymentsOf(file string, args []string) ([]courier.Payment, error) {
	if file != "" {
		return courier.ReadPayouts(file)
	}
	payment := courier.Payment{Source: "payment"}
	var coin amount.AP3X
	if err := cmp.Or(parseArgument("TO", args[0], &payment.To), parseArgument("AMOUNT", args[1], &coin)); err != nil {
		return nil, err
	}
	payment.Value.Coin = coin.Lovelace()
	return []courier.Payment{payment}, nil
}

// describe also checks the order, so that nobody is asked to agree to what would fail.
func (c *console) describe(ctx context.Context, order courier.Order) (string, error) {
	if err := c.Preflight(ctx, order); err != nil {
		return "", err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Pay %s on %s: %d payment(s) in %d transaction(s), for a little over %s in fees.\n",
		order.Total, c.Where, len(order.Payments), order.Transactions(), order.LeastFee())
	payees := map[courier.Payee]bool{}
	for i, payment := range order.Payments {
		if payees[payment.To] = true; i >= shownPayments {
			continue
		}
		fmt.Fprintf(&text, "  %s to %s", payment.Value.Coin, payment.To)
		if payment.To.DID != "" {
			address, err := c.AddressOf(ctx, payment)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&text, ", at %s", address)
		}
		if payment.Memo != "" {
			fmt.Fprintf(&text, ", memo %s", untrusted.Quote(payment.Memo, courier.MaxMemo))
		}
		text.WriteString("\n")
	}
	if more := len(order.Payments) - shownPayments; more > 0 {
		fmt.Fprintf(&text, "  and %d more\n", more)
	}
	if repeats := len(order.Payments) - len(payees); repeats > 0 {
		fmt.Fprintf(&text, "%d payment(s) go to a payee who is listed more than once.\n", repeats)
	}
	return text.String(), nil
}

func sweepCommand(open Open) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep TO",
		Short: "Send all of the wallet's AP3X and tokens to an address",
		Long:  "Shows what the wallet holds, asks, and sends it all to TO. Deposits, stakes and\nidentities stay with the wallet's key.\n" + exitCodes,
		Args:  cobra.ExactArgs(1),
	}
	spending := spendingFlags(cmd)
	return open.runs(cmd, func(ctx context.Context, c *console, args []string) error {
		to, err := parseAddress("TO", args[0])
		if err != nil {
			return err
		}
		return c.spend(ctx, *spending, spend{
			details:  courier.SweepDetails(to),
			describe: func() (string, error) { return c.describeSweep(ctx, to) },
			carry:    func(job courier.Job) (courier.Receipt, error) { return c.Sweep(ctx, to, job) },
			payments: 1,
		})
	})
}

func (c *console) describeSweep(ctx context.Context, to cardano.Address) (string, error) {
	wallet, err := c.Wallet(ctx)
	if err != nil {
		return "", err
	}
	held, err := c.balanceOf(ctx, wallet)
	return fmt.Sprintf("Send all of this on %s, less the fee, to %s:\n%sDeposits, stakes and identities stay with the wallet's key.\n", c.Where, to, held), err
}
