// Command vector-builder is the MCP server that queries Vector, builds unsigned
// transactions and submits signed ones. It holds no key.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/builder/internal/commands"
	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/courier/link"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/server"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/tokens"
	"github.com/vectormcp/vector-mcp/pkg/version"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process without waiting for the drain.
	context.AfterFunc(ctx, stop)
	// Most servers sit idle for hours, and Go would keep the memory that starting took.
	time.AfterFunc(5*time.Second, debug.FreeOSMemory)
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "vector-builder:", err)
		os.Exit(commands.ExitCode(err))
	}
}

// flags are those of the root command.
type flags struct {
	stdio           bool
	remote, envFile string
	signer          link.Target
	// network is VECTOR_NETWORK, once the settings are read. Set earlier, it is the default.
	network string
}

func rootCommand() *cobra.Command {
	var f flags
	root := &cobra.Command{
		Use:   "vector-builder",
		Short: "Query Vector and build transactions, over MCP",
		Long: `Serves MCP tools that query Vector, build unsigned transactions and submit signed
ones. It holds no key: vector-signer does. With --stdio and --signer it calls the
signer itself, so that a payment is one tool call.

With no arguments it listens on http://127.0.0.1:3000/mcp. Settings come from the
environment, then from ./.env. The main ones:

  VECTOR_NETWORK     testnet (the default), mainnet, or devnet for a local chain
  HOST, PORT         where to listen; PORT=0 picks a free port
  MCP_AUTH_TOKENS    label:token,... that callers must show; open if unset
  VECTOR_OGMIOS_URL, VECTOR_KOIOS_URL, VECTOR_SUBMIT_URL
                     your own upstreams, each a comma-separated list

docs/configuration.md has them all.`,
		Example: `  VECTOR_NETWORK=devnet vector-builder
  vector-builder --stdio --signer /usr/local/bin/vector-signer
  vector-builder pay addr1... 25
  VECTOR_REMOTE_TOKEN=... vector-builder --stdio --remote https://builder.example.com/mcp`,
		Version:       version.Number,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE:          func(cmd *cobra.Command, _ []string) error { return serve(cmd.Context(), &f) },
	}
	root.SetFlagErrorFunc(commands.Usage)
	root.Flags().BoolVar(&f.stdio, "stdio", false, "serve one client on standard input and output")
	f.addPeers(root)
	root.PersistentFlags().StringVar(&f.envFile, "env-file", "", "read settings from this `file` instead of ./.env")
	root.AddCommand(devnetCommand(&f), doctorCommand(&f), scriptsCommand(&f), healthCommand(&f), tokenCommand(), commands.SendJobCommand())
	for _, cmd := range commands.Owner(f.session) {
		f.addPeers(cmd)
		root.AddCommand(cmd)
	}
	return root
}

// addPeers gives cmd the flags that name a hosted builder and a signer.
func (f *flags) addPeers(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.remote, "remote", "", "use the hosted builder at this `URL`")
	cmd.Flags().StringVar(&f.signer.Program, "signer", "", "start the vector-signer at this `path`, to sign what is paid")
	cmd.Flags().StringVar(&f.signer.Profile, "profile", "", "use that signer's wallet of this `name`")
	cmd.Flags().StringVar(&f.signer.Socket, "signer-socket", "", "use the signer that listens at this `path`")
	cmd.MarkFlagsMutuallyExclusive("signer-socket", "signer")
	cmd.MarkFlagsMutuallyExclusive("signer-socket", "profile")
}

// settings loads the configuration and starts the log.
func (f *flags) settings() (config.Config, error) {
	const defaultFile, networkVariable = ".env", "VECTOR_NETWORK"
	path, transport := f.envFile, config.HTTP
	if f.stdio {
		transport = config.Stdio
	}
	// A client starts a stdio server in whichever project is open, whose .env must
	// not choose the chain. A Python environment is often a folder of that name.
	info, err := os.Stat(defaultFile)
	present := path == "" && err == nil && !info.IsDir()
	if present && !f.stdio {
		path = defaultFile
	}
	source := config.Source(os.Getenv)
	if path != "" {
		if source, err = config.WithFile(path); err != nil {
			return config.Config{}, err
		}
	}
	if source(networkVariable) != "" {
		f.network = strings.ToLower(strings.TrimSpace(source(networkVariable)))
	}
	settings, err := config.Load(func(name string) string {
		if name == networkVariable {
			return f.network
		}
		return source(name)
	}, transport)
	if err != nil {
		_, tokensErr := tokens.Load(settings.Access) // so that one run names every fault
		return settings, malformed(errors.Join(err, tokensErr))
	}
	slog.SetDefault(server.NewLogger(os.Stderr, settings.Log))
	if present && f.stdio {
		slog.Info("./.env is not read here unless --env-file names it")
	}
	return settings, nil
}

func malformed(settings error) error {
	return fmt.Errorf("these settings are malformed:\n%w", settings)
}
