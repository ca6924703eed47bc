package registry

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// Why an agent cannot be used.
const (
	CodeNotOwner fault.Code = "not_owner"
	// CodeReplaced refuses a registration where the first registry has been replaced.
	CodeReplaced fault.Code = "contract_replaced"
)

// Agent is a record of the first registry.
type Agent struct {
	DID  records.DID
	UTxO cardano.UTxO
	records.Agent
}

// CheckOwner refuses a payer whose key does not own the agent.
func (a Agent) CheckOwner(payer kit.Payer) error {
	key, err := payer.Key()
	if err == nil && a.Owner != records.Key(key) {
		return fault.New(CodeNotOwner, "agent %s is owned by %s, and changeAddress has another payment key. Only its owner can do this.", a.DID, addressOf(a.Owner))
	}
	return err
}

// Find returns the agent of a DID in the first registry's form, in a view that also
// answers the query.
func Find(ctx context.Context, k *kit.Kit, directory *identity.Directory, did records.DID, query view.Query) (*view.Snapshot, Agent, error) {
	deployment, err := k.Deployment(ctx)
	if err != nil {
		return nil, Agent{}, err
	}
	deployment.Registry = did.Policy // an operator can name another for the module
	// The identity registry is read too, so that a refusal can say where the agent went.
	id := []cardano.Hash32{did.Name}
	found, err := directory.ReadIn(ctx, deployment, identity.Wanted{Agents: id, FirstAgents: id}, query)
	if err != nil {
		return nil, Agent{}, err
	}
	agent, err := found.FirstAgent(did.Name)
	return found.Snapshot, Agent{DID: did, UTxO: agent.UTxO, Agent: agent.Agent}, err
}
