package view

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// readAddresses gives what blocks have left at the query's addresses, and the addresses
// that it passed over because strangers have sent them more than a reply can hold.
func (r *Reader) readAddresses(ctx context.Context, query Query) (utxos []cardano.UTxO, oversized []cardano.Address, err error) {
	if utxos, err = r.node.UTxOsAt(ctx, query.Addresses...); !query.SkipOversized || !chain.IsTooLarge(err) {
		return utxos, nil, err
	}
	for _, address := range query.Addresses {
		held, err := r.node.UTxOsAt(ctx, address)
		if chain.IsTooLarge(err) {
			oversized = append(oversized, address)
		} else if err != nil {
			return nil, nil, err
		}
		utxos = merge(utxos, held)
	}
	return utxos, oversized, nil
}
