package policy

import (
	"maps"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
)

// Past is the time, and what already counts against the budgets.
type Past struct {
	// Latest is the latest time that the log has seen, which a clock set back does not lower.
	Now, Latest time.Time
	// Coin includes Reserved, which is set aside for settling the OpenEscrows.
	Coin        Spent
	Reserved    amount.Lovelace
	OpenEscrows int
	Tokens      map[cardano.Asset]amount.Quantity
	Payees      map[cardano.Hash28]Spent
}

// Spent is the coin of the last 24 hours and, where it has a limit, of the last 30 days.
type Spent struct{ Day, Month amount.Lovelace }

func (s Spent) plus(coin amount.Lovelace) Spent {
	return Spent{effects.Plus(s.Day, coin), effects.Plus(s.Month, coin)}
}

// Add counts a cost as if it had been signed.
func (p *Past) Add(cost effects.Cost) {
	p.Coin = p.Coin.plus(cost.Budgeted())
	for _, token := range cost.TokensCharged {
		p.Tokens[token.Asset] = effects.Plus(p.Tokens[token.Asset], token.Quantity)
	}
	for payee := range p.Payees {
		p.Payees[payee] = p.Payees[payee].plus(cost.BudgetedFor(payee))
	}
}

// Remaining is what a limit leaves after spending, which approvals can take past it.
func Remaining[T ~uint64](limit, spent T) T { return limit - min(limit, spent) }

// Budgets are the limits over time that bear on one transaction. A hold keeps them,
// since the owner's shell need not have the signer's policy or variables.
type Budgets struct {
	Daily   amount.Lovelace                   `json:"coin"`
	Monthly *amount.Lovelace                  `json:"monthly,omitzero"`
	Tokens  map[cardano.Asset]amount.Quantity `json:"tokens,omitempty"`
	Payees  map[cardano.Hash28]PayeeLimit     `json:"payees,omitempty"`
}

// BudgetRules are those that Budgets.Judge can report.
var BudgetRules = []Rule{DailyLimit, MonthlyLimit, TokenDailyLimit, PayeeDailyLimit, PayeeMonthlyLimit}

// Budgets gives the coin's, and those of the tokens and payees that a cost names.
func (p Policy) Budgets(cost effects.Cost) Budgets {
	b := Budgets{p.Daily, p.Monthly, map[cardano.Asset]amount.Quantity{}, map[cardano.Hash28]PayeeLimit{}}
	for _, token := range cost.TokensCharged {
		if limit, limited := p.Tokens[token.Asset]; limited {
			b.Tokens[token.Asset] = limit.Daily
		}
	}
	for payee := range cost.Paid {
		if limit, limited := p.PayeeLimits[payee]; limited {
			b.Payees[payee] = limit
		}
	}
	return b
}

// Judge gives the budgets that a cost would pass.
func (b Budgets) Judge(cost effects.Cost, past Past) (f Findings) {
	check := func(rule Rule, what string, coin amount.Lovelace, period string, limit *amount.Lovelace, spent amount.Lovelace) {
		if limit != nil && coin > Remaining(*limit, spent) {
			f.Add(rule, "%s exceeds the %s left of the %s limit of %s.", what, Remaining(*limit, spent), period, *limit)
		}
	}
	what := "The outflow of " + cost.Outflow.String()
	if reserved := cost.Budgeted() - cost.Outflow; reserved > 0 {
		what += ", with " + reserved.String() + " set aside to settle the escrow,"
	}
	check(DailyLimit, what, cost.Budgeted(), "daily", &b.Daily, past.Coin.Day)
	check(MonthlyLimit, what, cost.Budgeted(), "30-day", b.Monthly, past.Coin.Month)
	for _, token := range cost.TokensCharged {
		limit, limited := b.Tokens[token.Asset]
		if left := Remaining(limit, past.Tokens[token.Asset]); limited && token.Quantity > left {
			f.Add(TokenDailyLimit, "%d of token %s exceeds the %d left of its daily limit of %d.", token.Quantity, named(token.Asset), left, limit)
		}
	}
	for _, payee := range SortedPayees(b.Payees) {
		limit, coin := b.Payees[payee], cost.BudgetedFor(payee)
		what := coin.String() + " for " + limit.Address.String()
		check(PayeeDailyLimit, what, coin, "payee's daily", limit.Daily, past.Payees[payee].Day)
		check(PayeeMonthlyLimit, what, coin, "payee's 30-day", limit.Monthly, past.Payees[payee].Month)
	}
	return f
}

// SortedPayees gives a stable order.
func SortedPayees(limits map[cardano.Hash28]PayeeLimit) []cardano.Hash28 {
	return slices.SortedFunc(maps.Keys(limits), cardano.Hash28.Compare)
}

// named gives a token's unit and, if it is text, its name.
func named(asset cardano.Asset) string {
	if asset.NameText() == "" {
		return asset.String()
	}
	return asset.Label() + " (" + asset.String() + ")"
}
