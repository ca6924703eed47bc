package main

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/tokens"
)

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
			host, port, _ := net.SplitHostPort(settings.Address)
			if net.ParseIP(host).IsUnspecified() {
				host = "127.0.0.1"
			}
			direct := http.Client{Timeout: 3 * time.Second, Transport: &http.Transport{}}
			reply, err := direct.Get("http://" + net.JoinHostPort(host, port) + "/health")
			if err != nil {
				return err
			}
			defer reply.Body.Close()
			if reply.StatusCode != http.StatusOK {
				return fmt.Errorf("/health answered %s", reply.Status)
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
