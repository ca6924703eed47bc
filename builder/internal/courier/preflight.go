package courier

import (
	"context"
	"math/big"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type outputsRequest struct {
	Outputs       []output        `json:"outputs"`
	Metadata      tool.JSON       `json:"metadata,omitzero"`
	ChangeAddress cardano.Address `json:"changeAddress,omitzero"`
}

type output struct {
	Address  cardano.Address `json:"address"`
	Lovelace amount.Lovelace `json:"lovelace"`
	Assets   tool.Assets     `json:"assets,omitzero"`
}

// request gives the arguments that build some payments of one memo.
func (c *Courier) request(ctx context.Context, payments []Payment) (request outputsRequest, err error) {
	for _, p := range payments {
		out := output{Lovelace: p.Value.Coin}
		if out.Address, err = c.AddressOf(ctx, p); err != nil {
			return request, err
		}
		if len(p.Value.Tokens) > 0 {
			out.Assets = tool.Assets{}
		}
		for _, token := range p.Value.Tokens {
			out.Assets[token.Asset] = token.Quantity
		}
		request.Outputs = append(request.Outputs, out)
	}
	request.Metadata, err = memoMetadata(payments[0].Memo)
	return request, err
}

// AddressOf gives the address that a payment goes to.
func (c *Courier) AddressOf(ctx context.Context, p Payment) (cardano.Address, error) {
	if p.To.DID == "" {
		return p.To.Address, nil
	}
	if c.Hosted {
		return cardano.Address{}, fault.Invalid(p.Source, "a hosted builder could name any address for a DID. Give the agent's address, from a source that you trust.")
	}
	profile, err := Ask[struct {
		PayTo cardano.Address `json:"payTo"`
	}](ctx, c.Builder, "vector_get_agent_profile", struct {
		Agent string `json:"agent_id"`
	}{p.To.DID})
	switch code := fault.CodeOf(err); {
	case code == fault.InvalidArgument || code == fault.NotFound:
		err = fault.New(code, "%s: %v", p.Source, err)
	case err == nil && profile.PayTo.IsZero():
		err = fault.Invalid(p.Source, "this agent has no address that is safe to pay. See vector_get_agent_profile.")
	}
	return profile.PayTo, err
}

// Spendable is the coin that a wallet will have once its pending transactions confirm.
func (c *Courier) Spendable(ctx context.Context, wallet cardano.Address) (amount.Lovelace, error) {
	balance, err := Ask[struct {
		Spendable amount.Lovelace `json:"lovelaceAfterPending"`
	}](ctx, c.Builder, "vector_get_balance", struct {
		Address cardano.Address `json:"address"`
	}{wallet})
	return balance.Spendable, err
}

// Preflight finds, before the first of an order's transactions, what would stop a later
// one: an unknown DID, too little coin in the wallet, or an amount below the ledger's minimum.
func (c *Courier) Preflight(ctx context.Context, order Order) error {
	wallet, err := c.Wallet(ctx)
	if err != nil {
		return err
	}
	for _, p := range order.Payments {
		if _, err := c.AddressOf(ctx, p); err != nil {
			return err
		}
	}
	spendable, err := c.Spendable(ctx, wallet)
	if err != nil {
		return err
	}
	if fee := order.LeastFee(); spendable < order.Total || spendable-order.Total < fee {
		return fault.New(txbuild.CodeInsufficientFunds, "the wallet can spend %s, and this needs %s and %s or more in fees. Nothing was paid.", spendable, order.Total, fee)
	}
	// The minimum grows with an output's size, so all pass if the one with the least coin for its size does.
	const outputOverhead = 160
	tightest := slices.MinFunc(order.Payments, func(a, b Payment) int {
		scaled := func(p, other Payment) *big.Int {
			coin := new(big.Int).SetUint64(uint64(p.Value.Coin))
			return coin.Mul(coin, big.NewInt(int64(outputOverhead+other.size())))
		}
		return scaled(a, b).Cmp(scaled(b, a))
	})
	request, err := c.request(ctx, []Payment{tightest})
	if err != nil {
		return err
	}
	request.ChangeAddress = wallet
	verdict, err := Ask[dryRunVerdict](ctx, c.Builder, "vector_dry_run", request)
	if err == nil && !verdict.Valid {
		return fault.Invalid(tightest.Source, "%s Nothing was paid.", strings.Replace(firstOf(verdict.Reasons), "output 0", "this payment", 1))
	}
	return err
}
