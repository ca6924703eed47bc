package signing

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Identity is the wallet's public side.
type Identity struct {
	Address   cardano.Address `json:"address"`
	KeyHash   cardano.Hash28  `json:"paymentKeyHash"`
	KeySource string          `json:"keySource"`
}

// Identity needs neither the policy nor the log.
func (d *Desk) Identity() Identity {
	hash, _ := d.Address.PaymentKey()
	return Identity{d.Address, hash, d.KeySource}
}

// Text implements tool.Result.
func (i Identity) Text() string {
	return fmt.Sprintf("Signer address: %s\nPayment key hash: %s\nKey source: %s\n", i.Address, i.KeyHash, i.KeySource)
}
