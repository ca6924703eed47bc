package contract

import (
	"context"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/blueprint"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

type membership struct {
	// A witness and its place in the script take 133 bytes, so these fill half a transaction.
	Keys     []kit.Key `json:"keys" min:"1" max:"64" doc:"Each member's keyHash, from vector_signer_get_public_key with a key such as shared-0"`
	Required int       `json:"required" min:"1" doc:"How many must sign"`
}

type sharedWallet struct {
	Address  cardano.Address  `json:"address"`
	Required int              `json:"required"`
	Keys     []cardano.Hash28 `json:"keys"`
	Hash     cardano.Hash28   `json:"scriptHash"`
	Script   string           `json:"script" doc:"As cardano-cli reads it"`
	CBOR     cardano.Hex      `json:"scriptCbor"`
	NextStep string           `json:"nextStep"`
}

func (t tools) makeSharedWallet(ctx context.Context, in membership) (sharedWallet, error) {
	if in.Required > len(in.Keys) {
		return sharedWallet{}, fault.Invalid("required", "is %d, but there are only %d key(s), so funds could never be spent.", in.Required, len(in.Keys))
	}
	var keys []cardano.Hash28
	for i, key := range in.Keys {
		if slices.Contains(in.Keys[:i], key) {
			return sharedWallet{}, fault.Invalid(fmt.Sprintf("keys[%d]", i), "is given twice, so one signature would count as two.")
		}
		keys = append(keys, cardano.Hash28(key))
	}
	slices.SortFunc(keys, cardano.Hash28.Compare)
	rule := cardano.Multisig(in.Required, keys...)
	script := t.Remember(ctx, blueprint.Bare(rule.Script())).Script()
	return sharedWallet{
		Address: cardano.ScriptAddress(script.Hash()), Required: in.Required, Keys: keys, Hash: script.Hash(), Script: rule.JSON(), CBOR: script.Bytes,
		NextStep: "Every member should keep the script, or all the keys and the number: spending needs them, and the address does not show them. Pay to the address to fund it, and give it as changeAddress to pay from it.",
	}, nil
}

func (w sharedWallet) Text() string {
	return "# Shared Wallet\n\n" + kit.Rows(
		kit.Row{Label: "Address", Value: w.Address.String()},
		kit.Row{Label: "Must Sign", Value: fmt.Sprintf("%d of %v", w.Required, w.Keys)},
		kit.Row{Label: "Script Hash", Value: w.Hash.String()},
		kit.Row{Label: "Script", Value: w.Script},
		kit.Row{Label: "Script CBOR", Value: w.CBOR.String()},
	) + "\n" + w.NextStep + "\n"
}
