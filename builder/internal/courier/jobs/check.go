package jobs

import (
	"context"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// A job's transactions are signed with nobody watching, and a hosted builder could make them
// anything. So each is held to what its step may pay, by its bytes alone.

func mismatch(format string, args ...any) error {
	return fault.New(courier.CodeMismatch, "the builder's transaction was not signed: %s. Tell the user, who should stop using this builder.", fmt.Sprintf(format, args...))
}

const (
	// maxFee is several times what any of a job's transactions needs as its fee, or as collateral.
	maxFee amount.Lovelace = 2 * amount.PerAP3X
	// maxTopUp is what accepting can add to a vault's refund, to reach the ledger's minimum.
	maxTopUp = 2 * amount.PerAP3X
)

// outputRule reports whether a step may make an output that is not the wallet's.
type outputRule func(index int, output cardano.Output) bool

// paysOnly gives a check that every output is either the wallet's or allowed.
func (c client) paysOnly(ctx context.Context, isAllowed outputRule) func(*tx.Tx) error {
	return func(built *tx.Tx) error {
		own, err := courier.IdentityOf(ctx, c.Signer)
		if err != nil {
			return err
		}
		body, contracts := built.Body, contractsOf(own.Network)
		for i, output := range body.Outputs {
			// Anywhere else, an escrow's or a vault's datum binds nobody.
			isMisplaced := output.Datum != nil && !slices.ContainsFunc(contracts, func(c network.Contract) bool { return c.Address() == output.Address })
			if !slices.Contains(own.Address.Wallet(), output.Address) && (len(output.Value.Tokens) > 0 || isMisplaced || !isAllowed(i, output)) {
				return mismatch("output %d is no part of this job", i)
			}
		}
		if body.Fee > maxFee || body.TotalCollateral != nil && *body.TotalCollateral > maxFee {
			return mismatch("its fee or its collateral is over %s", maxFee)
		}
		return nil
	}
}

// contractsOf lists the marketplace's contracts. A devnet runs mainnet's, or stand-ins.
func contractsOf(networkName string) []network.Contract {
	contracts := network.Mainnet.Deployment.Market.Contracts()
	if networkName == network.DevnetName {
		return append(contracts, network.Devnet.Deployment.Market.Contracts()...)
	}
	return contracts
}

// mayPost allows the order's escrow, and what a vault has left.
func (o order) mayPost(index int, output cardano.Output) bool {
	if index > 0 {
		return index == 1 && o.isVaults(output)
	}
	e, err := records.Decode[records.Escrow](output.Datum)
	return err == nil && e.Advert == o.Advert && e.Supplier == o.Supplier && e.PromptHash == o.Job.PromptHash() && e.Total() <= output.Value.Coin
}

// maySettle allows a vault's refund and, when accepting, the supplier's payout.
func (o order) maySettle(a action, index int, output cardano.Output) bool {
	if o.isVaults(output) {
		return index <= 1 && output.Value.Coin <= o.MaxPrice+maxTopUp
	}
	return a == accept && index == 0 && output.Address == cardano.EnterpriseAddress(o.Supplier) && output.Value.Coin <= o.MaxPrice
}

func (o order) isVaults(output cardano.Output) bool {
	_, err := records.Decode[records.Vault](output.Datum)
	return err == nil && !o.Delegation.IsZero()
}

// mayMove allows the escrow that a Claim or a Submit continues. The bytes do not show that its
// coin is the buyer's, so only the signer's limits bound that.
func (j served) mayMove(index int, output cardano.Output) bool {
	e, err := records.Decode[records.Escrow](output.Datum)
	return index == 0 && err == nil && e.Supplier == j.Receipt.Supplier && e.PromptHash == j.Receipt.PromptHash
}

// mayRelease allows nothing, since a Release pays the wallet alone.
func mayRelease(action, int, cardano.Output) bool { return false }
