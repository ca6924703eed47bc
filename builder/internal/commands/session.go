// Package commands is what an owner runs in a terminal. Paying goes through the courier
// that an agent uses, under the same policy.
package commands

import (
	"context"
	"encoding"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/mark3labs/mcp-go/server"
	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/courier/jobs"
	"github.com/vectormcp/vector-mcp/builder/internal/courier/link"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Session is a builder and a signer, joined for one command.
type Session struct {
	*courier.Courier
	Link *link.Signer
	// Where names the network, or the hosted builder.
	Where string
	// Offered lists the builder's tools as an agent gets them. Given a name, it may leave the others out.
	Offered func(ctx context.Context, name string) ([]server.ServerTool, error)
	// Serve answers HTTP until ctx ends.
	Serve func(ctx context.Context, listener net.Listener, handler http.Handler) error
	Close func()
}

// Open starts a Session.
type Open func(context.Context) (*Session, error)

// Owner lists the commands that work on the signer's wallet.
func Owner(open Open) []*cobra.Command {
	return []*cobra.Command{balanceCommand(open), payCommand(open), sweepCommand(open), statementCommand(open), jobsCommand(open), serveJobsCommand(open), callCommand(open)}
}

// console is a command's session and streams. Data goes to out, and all else to notes.
type console struct {
	*Session
	Buyer      *jobs.Buyer
	in         io.Reader
	out, notes io.Writer
	asJSON     bool
}

// runs gives cmd the --json flag, and a body that works in a session.
func (open Open) runs(cmd *cobra.Command, body func(ctx context.Context, c *console, args []string) error) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print the result, or the failure, as JSON")
	checkArgs := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error { return Usage(cmd, checkArgs(cmd, args)) }
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		c := &console{in: cmd.InOrStdin(), out: cmd.OutOrStdout(), notes: cmd.ErrOrStderr(), asJSON: *asJSON}
		if c.Session, err = open(cmd.Context()); err == nil {
			defer c.Close()
			c.Buyer = jobs.NewBuyer(c.Courier)
			defer c.Buyer.Close()
			err = body(cmd.Context(), c, args)
		}
		if _, printed := errors.AsType[unfinished](err); err != nil && c.asJSON && !printed {
			_ = printJSON(c.out, failure{fault.CodeOf(err), err.Error()}) // the failure itself matters more
		}
		return err
	}
	return cmd
}

type failure struct {
	Code    fault.Code `json:"error"`
	Message string     `json:"message"`
}

func (c *console) notef(format string, args ...any) { fmt.Fprintf(c.notes, format+"\n", args...) }

func printJSON[T any](out io.Writer, value T) error {
	encoded, err := json.Marshal(value, jsontext.WithIndent("  "))
	if err == nil {
		_, err = fmt.Fprintf(out, "%s\n", encoded)
	}
	return err
}

// addressOr reads an optional argument, whose default is the signer's address.
func (c *console) addressOr(ctx context.Context, args []string) (cardano.Address, error) {
	if len(args) == 0 {
		return c.Wallet(ctx)
	}
	return parseAddress("ADDRESS", args[0])
}

func parseAddress(name, text string) (address cardano.Address, err error) {
	err = parseArgument(name, text, &address)
	return address, err
}

func parseArgument(name, text string, into encoding.TextUnmarshaler) error {
	if err := into.UnmarshalText([]byte(text)); err != nil {
		return fault.Invalid(name, "%v.", err)
	}
	return nil
}
