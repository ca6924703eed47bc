package main

import (
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/improvement"
	"github.com/vectormcp/vector-mcp/builder/internal/wallet"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// catalogue lists every family of tools that the builder offers.
func catalogue(s *services) []tool.Tool {
	return slices.Concat(
		wallet.Tools(s.backend),
		improvement.Tools(s.backend, s.scripts, s.settings.Module),
		devnet.Tools(s.devnet),
	)
}
