package commands

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/signer/internal/socket"
)

func connectCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "connect",
		Short: "Bridge standard input and output to a signer of another OS user",
		Long: `Is what an MCP client starts when the signer runs as its own OS user, under
"vector-signer serve --socket". It reads no key, policy or log.

Exit codes: 10 no signer is listening, 11 this user may not connect, 12 too many
connections, 13 not a signer of this version, 14 the signer closed the connection.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return socket.Bridge(path, os.Stdin, os.Stdout) },
	}
	cmd.Flags().StringVar(&path, "socket", socket.DefaultPath, "the signer's socket `path`")
	return cmd
}
