package backend

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Check runs the ledger's rules, missing signatures aside, on anyone's transaction.
// An input that another pending transaction spends counts as spent.
func (b *Backend) Check(ctx context.Context, decoded *tx.Tx) (ledger.Draft, error) {
	body := decoded.Body
	refs := slices.Concat(body.Inputs, body.Collateral, body.ReferenceInputs)
	view, err := b.View(ctx, Query{Refs: refs})
	if err != nil {
		return ledger.Draft{}, err
	}
	var resolved []cardano.UTxO
	for _, ref := range refs {
		if utxo, found := view.getFor(body.Hash, ref); found {
			resolved = append(resolved, utxo)
		}
	}
	return view.CheckUnsigned(decoded.Raw, resolved), nil
}
