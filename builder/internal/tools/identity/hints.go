package identity

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// hint is where a record may be, and the records that it names, which never change.
type hint struct {
	places []cardano.OutRef
	names  []cardano.Asset
}

// askIndex learns where unseen records are. Its answers may be stale or absent, since
// the index trails the node and may be down.
func (d *Directory) askIndex(ctx context.Context, deployment network.Deployment, tokens []cardano.Asset) {
	ctx, cancel := context.WithTimeout(ctx, tracker.SideQuery)
	defer cancel()
	for range 1 + maxDepth {
		unseen := slices.DeleteFunc(slices.Clone(tokens), func(token cardano.Asset) bool {
			return d.hints.Contains(token) || d.hints.Contains(counterpart(deployment, token))
		})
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
			if names := d.remember(deployment, token, holder); token.Policy == deployment.Identity.Registry.Hash {
				tokens = append(tokens, names...)
			}
		}
	}
}

// learn updates the hints, and reports the records that may have moved: those that
// were not at their places, and whose address was not read.
func (d *Directory) learn(found *Records, tokens []cardano.Asset) (moved []cardano.Asset) {
	follow(tokens, func(token cardano.Asset) []cardano.Asset {
		if utxo, exists := found.byToken[token]; exists {
			return d.remember(found.Deployment, token, utxo)
		}
		_, isElsewhere := found.byToken[counterpart(found.Deployment, token)]
		if !isElsewhere && !slices.Contains(found.whole, cardano.ScriptAddress(token.Policy)) {
			moved = append(moved, token)
		}
		return nil
	})
	return moved
}

// counterpart gives an agent's token in the other registry, and for another record none.
func counterpart(deployment network.Deployment, token cardano.Asset) cardano.Asset {
	switch token.Policy {
	case deployment.Registry:
		return cardano.Asset{Policy: deployment.Identity.Registry.Hash, Name: token.Name}
	case deployment.Identity.Registry.Hash:
		return cardano.Asset{Policy: deployment.Registry, Name: token.Name}
	default:
		return cardano.Asset{}
	}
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

// addressesFor lists where the records, and those that they may name, are kept.
func addressesFor(deployment network.Deployment, tokens []cardano.Asset) (addresses []cardano.Address) {
	for _, token := range tokens {
		policies := []cardano.Hash28{token.Policy}
		if token.Policy != deployment.Registry {
			policies = append(policies, deployment.Identity.Registry.Hash)
		}
		for _, policy := range policies {
			if address := cardano.ScriptAddress(policy); !slices.Contains(addresses, address) {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses
}

// remember notes a record's place, and returns the records that it names.
func (d *Directory) remember(deployment network.Deployment, token cardano.Asset, utxo cardano.UTxO) []cardano.Asset {
	if known, _ := d.hints.Get(token); slices.Equal(known.places, []cardano.OutRef{utxo.Ref}) {
		return known.names
	}
	names := namedBy(deployment.Identity, token.Policy, utxo.Datum).tokens(deployment)
	d.hints.Add(token, hint{places: []cardano.OutRef{utxo.Ref}, names: names})
	return names
}

// Expect notes that a record will be a build's first output, if that is ever sent.
func (d *Directory) Expect(deployment network.Deployment, built kit.Built) {
	output := built.Tx.Outputs[0]
	if token, isRecord := tokenOf(output); isRecord {
		known, _ := d.hints.Get(token)
		places := append(slices.Clip(known.places), cardano.OutRef{TxHash: built.TxHash})
		d.hints.Add(token, hint{places: places, names: namedBy(deployment.Identity, token.Policy, output.Datum).tokens(deployment)})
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
