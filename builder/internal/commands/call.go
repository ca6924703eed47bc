package commands

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/textfile"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

func callCommand(open Open) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "call [TOOL [NAME=VALUE... | JSON | -]]",
		Short: "Call any tool of the builder or the signer",
		Long: `Calls a tool as an agent would, without asking first. Its arguments are NAME=VALUE words,
one JSON object, or - for JSON on standard input. The name's "vector_" may be left out.
With no TOOL it lists the builder's.`,
		Example: "  vector-builder call get_network_status\n  vector-builder call build_send_apex recipientAddress=addr1... amount=5\n  vector-builder call execute txHash=3fa85f6457174562",
		Args:    cobra.ArbitraryArgs,
	}
	field := cmd.Flags().String("field", "", "print only the result's field of this `name`, such as txHash or agents.0.did")
	return open.runs(cmd, func(ctx context.Context, c *console, args []string) error {
		if len(args) == 0 {
			return c.listTools(ctx)
		}
		name := "vector_" + strings.TrimPrefix(args[0], "vector_")
		arguments, err := argumentsOf(args[1:], c.in)
		if err != nil {
			return err
		}
		call, err := c.find(ctx, name)
		if err != nil {
			return err
		}
		reply, err := call.Reply(tool.WithCaller(ctx, tool.ProcessOwner()), name, arguments)
		switch {
		case err != nil:
			return err
		case reply.IsError:
			return courier.FailureOf(reply)
		case *field != "":
			return c.printField(reply.RawStructuredContent, *field)
		// A build's text is its JSON, on one line.
		case c.asJSON || jsontext.Value(courier.TextOf(reply)).Kind() == '{':
			return printJSON(c.out, reply.RawStructuredContent)
		}
		_, err = fmt.Fprintln(c.out, courier.TextOf(reply))
		return err
	})
}

func (c *console) printField(result jsontext.Value, name string) error {
	field := gjson.GetBytes(result, name)
	switch {
	case !field.Exists():
		return fault.New(fault.NotFound, "the call succeeded, but its result has no field %q. It is: %s", name, untrusted.Clean(string(result), len(result)))
	case c.asJSON:
		return printJSON(c.out, jsontext.Value(field.Raw))
	}
	_, err := fmt.Fprintln(c.out, courier.TextOf(mcp.NewToolResultText(field.String())))
	return err
}

func (c *console) find(ctx context.Context, name string) (courier.MCP, error) {
	if strings.HasPrefix(name, "vector_signer_") {
		return c.Link.CallTool, nil
	}
	offered, err := c.Offered(ctx, name)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(offered, func(t server.ServerTool) bool { return t.Tool.Name == name })
	if i < 0 {
		return nil, fault.Invalid("TOOL", "there is no %s. `vector-builder call` lists them.", untrusted.Quote(name, 80))
	}
	return courier.MCP(offered[i].Handler), nil
}

func (c *console) listTools(ctx context.Context) error {
	offered, err := c.Offered(ctx, "")
	if err != nil {
		return err
	}
	slices.SortFunc(offered, func(a, b server.ServerTool) int { return strings.Compare(a.Tool.Name, b.Tool.Name) })
	if c.asJSON {
		definitions := make([]json.Marshaler, len(offered))
		for i, t := range offered {
			definitions[i] = t.Tool
		}
		return printJSON(c.out, definitions)
	}
	for _, t := range offered {
		fmt.Fprintf(c.out, "%s\n    %s\n", untrusted.Clean(t.Tool.Name, 100), untrusted.Clean(t.Tool.Description, 1000))
	}
	return nil
}

// argumentsOf passes every value as a string, which tools read as a number, a flag or a
// list where they need one.
func argumentsOf(words []string, in io.Reader) ([]byte, error) {
	if len(words) == 1 && (words[0] == "-" || strings.HasPrefix(strings.TrimSpace(words[0]), "{")) {
		text := words[0]
		if text == "-" {
			var err error
			if text, err = textfile.ReadFrom(in, "standard input", tool.MaxMessage); err != nil {
				return nil, err
			}
		}
		if !jsontext.Value(text).IsValid() {
			return nil, fault.Invalid("JSON", "is not valid, or names an argument twice.")
		}
		return []byte(text), nil
	}
	arguments := map[string]string{}
	for i, word := range words {
		name, value, found := strings.Cut(word, "=")
		if _, repeated := arguments[name]; !found || repeated {
			return nil, fault.Invalid(fmt.Sprintf("argument %d", i+1), "must be NAME=VALUE, with each name once. Put a value that has spaces in quotes.")
		}
		arguments[name] = value
	}
	return json.Marshal(arguments)
}
