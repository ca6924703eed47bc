package improvement

import (
	"strconv"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// lowTreasury is the balance under which results warn.
const lowTreasury amount.Lovelace = 2500 * amount.PerAP3X

type treasury struct {
	Balance amount.Lovelace `json:"balance" doc:"Lovelace"`
	UTxOs   int             `json:"utxoCount"`
	Batches int             `json:"batchCount"`
	Address cardano.Address `json:"address"`
	Warning string          `json:"warning,omitzero"`
}

func (c *contracts) treasuryOf(snapshot *view.Snapshot) treasury {
	found := treasury{Address: c.treasury}
	for _, utxo := range snapshot.At(c.treasury) {
		found.Balance, found.UTxOs = found.Balance+utxo.Value.Coin, found.UTxOs+1
		if _, err := records.Decode[records.TreasuryBatch](utxo.Datum); err == nil {
			found.Batches++
		}
	}
	if found.Balance < lowTreasury {
		found.Warning = "The treasury holds less than 2,500 AP3X."
	}
	return found
}

func (t treasury) rows(balanceLabel string) string {
	return kit.Rows(
		kit.Row{Label: balanceLabel, Value: t.Balance.String()},
		kit.Row{Label: "UTxO Count", Value: strconv.Itoa(t.UTxOs)},
		kit.Row{Label: "Batch UTxOs", Value: strconv.Itoa(t.Batches)},
		kit.Row{Label: "Address", Value: t.Address.String()},
		kit.Row{Label: "WARNING", Value: t.Warning},
	)
}
