package policy

import (
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
)

// DailyLimits are those that bear on one transaction. A hold keeps them, since the
// owner's shell need not have the signer's policy or variables.
type DailyLimits struct {
	Coin   amount.Lovelace                   `json:"coin"`
	Tokens map[cardano.Asset]amount.Quantity `json:"tokens,omitempty"`
}

// DailyLimits gives the coin's, and that of each listed token that e spends.
func (p Policy) DailyLimits(e *effects.Effects) DailyLimits {
	d := DailyLimits{p.Daily, map[cardano.Asset]amount.Quantity{}}
	for _, token := range e.Spent {
		if limit, limited := p.Tokens[token.Asset]; limited {
			d.Tokens[token.Asset] = limit.Daily
		}
	}
	return d
}

// Judge gives the limits that e would pass.
func (d DailyLimits) Judge(e *effects.Effects, past Past) (f Findings) {
	if left := Remaining(d.Coin, past.Coin); e.Outflow > left {
		f.Add(DailyLimit, "The outflow of %s exceeds the %s left of the daily limit of %s.", e.Outflow, left, d.Coin)
	}
	for _, token := range e.Spent {
		limit, limited := d.Tokens[token.Asset]
		if left := Remaining(limit, past.Tokens[token.Asset]); limited && token.Quantity > left {
			f.Add(TokenDailyLimit, "%d of token %s exceeds the %d left of its daily limit of %d.", token.Quantity, token.Asset, left, limit)
		}
	}
	return f
}
