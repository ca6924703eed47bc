package improvement

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/backend"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// findAgent answers the query together with the agent's output in the registry.
func (t *tools) findAgent(ctx context.Context, did records.DID, query backend.Query) (*backend.View, cardano.UTxO, records.Agent, error) {
	address := cardano.ScriptAddress(did.Policy)
	query.Addresses = append(query.Addresses, address)
	view, err := t.View(ctx, query)
	if err != nil {
		return nil, cardano.UTxO{}, records.Agent{}, err
	}
	for _, utxo := range view.At(address) {
		if utxo.Value.Quantity(did.Asset()) == 0 {
			continue
		}
		if agent, err := records.Decode[records.Agent](utxo.Datum); err == nil {
			return view, utxo, agent, nil
		}
	}
	return nil, cardano.UTxO{}, records.Agent{}, fault.New(fault.NotFound, "agent %s is not registered.", did)
}
