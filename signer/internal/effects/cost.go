package effects

import (
	"math"
	"math/big"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
)

// Cost is what a signature can lose, as far as the transaction states it.
type Cost struct {
	// Outflow is the larger of what leaves if the transaction succeeds, and Collateral.
	Outflow amount.Lovelace
	// Collateral is lost if it fails, and then its inputs stay unspent.
	Collateral amount.Lovelace
	// TokensCharged are those given away or burnt. They count against each token's limits.
	TokensCharged []cardano.Token
	// Paid is the coin for each payee, by PayeeOf.
	Paid map[cardano.Hash28]amount.Lovelace
	// Reserves has what settling each of its escrows could take.
	Reserves []Reserve
	// Settles is set if it could be nothing more than the end of an escrow.
	Settles *Settlement
}

// Budgeted is the outflow together with what is reserved.
func (c Cost) Budgeted() amount.Lovelace {
	sum := c.Outflow
	for _, reserve := range c.Reserves {
		sum = Plus(sum, reserve.Coin)
	}
	return sum
}

// BudgetedFor is one payee's part of Budgeted.
func (c Cost) BudgetedFor(payee cardano.Hash28) amount.Lovelace {
	sum := c.Paid[payee]
	for _, reserve := range c.Reserves {
		if reserve.Supplier == payee {
			sum = Plus(sum, reserve.Coin)
		}
	}
	return sum
}

// PayeeOf names whoever can spend from an address, so that another stake part is not another payee.
func PayeeOf(address cardano.Address) cardano.Hash28 {
	if key, ok := address.PaymentKey(); ok {
		return key
	}
	if script, ok := address.PaymentScript(); ok {
		return script
	}
	return cardano.Sum28(address.Bytes())
}

// Plus adds, and stops at the largest sum that fits.
func Plus[T ~uint64](a, b T) T { return a + min(b, math.MaxUint64-a) }

// payee is who can end up with an output's coin.
func (o Output) payee() cardano.Hash28 {
	switch {
	case o.Role == Hire:
		return o.Escrow.Supplier
	case o.Role == Claim && o.Escrow.Refund != nil:
		return PayeeOf(o.Escrow.Refund.Address)
	case o.Role == Claim:
		return o.Escrow.Buyer
	}
	return PayeeOf(o.Address)
}

// charged reports whether the output could be paid from what the key controls. A
// delegate's key controls only vaults, which pay into nothing but escrows.
func (e *Effects) charged(o Output) bool {
	switch e.Key.Use {
	case keys.Party:
		return false
	case keys.Delegate:
		return o.Role == Hire || o.Role == ForeignRecord
	}
	return o.Role != Change
}

func (e *Effects) sum() {
	var leaving, kept cardano.Tally
	e.Paid = map[cardano.Hash28]amount.Lovelace{}
	for _, output := range e.Outputs {
		if !e.charged(output) {
			kept.Add(cardano.Value{Coin: output.Value.Coin})
			continue
		}
		value := cardano.Value{Coin: output.Added()}
		if output.Role == Payment || output.Role == ForeignRecord {
			value.Tokens = output.Value.Tokens
		}
		leaving.Add(value)
		e.Paid[output.payee()] = Plus(e.Paid[output.payee()], value.Coin)
	}
	if e.Key.Use == keys.Wallet || e.Key.Use == keys.Shared {
		e.sumFeesAndDeposits(&leaving)
	}
	// Only a key's own address can hold collateral.
	if e.Key.Use == keys.Wallet && e.Body.TotalCollateral != nil {
		e.Collateral = *e.Body.TotalCollateral
	}
	e.Outflow = max(amount.Lovelace(e.fit(&leaving.Coin)), e.Collateral)
	e.fit(kept.Coin.Add(&kept.Coin, &leaving.Coin))
	e.sumTokens(&leaving)
}

func (e *Effects) sumFeesAndDeposits(leaving *cardano.Tally) {
	var drawn cardano.Tally
	pay := func(coin amount.Lovelace) { leaving.Add(cardano.Value{Coin: coin}) }
	pay(e.Body.Fee)
	if e.Body.Donation != nil {
		pay(*e.Body.Donation)
	}
	for _, proposal := range e.Body.Proposals {
		pay(proposal.Deposit)
	}
	for _, certificate := range e.Body.Certificates {
		pay(certificate.Deposit)
		drawn.Add(cardano.Value{Coin: certificate.Refund})
	}
	for _, withdrawal := range e.Body.Withdrawals {
		drawn.Add(cardano.Value{Coin: withdrawal.Amount})
	}
	e.fit(&drawn.Coin)
}

// sumTokens starts from what is in payments and foreign records.
func (e *Effects) sumTokens(sum *cardano.Tally) {
	e.TokensInPayments = e.tokensIn(sum)
	for _, output := range e.Outputs {
		if output.Role == AgentTransfer {
			sum.Add(output.Value)
		}
	}
	e.TokensGivenAway = e.tokensIn(sum)
	for _, mint := range e.Mints {
		if mint.Quantity < 0 {
			sum.Add(cardano.NewValue(0, cardano.Token{Asset: mint.Asset, Quantity: amount.Quantity(-mint.Quantity)}))
		}
	}
	e.TokensCharged = e.tokensIn(sum)
}

func (e *Effects) tokensIn(sum *cardano.Tally) (tokens []cardano.Token) {
	for _, asset := range sum.Assets() {
		tokens = append(tokens, cardano.Token{Asset: asset, Quantity: amount.Quantity(e.fit(sum.Quantity(asset)))})
	}
	return tokens
}

func (e *Effects) fit(sum *big.Int) uint64 {
	if !sum.IsUint64() {
		e.Overflow = true
		return math.MaxUint64
	}
	return sum.Uint64()
}
