package courier

import (
	"context"
	"encoding/json/v2"
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// SweepDetails is to a sweep what Details is to an Order.
func SweepDetails(to cardano.Address) cardano.Hash32 {
	return cardano.Sum32([]byte("sweep " + to.String()))
}

// Sweep sends all of the wallet's AP3X and tokens to an address, exactly once. It first
// merges the wallet's UTxOs if they do not fit in one transaction.
func (c *Courier) Sweep(ctx context.Context, to cardano.Address, job Job) (Receipt, error) {
	receipt := Receipt{Payments: 1}
	arguments, err := json.Marshal(struct {
		To            cardano.Address `json:"recipientAddress"`
		SendAll       bool            `json:"sendAll"`
		IncludeTokens bool            `json:"includeTokens"`
	}{to, true, true})
	if err == nil {
		err = CheckKey(job.Key)
	}
	// The key is that of a payment's first part, so that one key never serves for both.
	sweep := partOf(SweepDetails(to), job.Key, 0)
	sweep.Tool, sweep.Arguments, sweep.Covers = coinTool, arguments, 1
	for round := 0; err == nil; round++ {
		var outcome Outcome
		outcome, err = c.Run(ctx, sweep, job.Deadline)
		merging := fault.CodeOf(err) == fault.TooLarge
		if merging {
			merge := Step{Key: fmt.Sprintf("merge/%d/%s", round, job.Key), Details: sweep.Details, Tool: consolidateTool, Arguments: []byte("{}"), Reason: "Merging UTxOs for a sweep"}
			outcome, err = c.Run(ctx, merge, job.Deadline)
		}
		if !outcome.TxHash.IsZero() {
			receipt.Steps = append(receipt.Steps, outcome)
		}
		if !merging || outcome.Status != Confirmed {
			break
		}
	}
	return receipt, err
}
