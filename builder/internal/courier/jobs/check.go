package jobs

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// A job's transactions are signed with nobody watching, and a hosted builder could make them
// anything. So each is held to what its step may pay, by its bytes alone.

var errMismatch = fault.New(courier.CodeMismatch, "the builder's transaction is not what this job needs, so it was not signed. Tell the user, who should stop using this builder.")

const (
	// maxFee is several times what any of a job's transactions needs.
	maxFee = 2 * amount.PerAP3X
	// maxTopUp is what accepting can add to a vault's refund, to reach the ledger's minimum.
	maxTopUp = 2 * amount.PerAP3X
)

// paysOnly gives a check that every output is either the wallet's or allowed.
func (c client) paysOnly(ctx context.Context, isAllowed func(index int, output cardano.Output) bool) func(*tx.Tx) error {
	return func(built *tx.Tx) error {
		wallet, err := c.Wallet(ctx)
		if err != nil {
			return err
		}
		for i, output := range built.Body.Outputs {
			if !slices.Contains(wallet.Wallet(), output.Address) && (len(output.Value.Tokens) > 0 || !isAllowed(i, output)) {
				return errMismatch
			}
		}
		if built.Body.Fee > maxFee {
			return errMismatch
		}
		return nil
	}
}

// mayPost allows the order's escrow, and what a vault has left.
func (o order) mayPost(index int, output cardano.Output) bool {
	if index > 0 {
		return index == 1 && o.isVaults(output)
	}
	e, err := records.Decode[records.Escrow](output.Datum)
	return err == nil && e.Advert == o.Advert && e.Supplier == o.Supplier && e.PromptHash == o.Job.PromptHash() && e.Total() <= output.Value.Coin
}

// maySettle allows the supplier's payout, and a vault's refund.
func (o order) maySettle(index int, output cardano.Output) bool {
	if o.isVaults(output) {
		return index <= 1 && output.Value.Coin <= o.MaxPrice+maxTopUp
	}
	return index == 0 && output.Address == cardano.EnterpriseAddress(o.Supplier) && output.Value.Coin <= o.MaxPrice
}

func (o order) isVaults(output cardano.Output) bool {
	_, err := records.Decode[records.Vault](output.Datum)
	return err == nil && !o.Delegation.IsZero()
}

// mayMove allows the escrow that a Claim or a Submit continues.
func (j served) mayMove(index int, output cardano.Output) bool {
	e, err := records.Decode[records.Escrow](output.Datum)
	return index == 0 && err == nil && e.Supplier == j.Receipt.Supplier && e.PromptHash == j.Receipt.PromptHash
}

// mayRelease allows nothing, since a Release pays the wallet alone.
func mayRelease(int, cardano.Output) bool { return false }
