package registry

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// unadopted is the status of an agent of the first registry, where that is replaced.
const unadopted = "unadopted"

// listing is what the two registries have in common, for the tools that cover both.
type listing struct {
	did records.DID
	records.Profile
	registeredAt records.Timestamp
	// owner is an identity's controller.
	owner  records.Credential
	status string
}

// agentRecord is a listing with its record.
type agentRecord struct {
	listing
	utxo cardano.UTxO
	// identity is nil for an agent of the first registry.
	identity *identity.Agent
	hasEnded bool
}

// agentRecordIn finds an identifier in whichever registry has it.
func agentRecordIn(found *identity.Records, chain network.Network, id cardano.Hash32) (agentRecord, error) {
	if !found.Has(chain.Deployment.Identity.Registry.Hash, id) {
		first, err := found.FirstAgent(id)
		status := records.Active.String()
		if chain.HasReplacedFirstContracts() {
			status = unadopted
		}
		did := records.DID{Policy: chain.Deployment.Registry, Name: id}
		return agentRecord{listing: listing{did, first.Profile, first.RegisteredAt, first.Owner, status}, utxo: first.UTxO}, err
	}
	agent, err := found.Agent(id)
	if err != nil {
		return agentRecord{}, err
	}
	standing, _ := agent.Standing(records.Instant(records.At(found.Now())))
	return agentRecord{
		listing: listing{agent.DID(), agent.Profile, agent.CreatedAt, records.Key(agent.Controller.Hash()), standing.String()},
		utxo:    agent.UTxO, identity: agent, hasEnded: standing.HasEnded(),
	}, nil
}

// speaksFor reports whether a key can send messages in the agent's name.
func (h agentRecord) speaksFor(key cardano.Hash28) bool {
	if h.identity == nil {
		return h.owner == records.Key(key)
	}
	return h.status == records.Active.String() && h.identity.MayAct(key, records.ForAuthentication)
}

// addressOf is where an agent is paid: no record names a stake part.
func addressOf(owner records.Credential) cardano.Address {
	if owner.IsScript {
		return cardano.ScriptAddress(owner.Hash)
	}
	return cardano.EnterpriseAddress(owner.Hash)
}

// agentArgument is embedded in the arguments of a tool about one agent.
type agentArgument struct {
	Agent records.DID `json:"agent_id"`
}

// registries is a view of some agents, each in either registry.
type registries struct {
	*identity.Records
	chain network.Network
}

func (t tools) readBoth(ctx context.Context, query view.Query, ids ...cardano.Hash32) (both registries, err error) {
	if both.chain, err = t.KnownNetwork(ctx); err == nil {
		both.Records, err = t.directory.ReadIn(ctx, both.chain.Deployment, identity.Wanted{Agents: ids, FirstAgents: ids}, query)
	}
	return both, err
}

// named finds the agent that an argument names.
func (r registries) named(field string, did records.DID) (agentRecord, error) {
	if _, err := did.In(r.Deployment.Registry); err != nil {
		return agentRecord{}, fault.Invalid(field, "%v.", err)
	}
	return agentRecordIn(r.Records, r.chain, did.Name)
}

// findInEither is for a tool about one agent of either registry.
func (t tools) findInEither(ctx context.Context, in agentArgument) (registries, agentRecord, error) {
	both, err := t.readBoth(ctx, view.Query{}, in.Agent.Name)
	if err != nil {
		return both, agentRecord{}, err
	}
	agent, err := both.named("agent_id", in.Agent)
	return both, agent, err
}
