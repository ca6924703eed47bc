package registry

import (
	"context"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// Why an agent cannot be used.
const (
	CodeNotOwner  fault.Code = "not_owner"
	CodeBadRecord fault.Code = "bad_record"
)

const rememberedAgents = 4096

// Agent is a registry output that holds an identity token.
type Agent struct {
	DID  records.DID
	UTxO cardano.UTxO
	records.Agent
}

// CheckOwner refuses a payer whose key does not own the agent.
func (a Agent) CheckOwner(payer kit.Payer) error {
	key, err := payer.Key()
	if err == nil && a.Owner != records.Key(key) {
		return fault.New(CodeNotOwner, "agent %s is owned by %s, and changeAddress has another payment key. Only its owner can do this.", a.DID, a.ownerAddress())
	}
	return err
}

// ownerAddress is where messages pay: the datum names no stake part.
func (a Agent) ownerAddress() cardano.Address {
	if a.Owner.IsScript {
		return cardano.ScriptAddress(a.Owner.Hash)
	}
	return cardano.EnterpriseAddress(a.Owner.Hash)
}

// Directory finds agents without reading the whole registry. It remembers only where
// to look: every answer comes from the node.
type Directory struct {
	kit    *kit.Kit
	places *lru.Cache[records.DID, []cardano.OutRef]
}

// NewDirectory does no I/O.
func NewDirectory(b *kit.Kit) *Directory {
	places, _ := lru.New[records.DID, []cardano.OutRef](rememberedAgents) // fails only for a size below one
	return &Directory{kit: b, places: places}
}

// Find returns a whole DID's agent, in a view that also answers the query.
func (d *Directory) Find(ctx context.Context, did records.DID, query view.Query) (*view.Snapshot, Agent, error) {
	address := cardano.ScriptAddress(did.Policy)
	attempts := []view.Query{{Addresses: append(slices.Clone(query.Addresses), address), Refs: query.Refs, Replaces: query.Replaces}}
	if places := d.placesOf(ctx, did); len(places) > 0 {
		attempts = slices.Insert(attempts, 0, view.Query{Addresses: query.Addresses, Refs: slices.Concat(query.Refs, places), Replaces: query.Replaces})
	}
	for _, attempt := range attempts {
		snapshot, err := d.kit.View(ctx, attempt)
		if err != nil {
			return nil, Agent{}, err
		}
		for _, utxo := range snapshot.At(address) {
			if utxo.Value.Quantity(did.Asset()) != 1 {
				continue
			}
			d.places.Add(did, []cardano.OutRef{utxo.Ref})
			profile, err := records.Decode[records.Agent](utxo.Datum)
			if err != nil {
				return nil, Agent{}, fault.New(CodeBadRecord, "agent %s is at %s, but that output's datum is not a profile.", did, utxo.Ref)
			}
			return snapshot, Agent{DID: did, UTxO: utxo, Agent: profile}, nil
		}
	}
	d.places.Remove(did)
	return nil, Agent{}, fault.New(fault.NotFound, "no agent %s is registered. Check the DID with vector_discover_agents.", did)
}

// placesOf may be wrong or empty, since the index trails the node and may be down.
func (d *Directory) placesOf(ctx context.Context, did records.DID) []cardano.OutRef {
	if places, known := d.places.Get(did); known {
		return places
	}
	ctx, cancel := context.WithTimeout(ctx, tracker.SideQuery)
	defer cancel()
	holders, _ := d.kit.AssetUTxOs(ctx, did.Asset())
	var places []cardano.OutRef
	for _, holder := range holders {
		places = append(places, holder.Ref)
	}
	return places
}

// expect notes that an agent will be a build's first output, if that is ever sent.
func (d *Directory) expect(agent Agent, built kit.Built) {
	d.places.Add(agent.DID, []cardano.OutRef{agent.UTxO.Ref, {TxHash: built.TxHash}})
}

// agentArgument is embedded in the arguments of a tool about one agent.
type agentArgument struct {
	Agent records.DID `json:"agent_id"`
}

func (t tools) find(ctx context.Context, in agentArgument, query view.Query) (*view.Snapshot, Agent, error) {
	deployment, err := t.Deployment(ctx)
	if err != nil {
		return nil, Agent{}, err
	}
	did, err := in.Agent.In(deployment.Registry)
	if err != nil {
		return nil, Agent{}, fault.Invalid("agent_id", "%v.", err)
	}
	return t.directory.Find(ctx, did, query)
}
