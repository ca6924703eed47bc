package main

import (
	"github.com/vectormcp/vector-mcp/builder/internal/serve/toolsets"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/contract"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/devnettools"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/documents"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/improvement"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/marketplace"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/proofs"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/registry"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/vault"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/wallet"
)

// catalogue lists every family of tools that the builder offers.
func catalogue(s *services) []toolsets.Set {
	identities := identity.NewDirectory(s.kit, s.scripts)
	market := marketplace.New(s.kit, identities, s.scripts)
	sets := []toolsets.Set{
		{Name: "wallet", About: "payments and issuing tokens", Tools: wallet.Tools(s.kit)},
		{Name: "contracts", About: "Plutus scripts, blueprints and shared wallets", Tools: contract.Tools(s.kit)},
		{Name: "registry", About: "agents and messages", Tools: registry.Tools(s.kit, identities, s.scripts)},
		{Name: "identity", About: "DIDs, attestations and delegations", Tools: identity.Tools(identities)},
		{Name: "improvement", About: "proposals and stakes", Tools: improvement.Tools(s.kit, identities, s.scripts, s.settings.Module)},
		{Name: "marketplace", About: "hiring and serving step by step", Tools: market.Tools()},
		{Name: "vaults", About: "budgets for hiring", Tools: vault.Tools(s.kit, identities, s.scripts, market)},
		{Name: "documents", About: "publishing and reading documents", Tools: documents.Tools(s.kit)},
		{Name: "proofs", About: "checking signed messages", Tools: proofs.Tools()},
		{Name: "devnet", About: "this local chain's controls", Tools: devnettools.Tools(s.devnet)},
	}
	for i, set := range sets {
		sets[i].Tools = s.kit.ExplainRetries(set.Tools)
	}
	return sets
}
