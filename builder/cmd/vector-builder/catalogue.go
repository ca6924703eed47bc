package main

import (
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/contract"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/devnettools"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/improvement"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/registry"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/wallet"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// catalogue lists every family of tools that the builder offers.
func catalogue(s *services) []tool.Tool {
	directory := registry.NewDirectory(s.kit)
	return slices.Concat(
		wallet.Tools(s.kit),
		contract.Tools(s.kit),
		registry.Tools(directory, s.scripts),
		improvement.Tools(s.kit, directory, s.scripts, s.settings.Module),
		devnettools.Tools(s.devnet),
	)
}
