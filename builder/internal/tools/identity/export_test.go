package identity

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// FindProof rebuilds a deployment's allowlist from the chain.
func FindProof(ctx context.Context, k *kit.Kit, deployment network.Deployment, id cardano.Hash32) ([]cardano.Hash32, error) {
	return new(allowlist).proof(ctx, k, deployment, id)
}
