package commands

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/courier/jobs"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

const (
	// defaultOutput leaves room in the 1,000,000 bytes that some buyers read.
	defaultOutput = 900_000
	// maxOutput fits what vector_hire reads, however much of it JSON must escape.
	maxOutput      = 4 << 20
	maxConcurrency = 256
)

// serving is the flags of serve-jobs.
type serving struct {
	offer                     jobs.Offer
	program                   jobs.Program
	address, did, price, bond string
}

func serveJobsCommand(open Open) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve-jobs --exec COMMAND --did DID --capability NAME --price AP3X",
		Short: "Earn by serving marketplace jobs with any program",
		Long: `Advertises a capability, and serves its jobs until it is stopped. For each job it checks and
claims the escrow, runs COMMAND with the request on standard input, and delivers what that
prints. If COMMAND fails, the buyer is not charged. Started again, it goes on with open jobs.
See docs/marketplace.md.`,
		Example: "  vector-builder serve-jobs --exec 'tr a-z A-Z' --did did:vector:... --capability text.upper.v1 \\\n    --price 2 --url https://jobs.example.com",
		Args:    cobra.NoArgs,
	}
	var s serving
	flags := cmd.Flags()
	flags.StringVar(&s.program.Command, "exec", "", "the shell `command` that does a job")
	flags.StringVar(&s.did, "did", "", "the agent's `DID`, whose record lists the capability and the signer's key")
	flags.StringVar(&s.offer.Capability, "capability", "", "the `name` that buyers look for")
	flags.StringVar(&s.price, "price", "", "what a job costs, in `AP3X`; its fees take about 0.7 of that")
	flags.StringVar(&s.bond, "buyer-bond", "1", "the `AP3X` that a buyer loses by not accepting in time")
	flags.StringVar(&s.offer.Model, "model", "program", "the `name` that the advert and receipts give as the model")
	flags.StringVar(&s.offer.Endpoint, "url", "", "the public https `URL` that leads to --listen; not needed on a devnet")
	flags.StringVar(&s.address, "listen", "127.0.0.1:8402", "the `host:port` to serve plain HTTP on")
	flags.DurationVar(&s.offer.Timeout, "timeout", 3*time.Minute, "how long the command may take for one job")
	flags.IntVar(&s.offer.Concurrency, "concurrency", 1, "how many jobs to work on at once")
	flags.IntVar(&s.program.MaxOutput, "max-output", defaultOutput, "the largest result, in `bytes`")
	flags.BoolVar(&s.program.Raw, "raw", false, "give the command the payload as it arrived, which is usually a JSON list of one message")
	cmd.PreRunE = func(*cobra.Command, []string) error { return s.read() }
	open.runs(cmd, func(ctx context.Context, c *console, _ []string) error { return c.serveJobs(ctx, s) })
	_ = flags.MarkHidden("json") // it prints no result
	return cmd
}

// read checks the flags, and completes the offer from them.
func (s *serving) read() error {
	var price, bond amount.AP3X
	switch {
	case strings.TrimSpace(s.program.Command) == "" || s.did == "" || s.offer.Capability == "" || s.price == "":
		return fault.New(fault.InvalidArgument, "--exec, --did, --capability and --price are all required.")
	case s.offer.Timeout < time.Second || s.offer.Timeout > jobs.MaxTimeout:
		return fault.Invalid("--timeout", "must be from 1s to %s.", jobs.MaxTimeout)
	case s.offer.Concurrency < 1 || s.offer.Concurrency > maxConcurrency:
		return fault.Invalid("--concurrency", "must be from 1 to %d.", maxConcurrency)
	case s.program.MaxOutput < 1 || s.program.MaxOutput > maxOutput:
		return fault.Invalid("--max-output", "must be from 1 to %d.", maxOutput)
	}
	err := cmp.Or(parseArgument("--did", s.did, &s.offer.Agent), parseArgument("--price", s.price, &price), parseArgument("--buyer-bond", s.bond, &bond))
	s.offer.Price, s.offer.BuyerBond = price.Lovelace(), bond.Lovelace()
	return err
}

func (c *console) serveJobs(ctx context.Context, s serving) error {
	listener, err := net.Listen("tcp", s.address)
	if err != nil {
		return fault.Invalid("--listen", "%v.", err)
	}
	defer listener.Close()
	url := "http://" + listener.Addr().String()
	wallet, err := courier.IdentityOf(ctx, c.Signer)
	if err != nil {
		return err
	}
	if s.offer.Endpoint == "" && wallet.Network != network.DevnetName {
		return fault.Invalid("--url", "is required: buyers call only a public https URL. Put a proxy with a certificate in front of %s.", url)
	}
	s.offer.Endpoint, s.program.Stderr = cmp.Or(s.offer.Endpoint, url), c.notes
	log := slog.New(slog.NewTextHandler(c.notes, nil))
	server := jobs.NewSupplier(c.Courier, log)
	defer server.Close()
	if err := server.Start(ctx, s.offer, s.program.Run); err != nil {
		return err
	}
	log.Info("serving jobs", "url", url, "capability", s.offer.Capability, "advert_ref", server.Advert(), "network", c.Where)
	return c.Serve(ctx, listener, server.Handler())
}
