// Package report puts what the signer knows and has decided into results and words, for
// an agent or the owner. It decides nothing.
package report

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// Identity is the wallet's public side.
type Identity struct {
	Address   cardano.Address `json:"address"`
	KeyHash   cardano.Hash28  `json:"paymentKeyHash"`
	KeySource string          `json:"keySource"`
	Network   string          `json:"network,omitempty" doc:"Absent if the signer has not been told"`
}

// IdentityOf needs neither the policy nor the log.
func IdentityOf(state *signing.WalletState) Identity {
	return Identity{state.Address, state.KeyHash(), state.KeySource, state.Config.Network}
}

// Text implements tool.Result.
func (i Identity) Text() string {
	text := fmt.Sprintf("Signer address: %s\nPayment key hash: %s\nKey source: %s\n", i.Address, i.KeyHash, i.KeySource)
	if i.Network != "" {
		text += "Network: " + i.Network + "\n"
	}
	return text
}
