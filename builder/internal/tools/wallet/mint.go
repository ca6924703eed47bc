package wallet

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/blueprint"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/compose"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

type issue struct {
	kit.Payer
	Name     tool.Verbatim `json:"assetName" doc:"Text, or 0x and hex"`
	Quantity int64         `json:"quantity" doc:"Negative burns"`
	Metadata tool.JSON     `json:"metadata,omitzero" doc:"CIP-25: {name, image}"`
	ClosesAt tool.Time     `json:"closesAt,omitzero" doc:"No mint or burn after this time; part of the policy id"`
}

type builtMint struct {
	kit.Built
	holding
	Unit     cardano.Asset `json:"unit"`
	Script   string        `json:"policyScript" doc:"As cardano-cli reads it"`
	ClosesAt tool.Time     `json:"closesAt,omitzero"`
}

func (t tools) mint(ctx context.Context, in issue) (out builtMint, err error) {
	key, err := in.Key()
	if err != nil {
		return out, err
	}
	composer, err := compose.New(ctx, t.Kit, in.Payer, in.Query())
	if err != nil {
		return out, err
	}
	snapshot, closes := composer.Snapshot(), uint64(0)
	if !in.ClosesAt.IsZero() {
		if closes = snapshot.Timeline.Slot(time.Time(in.ClosesAt)); closes <= snapshot.Slot {
			return out, fault.Invalid("closesAt", "is %s, and the chain's tip is already at %s. A policy that has closed neither mints nor burns.", in.ClosesAt, tool.Time(snapshot.Now()))
		}
		out.ClosesAt = tool.Time(snapshot.Timeline.Time(closes))
	}
	rule := cardano.WalletPolicy(key, closes)
	policy := t.Remember(ctx, blueprint.Bare(rule.Script())).Script()
	mint, err := composer.ReadMint(compose.Mint{Policy: policy.Hash(), Name: in.Name, Quantity: in.Quantity}, nil, "")
	if err != nil {
		return out, err
	}
	intent := txbuild.Intent{Mints: []txbuild.Mint{mint}, Scripts: []cardano.Script{policy}}
	if in.Metadata != "" {
		if intent.Metadata, err = tokenMetadata(mint, []byte(in.Metadata)); err != nil {
			return out, fault.Invalid("metadata", "%v.", err)
		}
	}
	summary := compose.Summarise(intent) + " The policy is this wallet's own, and never closes."
	if closes > 0 {
		summary = fmt.Sprintf("%s The policy is this wallet's own, and closes at %s: until then, give the same closesAt to mint more or to burn.", compose.Summarise(intent), out.ClosesAt)
	}
	out.holding, out.Unit, out.Script = newHolding(mint.Asset, big.NewInt(mint.Quantity)), mint.Asset, rule.JSON()
	out.Built, err = t.Build(ctx, snapshot, in.Payer, intent, summary)
	return out, err
}

// tokenMetadata files a token's properties as CIP-25 says, unless they have their labels already.
func tokenMetadata(mint txbuild.Mint, text []byte) ([]byte, error) {
	if txbuild.HasLabels(text) {
		return txbuild.MetadataFromJSON(text)
	}
	properties, err := txbuild.Metadatum(text)
	switch {
	case err != nil:
		return nil, err
	case text[0] != '{':
		return nil, errors.New(`must be an object, such as {"name": "Gold", "image": "ipfs://…"}`)
	case mint.Quantity < 0:
		return nil, errors.New("describes a token only when it is minted: wallets ignore it on a burn")
	}
	asset, encoded := mint.Asset, wire.Uint(wire.Map(nil, 1), txbuild.TokenLabel)
	if untrusted.IsPlain(asset.Name) {
		encoded = wire.Map(wire.Text(wire.Map(encoded, 1), asset.Policy.String()), 1)
		return append(wire.Text(encoded, asset.Name), properties...), nil
	}
	// Version 2 has its keys as bytes, for a name that is not text.
	encoded = wire.Map(wire.Bytes(wire.Map(encoded, 2), asset.Policy[:]), 1)
	return wire.Uint(wire.Text(append(wire.Bytes(encoded, asset.Name), properties...), "version"), 2), nil
}

func (m builtMint) Text() string {
	return m.Render(
		kit.Row{Label: "Token", Value: m.String()},
		kit.Row{Label: "Unit", Value: m.Unit.String()},
		kit.Row{Label: "Policy Script", Value: m.Script},
	)
}
