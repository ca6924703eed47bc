package kit

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// CodeNotDeployed reports a contract that the chain's network does not have.
const CodeNotDeployed fault.Code = "not_deployed"

// FeeAndChange is about what minting a record needs beside its deposit.
const FeeAndChange = 2 * amount.PerAP3X

// AddScripts lets an intent run the contracts: by their reference UTxOs, which the
// snapshot's query must name, or attached where one is gone.
func AddScripts(ctx context.Context, source *validators.Source, snapshot *view.Snapshot, intent *txbuild.Intent, contracts ...network.Contract) error {
	for _, contract := range contracts {
		var published []cardano.UTxO
		if utxo, unspent := snapshot.Get(contract.Reference); unspent {
			published = append(published, utxo)
		}
		if err := AddScript(ctx, source, intent, contract.Hash, published); err != nil {
			return err
		}
	}
	return nil
}

// AddScript lets an intent run one script: by reference if one of the outputs holds it,
// and otherwise attached.
func AddScript(ctx context.Context, source *validators.Source, intent *txbuild.Intent, hash cardano.Hash28, published []cardano.UTxO) error {
	found, err := source.Find(ctx, hash, published)
	switch {
	case err != nil:
		return err
	case found.Reference != nil:
		intent.References = append(intent.References, *found.Reference)
	default:
		intent.Scripts = append(intent.Scripts, found.Script)
	}
	return nil
}
