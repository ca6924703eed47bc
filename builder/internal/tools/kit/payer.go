package kit

import (
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Payer is embedded in the arguments of every build tool.
type Payer struct {
	ChangeAddress cardano.Address `json:"changeAddress"`
	// Replaces has no description, which every build would repeat. The server's
	// instructions explain it, and so does each result that advises a retry.
	Replaces cardano.Hash32 `json:"replaces,omitzero"`
}

// Key returns the payment key that will sign.
func (p Payer) Key() (cardano.Hash28, error) {
	key, ok := p.ChangeAddress.PaymentKey()
	if !ok {
		return key, fault.Invalid("changeAddress", "must be a wallet's addr1 address, not a script's or a Byron one. Get it from vector_signer_get_address.")
	}
	return key, nil
}

// Query asks for the payer's wallet, beside any other addresses. Every build's query
// starts from it, since it carries Replaces.
func (p Payer) Query(others ...cardano.Address) view.Query {
	return view.Query{Addresses: append(p.ChangeAddress.Wallet(), others...), Replaces: p.Replaces}
}
