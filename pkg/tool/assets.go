package tool

import (
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Assets is an argument that maps a policy id and a hex name to a quantity.
type Assets map[cardano.Asset]amount.Quantity

// With joins the tokens to some coin. A quantity of zero is refused under the
// argument's name, not dropped.
func (a Assets) With(coin amount.Lovelace, field string) (cardano.Value, error) {
	tokens := make([]cardano.Token, 0, len(a))
	for asset, quantity := range a {
		if quantity == 0 {
			return cardano.Value{}, fault.Invalid(field, "the quantity of %s must be at least 1.", asset)
		}
		tokens = append(tokens, cardano.Token{Asset: asset, Quantity: quantity})
	}
	return cardano.NewValue(coin, tokens...), nil
}
