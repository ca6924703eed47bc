package registry

import (
	"context"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// ownedBy names a key's agents, in both registries.
func (t tools) ownedBy(ctx context.Context, key cardano.Hash28) (owned []string, err error) {
	found, err := t.discover(ctx, search{Owner: cardano.EnterpriseAddress(key), Paging: tool.Paging{Limit: tool.MaxLimit}})
	for _, agent := range found.Agents {
		owned = append(owned, "agent "+agent.DID.String())
	}
	return owned, err
}
