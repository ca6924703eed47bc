package identity

import (
	"context"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const (
	rememberedRecords = 8192
	// maxIndexed is what one parallel batch of index requests can ask for. Beyond it,
	// reading a contract's whole address is quicker.
	maxIndexed = 35
	// maxDepth is how far subagents, and delegations, can nest.
	maxDepth = 4
)

// Directory finds records by their tokens. It remembers only where to look: every
// answer comes from the node.
type Directory struct {
	kit     *kit.Kit
	scripts *validators.Source
	hints   *lru.Cache[cardano.Asset, hint]
}

// NewDirectory does no I/O.
func NewDirectory(k *kit.Kit, scripts *validators.Source) *Directory {
	return &Directory{kit: k, scripts: scripts, hints: kit.NewCache[cardano.Asset, hint](rememberedRecords)}
}

// Deployment gives the network's contracts, or says that it has no identity registry.
func (d *Directory) Deployment(ctx context.Context) (network.Deployment, error) {
	deployment, err := d.kit.Deployment(ctx)
	if err == nil && deployment.Identity.Registry.IsZero() {
		err = fault.New(kit.CodeNotDeployed, "this network has no did:vector identity registry: it is deployed on mainnet and on the devnet. Here, agents are registered with vector_build_register_agent.")
	}
	return deployment, err
}

// Wanted names records by their identifiers. Every record that they name comes too.
type Wanted struct {
	Agents, Attestations, Delegations []cardano.Hash32
	// FirstAgents are sought in the first registry. An identifier that is also among
	// Agents is in at most one of the two, since adoption burns the old token.
	FirstAgents []cardano.Hash32
	// WithoutIndex finds unseen records by reading their whole address, in one round trip.
	// It suits a caller that has spent a round trip on learning what it wants.
	WithoutIndex bool
}

func (w Wanted) tokens(deployment network.Deployment) []cardano.Asset {
	var tokens []cardano.Asset
	add := func(policy cardano.Hash28, ids []cardano.Hash32) {
		for _, id := range ids {
			tokens = append(tokens, records.Token(policy, id))
		}
	}
	add(deployment.Identity.Registry.Hash, w.Agents)
	add(deployment.Identity.Attestation.Hash, w.Attestations)
	add(deployment.Identity.Delegation.Hash, w.Delegations)
	add(deployment.Registry, w.FirstAgents)
	return slices.DeleteFunc(tokens, func(token cardano.Asset) bool { return token.Policy.IsZero() })
}

// Read finds the wanted records in a view that also answers the query. It takes one
// round trip for records that it has seen, and two for others, with one more for each
// ancestor that it has not seen. A record that does not exist is an error only when it
// is asked of the result.
func (d *Directory) Read(ctx context.Context, wanted Wanted, query view.Query) (*Records, error) {
	deployment, err := d.Deployment(ctx)
	if err != nil {
		return nil, err
	}
	return d.ReadIn(ctx, deployment, wanted, query)
}

// ReadIn is Read for a deployment that may have only the first registry.
func (d *Directory) ReadIn(ctx context.Context, deployment network.Deployment, wanted Wanted, query view.Query) (*Records, error) {
	return d.search(ctx, deployment, wanted, func(places []cardano.OutRef, addresses []cardano.Address) (*Records, error) {
		query := query
		query.Refs, query.Addresses = slices.Concat(query.Refs, places), slices.Concat(query.Addresses, addresses)
		snapshot, err := d.kit.View(ctx, query)
		if err != nil {
			return nil, err
		}
		// The query's wallet holds no record, and may be large.
		contracts := slices.DeleteFunc(query.Addresses, func(address cardano.Address) bool { _, isKey := address.PaymentKey(); return isKey })
		found := newRecords(snapshot, deployment, contracts, snapshot.At(contracts...))
		for _, place := range places {
			if utxo, unspent := snapshot.Get(place); unspent {
				found.add(utxo)
			}
		}
		return found, nil
	})
}

// search looks where the hints say, and reads whole addresses for what is not there.
func (d *Directory) search(
	ctx context.Context, deployment network.Deployment, wanted Wanted, load func([]cardano.OutRef, []cardano.Address) (*Records, error),
) (*Records, error) {
	tokens := wanted.tokens(deployment)
	if !wanted.WithoutIndex {
		d.askIndex(ctx, deployment, tokens)
	}
	var places []cardano.OutRef
	var unplaced []cardano.Asset
	follow(tokens, func(token cardano.Asset) []cardano.Asset {
		known, isKnown := d.hints.Get(token)
		if places = append(places, known.places...); !isKnown && !d.hints.Contains(counterpart(deployment, token)) {
			unplaced = append(unplaced, token)
		}
		return known.names
	})
	found, err := load(places, addressesFor(deployment, unplaced))
	if err != nil {
		return nil, err
	}
	moved := d.learn(found, tokens)
	if len(moved) == 0 {
		return found, nil
	}
	if found, err = load(places, addressesFor(deployment, slices.Concat(unplaced, moved))); err == nil {
		d.learn(found, tokens)
	}
	return found, err
}
