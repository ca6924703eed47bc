package commands

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/courier/jobs"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const shownJobs = 20

// jobsOpenError has the exit code of a payment that is pending.
type jobsOpenError struct{}

func (jobsOpenError) Error() string {
	return "some jobs are still open. Keep a builder running, or run this again with a longer --timeout."
}

func (jobsOpenError) Unwrap() error { return unfinished(courier.Pending) }

func jobsCommand(open Open) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "jobs [KEY]",
		Short: "List the wallet's marketplace jobs, and settle the open ones",
		Long: `Fetches results, accepts, reclaims and releases, as each open job needs, and then lists the
wallet's jobs. It exits with 7 if any is still open. With the idempotency KEY of a hire,
it shows that hire and its result.`,
		Args: cobra.MaximumNArgs(1),
	}
	timeout := cmd.Flags().Duration("timeout", 30*time.Second, "how long to stay while a job is open; 0 only lists")
	all := cmd.Flags().Bool("all", false, fmt.Sprintf("list every job, not just the open ones and the last %d", shownJobs))
	return open.runs(cmd, func(ctx context.Context, c *console, args []string) error {
		if len(args) == 1 {
			return c.showHire(ctx, args[0])
		}
		supplier := jobs.NewSupplier(c.Courier, slog.New(slog.DiscardHandler))
		defer supplier.Close()
		rows, err := jobs.Settle(ctx, c.Buyer, supplier, time.Now().Add(*timeout))
		if err != nil {
			return err
		}
		isClosed := func(row jobs.Row) bool { return !row.IsOpen }
		if older := len(rows) - shownJobs; older > 0 && !*all {
			rows = append(slices.DeleteFunc(slices.Clone(rows[:older]), isClosed), rows[older:]...)
		}
		if err := c.listJobs(rows); err != nil {
			return err
		}
		if len(slices.DeleteFunc(rows, isClosed)) > 0 {
			return jobsOpenError{}
		}
		return nil
	})
}

func (c *console) showHire(ctx context.Context, key string) error {
	report, err := c.Buyer.Report(ctx, key)
	switch {
	case err != nil:
		return err
	case c.asJSON:
		return printJSON(c.out, report)
	}
	_, err = fmt.Fprintln(c.out, strings.TrimSuffix(report.Text(), "\n"))
	return err
}

func (c *console) listJobs(rows []jobs.Row) error {
	if c.asJSON {
		return printJSON(c.out, rows)
	}
	if len(rows) == 0 {
		_, err := fmt.Fprintf(c.out, "This wallet has no jobs on %s.\n", c.Where)
		return err
	}
	table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Began (UTC)\tJob\tStatus\tEscrow\tSupplier got\tFees\t")
	for _, row := range rows {
		job := "served " + row.Escrow.String()
		if row.Key != "" {
			job = "hired " + untrusted.Quote(row.Key, len(row.Key))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", row.Began.UTC().Format(time.DateTime), job, row.Status,
			untrusted.Clean(string(row.State), len(jobs.Submitted)), amount.AP3X(row.Paid).Decimal(), amount.AP3X(row.Fees).Decimal(), row.Reason)
	}
	return table.Flush()
}

// SendJobCommand is what a builder starts to send a hired job. It is not for people.
func SendJobCommand() *cobra.Command {
	return &cobra.Command{
		Use: jobs.SendCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return jobs.SendJob(cmd.InOrStdin(), cmd.OutOrStdout()) },
	}
}
