package courier

import (
	"github.com/vectormcp/vector-mcp/builder/internal/tools/compose"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// tokenRequest has the arguments of tokenTool.
type tokenRequest struct {
	commonArguments
	Policy   cardano.Hash28  `json:"policyId,omitzero"`
	Name     tool.Verbatim   `json:"assetName"`
	Quantity amount.Quantity `json:"amount"`
	Coin     *amount.AP3X    `json:"adaAmount,omitzero"`
}

// check accepts any token of the policy that the name can mean, since only the chain
// can tell which of them the wallet holds.
func (t tokenRequest) check(built *tx.Tx, wallet cardano.Address) error {
	if len(built.Body.Outputs) == 0 || len(built.Body.Outputs[0].Value.Tokens) == 0 {
		return mismatch("it sends no token")
	}
	sent := built.Body.Outputs[0].Value
	asset := sent.Tokens[0].Asset
	_, isFingerprint := cardano.ParseFingerprint(string(t.Name))
	if hasPolicy := asset.Policy == t.Policy || t.Policy.IsZero() && isFingerprint; !hasPolicy || len(cardano.Named(string(t.Name), []cardano.Asset{asset})) == 0 {
		return mismatch("it sends another token, %s", asset)
	}
	payment := compose.Payment{Address: t.Recipient, Assets: compose.AssetsOf(cardano.Token{Asset: asset, Quantity: t.Quantity})}
	if t.Coin != nil {
		payment.Coin = new(t.Coin.Lovelace())
	} else if sent.Coin == compose.TokenCarrier {
		payment.Coin = &sent.Coin
	}
	return request{Outputs: []compose.Output{{Payment: payment}}, commonArguments: t.commonArguments}.check(built, wallet)
}
