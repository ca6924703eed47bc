package main

import (
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/builder/internal/commands"
	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/tokens"
)

// services is for a command that runs once and reports its own failures.
func (f *flags) services() (*services, error) {
	settings, err := f.settings()
	if err != nil {
		return nil, err
	}
	silenceLog(settings)
	return startServices(settings)
}

func silenceLog(settings config.Config) {
	if settings.Log.Level > slog.LevelDebug {
		slog.SetDefault(slog.New(slog.DiscardHandler))
	}
}

func doctorCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the upstreams and the network",
		Long:  "Checks the settings, each upstream URL, the network that they serve, and Redis.\nIt names the fix for each fault, and exits with 1 if there is any.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := f.services()
			if err != nil {
				return err
			}
			defer s.close()
			setup := commands.Setup{Address: s.settings.Address, Open: s.tokens.Open(), Kit: s.kit}
			if s.redis != nil {
				setup.PingRedis = s.redis.Ping
			}
			return commands.Examine(cmd.Context(), setup, cmd.OutOrStdout())
		},
	}
}

func scriptsCommand(f *flags) *cobra.Command {
	scripts := &cobra.Command{Use: "scripts", Short: "Work with the deployed validators"}
	scripts.AddCommand(&cobra.Command{
		Use:   "fetch DIR",
		Short: "Save the network's validators for VECTOR_SCRIPTS_DIR",
		Long:  "Saves every contract's validators from the configured network as\nDIR/<hash>.hex, checking each hash. It prints each file's path.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := f.services()
			if err != nil {
				return err
			}
			defer s.close()
			deployment, err := s.kit.Deployment(cmd.Context())
			if err != nil {
				return err
			}
			files, err := validators.Folder(args[0]).Fetch(cmd.Context(), s.chain, deployment)
			for _, file := range files {
				fmt.Fprintln(cmd.OutOrStdout(), file)
			}
			return err
		},
	})
	return scripts
}

func healthCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "health",
		Short: "Exit with 0 if a builder answers at HOST and PORT",
		Long:  "Asks the builder at HOST and PORT for /health. It serves as the health check of\nan image that has no curl.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := f.settings()
			if err != nil {
				return err
			}
			if err := commands.CheckHealth(settings.Address); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "ok")
			return nil
		},
	}
}

func tokenCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "token LABEL",
		Short:   "Make a token, and its line for MCP_AUTH_TOKENS_FILE",
		Long:    "Makes a random token and shows it once, on standard error. Standard output gets\nthe line for MCP_AUTH_TOKENS_FILE, which holds only the token's hash.",
		Example: "  vector-builder token alice >> tokens",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			secret, line, err := tokens.Generate(args[0])
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Token for %s: %s\n", args[0], secret)
			_, err = fmt.Fprintln(cmd.OutOrStdout(), line)
			return err
		},
	}
}
