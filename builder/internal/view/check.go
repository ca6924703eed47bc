package view

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Check runs the ledger's rules, missing signatures aside, on anyone's transaction.
// An input that another pending transaction spends counts as spent.
func (r *Reader) Check(ctx context.Context, decoded *tx.Tx) (ledger.Draft, error) {
	body := decoded.Body
	refs := slices.Concat(body.Inputs, body.Collateral, body.ReferenceInputs)
	snapshot, err := r.View(ctx, Query{Refs: refs})
	if err != nil {
		return ledger.Draft{}, err
	}
	var resolved []cardano.UTxO
	for _, ref := range refs {
		if utxo, found := snapshot.getFor(body.Hash, ref); found {
			resolved = append(resolved, utxo)
		}
	}
	return snapshot.CheckUnsigned(decoded.Raw, resolved), nil
}
