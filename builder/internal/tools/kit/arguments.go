package kit

import (
	"errors"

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

// Key is an argument that names a key by its hash, or by a wallet's address.
type Key cardano.Hash28

// UnmarshalText reads either form. A public key is not one: it looks like any other 32
// bytes, and a hash of the wrong ones would name a key that nobody has.
func (k *Key) UnmarshalText(text []byte) error {
	if (*cardano.Hash28)(k).UnmarshalText(text) == nil {
		return nil
	}
	address, _ := cardano.ParseAddress(string(text)) // anything else has no key
	key, isKey := address.PaymentKey()
	if *k = Key(key); !isKey {
		return errors.New("must be a key hash of 56 hex digits, or a wallet's address")
	}
	return nil
}
