package kit

import (
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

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
