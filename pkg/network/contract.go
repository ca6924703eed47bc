package network

import (
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Contract is a validator, and where it was published as a reference script. The
// zero Contract is one that the network does not have.
type Contract struct {
	// Hash is also the policy of its tokens, if it has any.
	Hash cardano.Hash28
	// Reference is zero if the script is published at its own address, or not at all.
	Reference cardano.OutRef
}

// Address is where the contract keeps its records.
func (c Contract) Address() cardano.Address { return cardano.ScriptAddress(c.Hash) }

// IsZero reports whether the network lacks the contract.
func (c Contract) IsZero() bool { return c.Hash.IsZero() }

// Parts groups the validators that were deployed together, and so are of use only
// together. It leaves out what the network lacks. The first registry comes first.
func (d Deployment) Parts() [][]Contract {
	var firstModule []Contract
	for _, hash := range d.ModuleScripts() {
		firstModule = append(firstModule, Contract{Hash: hash})
	}
	parts := [][]Contract{{{Hash: d.Registry}}, firstModule, d.Identity.Contracts(), d.Market.Contracts(), d.Module.Contracts()}
	return slices.DeleteFunc(parts, func(part []Contract) bool { return part[0].IsZero() })
}

// Contracts lists every validator that a transaction of ours can run.
func (d Deployment) Contracts() []Contract { return slices.Concat(d.Parts()...) }

// published names a script, and the transaction whose first output holds it.
func published(script, tx string) Contract {
	return Contract{Hash: hash(script), Reference: cardano.OutRef{TxHash: cardano.Must[cardano.Hash32](tx)}}
}

// standIn names one of the devnet's own scripts, and gives it a place.
func standIn(script string) Contract {
	return Contract{Hash: hash(script), Reference: cardano.OutRef{TxHash: cardano.Sum32([]byte(script))}}
}

func hash(text string) cardano.Hash28 { return cardano.Must[cardano.Hash28](text) }
