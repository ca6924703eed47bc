package backend

import (
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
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

// UTxORef is an argument that names an output by its two parts.
type UTxORef struct {
	TxHash cardano.Hash32 `json:"txHash"`
	Index  uint32         `json:"outputIndex"`
}

// OutRef converts the argument.
func (r UTxORef) OutRef() cardano.OutRef {
	return cardano.OutRef(r)
}

// Expand reads the hash#index that results use.
func (r *UTxORef) Expand(text []byte) error { return (*cardano.OutRef)(r).UnmarshalText(text) }

// Spec describes a tool that reads the chain and changes nothing on it, as a build does.
func Spec(name, title, failure, description string) tool.Spec {
	return tool.Spec{Name: name, Title: title, Failure: failure, Description: description, Effect: tool.OpenWorld}
}
