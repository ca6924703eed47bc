package identity

import (
	"context"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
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

// hint is where a record may be, and the records that it names, which never change.
type hint struct {
	places []cardano.OutRef
	names  []cardano.Asset
}

// NewDirectory does no I/O.
func NewDirectory(k *kit.Kit, scripts *validators.Source) *Directory {
	hints, _ := lru.New[cardano.Asset, hint](rememberedRecords) // fails only for a size below one
	return &Directory{kit: k, scripts: scripts, hints: hints}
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
	// WithoutIndex finds unseen records by reading their whole address, in one round trip.
	// It suits a caller that has spent a round trip on learning what it wants.
	WithoutIndex bool
}

func (w Wanted) tokens(contracts network.Identity) []cardano.Asset {
	var tokens []cardano.Asset
	add := func(contract network.Contract, ids []cardano.Hash32) {
		for _, id := range ids {
			tokens = append(tokens, records.Token(contract.Hash, id))
		}
	}
	add(contracts.Registry, w.Agents)
	add(contracts.Attestation, w.Attestations)
	add(contracts.Delegation, w.Delegations)
	return tokens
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
	contracts := deployment.Identity
	tokens := wanted.tokens(contracts)
	if !wanted.WithoutIndex {
		d.askIndex(ctx, contracts, tokens)
	}
	var places []cardano.OutRef
	var unplaced []cardano.Asset
	follow(tokens, func(token cardano.Asset) []cardano.Asset {
		known, isKnown := d.hints.Get(token)
		if places = append(places, known.places...); !isKnown {
			unplaced = append(unplaced, token)
		}
		return known.names
	})
	found, missing, err := d.view(ctx, deployment, tokens, query, places, addressesFor(contracts, unplaced))
	if err == nil && len(missing) > 0 {
		found, _, err = d.view(ctx, deployment, tokens, query, places, addressesFor(contracts, slices.Concat(unplaced, missing)))
	}
	return found, err
}

// askIndex learns where unseen records are. Its answers may be stale or absent, since
// the index trails the node and may be down.
func (d *Directory) askIndex(ctx context.Context, contracts network.Identity, tokens []cardano.Asset) {
	ctx, cancel := context.WithTimeout(ctx, tracker.SideQuery)
	defer cancel()
	for range 1 + maxDepth {
		unseen := slices.DeleteFunc(slices.Clone(tokens), d.hints.Contains)
		if len(unseen) == 0 || len(unseen) > maxIndexed {
			return
		}
		holders, _ := d.kit.AssetUTxOs(ctx, unseen...)
		tokens = nil
		for _, holder := range holders {
			token, isRecord := tokenOf(holder.Output)
			if !isRecord {
				continue
			}
			if names := d.remember(contracts, token, holder); token.Policy == contracts.Registry.Hash {
				tokens = append(tokens, names...)
			}
		}
	}
}

// view reads some places and some whole addresses. It reports the records that may
// have moved: those that were not at their places, and whose address it did not read.
func (d *Directory) view(
	ctx context.Context, deployment network.Deployment, tokens []cardano.Asset, query view.Query, places []cardano.OutRef, addresses []cardano.Address,
) (found *Records, missing []cardano.Asset, err error) {
	query.Refs, query.Addresses = slices.Concat(query.Refs, places), slices.Concat(query.Addresses, addresses)
	snapshot, err := d.kit.View(ctx, query)
	if err != nil {
		return nil, nil, err
	}
	found = &Records{Snapshot: snapshot, Deployment: deployment, byToken: map[cardano.Asset]cardano.UTxO{}}
	for _, place := range places {
		if utxo, unspent := snapshot.Get(place); unspent {
			found.add(utxo)
		}
	}
	for _, utxo := range snapshot.At(query.Addresses...) {
		found.add(utxo)
	}
	follow(tokens, func(token cardano.Asset) []cardano.Asset {
		if utxo, exists := found.byToken[token]; exists {
			return d.remember(deployment.Identity, token, utxo)
		}
		if !slices.Contains(query.Addresses, cardano.ScriptAddress(token.Policy)) {
			missing = append(missing, token)
		}
		return nil
	})
	return found, missing, nil
}

// follow visits each token once, and each token that a visit returns.
func follow(tokens []cardano.Asset, visit func(cardano.Asset) []cardano.Asset) {
	seen := map[cardano.Asset]bool{}
	for queue := slices.Clone(tokens); len(queue) > 0; queue = queue[1:] {
		if token := queue[0]; !seen[token] {
			seen[token] = true
			queue = append(queue, visit(token)...)
		}
	}
}

// addressesFor lists where the records are kept. Every record can name an agent, so
// the registry is among them.
func addressesFor(contracts network.Identity, tokens []cardano.Asset) []cardano.Address {
	if len(tokens) == 0 {
		return nil
	}
	addresses := []cardano.Address{contracts.Registry.Address()}
	for _, token := range tokens {
		if address := cardano.ScriptAddress(token.Policy); !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// remember notes a record's place, and returns the records that it names.
func (d *Directory) remember(contracts network.Identity, token cardano.Asset, utxo cardano.UTxO) []cardano.Asset {
	names := namedBy(contracts, token.Policy, utxo.Datum).tokens(contracts)
	d.hints.Add(token, hint{places: []cardano.OutRef{utxo.Ref}, names: names})
	return names
}

// expect notes that a record will be a build's first output, if that is ever sent.
func (d *Directory) expect(contracts network.Identity, built kit.Built) {
	output := built.Tx.Outputs[0]
	if token, isRecord := tokenOf(output); isRecord {
		known, _ := d.hints.Get(token)
		places := append(slices.Clip(known.places), cardano.OutRef{TxHash: built.TxHash})
		d.hints.Add(token, hint{places: places, names: namedBy(contracts, token.Policy, output.Datum).tokens(contracts)})
	}
}

// namedBy gives the records without which one cannot be judged. A datum that does not
// decode names none.
func namedBy(contracts network.Identity, policy cardano.Hash28, datum []byte) (named Wanted) {
	switch policy {
	case contracts.Registry.Hash:
		if identity, err := records.Decode[records.Identity](datum); err == nil && identity.Lineage != nil {
			named.Agents = []cardano.Hash32{identity.Lineage.Parent}
		}
	case contracts.Attestation.Hash:
		if attestation, err := records.Decode[records.Attestation](datum); err == nil {
			named.Agents = append(listed(attestation.IssuerID), attestation.Subject)
		}
	case contracts.Delegation.Hash:
		if delegation, err := records.Decode[records.Delegation](datum); err == nil {
			named = Wanted{Agents: []cardano.Hash32{delegation.Delegate}, Delegations: listed(delegation.Parent)}
			if delegation.Delegator.IsAgent {
				named.Agents = append(named.Agents, delegation.Delegator.Agent)
			}
		}
	}
	return named
}

// listed gives an optional value as a list of none or one.
func listed[T any](value *T) []T {
	if value == nil {
		return nil
	}
	return []T{*value}
}
