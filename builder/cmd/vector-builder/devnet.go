package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/koios"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/server"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

const defaultBlockInterval = time.Second

func devnetCommand(f *flags) *cobra.Command {
	var (
		address string
		config  devnet.Config
	)
	command := &cobra.Command{
		Use:   "devnet",
		Short: "Serve a local chain for any Cardano client",
		Long: `Serves a chain that lives in memory, on one port: Ogmios at /, Koios at /api/v1/,
the submit API at /api/submit/tx, and play money at /devnet/fund. It runs stand-in
validators, or the deployed ones if VECTOR_SCRIPTS_DIR holds them. See docs/devnet.md.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case config.BlockInterval != 0 && config.BlockInterval < time.Millisecond:
				return errors.New("--block-interval must be 0, or 1ms or more")
			case config.Latency < 0:
				return errors.New("--latency cannot be negative")
			case config.KoiosMaxBody < 1:
				return errors.New("--koios-max-body must be at least 1")
			}
			settings, err := f.settings()
			if err != nil {
				return err
			}
			chain, err := startDevnet(cmd.Context(), settings.Scripts, config)
			if err != nil {
				return err
			}
			listener, err := listen(address)
			if err != nil {
				return fmt.Errorf("%w; choose another address with --listen", err)
			}
			slog.Info("serving a devnet", "url", urlOf(listener), "validators", validatorsOf(chain), "block_interval", config.BlockInterval)
			return server.ServeHandler(cmd.Context(), listener, chain)
		},
	}
	command.Flags().StringVar(&address, "listen", "127.0.0.1:1337", "the `host:port` to serve; port 0 picks a free one")
	command.Flags().DurationVar(&config.BlockInterval, "block-interval", defaultBlockInterval, "the time between blocks; 0 confirms each transaction at once")
	command.Flags().DurationVar(&config.Latency, "latency", 0, "a delay added to each request, as of a distant server")
	command.Flags().Int64Var(&config.KoiosMaxBody, "koios-max-body", koios.MaxBody, "the largest request that Koios takes, in `bytes`")
	return command
}

// startDevnet makes blocks until the context ends.
func startDevnet(ctx context.Context, scripts string, config devnet.Config) (chain *devnet.Devnet, err error) {
	if config.Genesis, err = validators.NewGenesis(validators.Folder(scripts)); err != nil {
		return nil, err
	}
	if chain, err = devnet.New(config); err != nil {
		return nil, err
	}
	go chain.Run(ctx)
	return chain, nil
}

// embedDevnet serves a devnet on loopback until the services close, and returns its URL.
func (s *services) embedDevnet() (url string, err error) {
	ctx, stop := context.WithCancel(context.Background())
	s.closers = append(s.closers, stop)
	if s.devnet, err = startDevnet(ctx, s.settings.Scripts, devnet.Config{BlockInterval: defaultBlockInterval}); err != nil {
		return "", err
	}
	if url, err = s.serveAside("127.0.0.1:0", s.devnet); err != nil {
		return "", err
	}
	slog.Info("embedding a devnet, which ends with this process", "devnet", url, "validators", validatorsOf(s.devnet))
	return url, nil
}

func validatorsOf(chain *devnet.Devnet) string {
	switch start := chain.Network().SystemStart; {
	case start.Equal(network.DevnetOfTestnet.SystemStart):
		return network.TestnetName
	case start.Equal(network.DevnetOfMainnet.SystemStart):
		return network.MainnetName
	default:
		return "stand-ins"
	}
}
