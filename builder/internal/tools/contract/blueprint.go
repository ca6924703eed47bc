package contract

import (
	"context"
	"fmt"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/blueprint"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/compose"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const maxShownTitle = 100

type blueprintQuery struct {
	compose.FromBlueprint
	tool.Paging
}

type validator struct {
	Title      string          `json:"validator"`
	ScriptType string          `json:"scriptType"`
	Size       int             `json:"bytes"`
	Purposes   []string        `json:"purposes,omitempty"`
	Parameters string          `json:"parameters,omitempty" doc:"Those yet to be applied. Until then there is no hash and no address"`
	Datum      string          `json:"datum,omitempty"`
	Spend      string          `json:"spendRedeemer,omitempty"`
	Mint       string          `json:"mintRedeemer,omitempty"`
	Hash       cardano.Hash28  `json:"scriptHash,omitzero" doc:"Also the policy id"`
	Address    cardano.Address `json:"scriptAddress,omitzero"`
}

type validatorList struct {
	Validators []validator `json:"validators"`
	tool.Page
}

func (t tools) readBlueprint(ctx context.Context, in blueprintQuery) (out validatorList, err error) {
	if in.Blueprint == "" {
		return out, fault.Invalid("blueprint", "is required.")
	}
	contracts, err := in.Read(ctx, "")
	if err != nil {
		return out, err
	}
	if in.Validator != "" || in.Parameters != "" {
		chosen, err := in.Choose(contracts, "")
		if err != nil {
			return out, err
		}
		if in.Parameters != "" {
			if chosen, err = chosen.Apply(string(in.Parameters)); err != nil {
				return out, fault.Invalid("parameters", "%v.", err)
			}
		}
		contracts = []blueprint.Contract{chosen}
	}
	out.Validators, out.Page = tool.PaginateWithin(contracts, in.Paging, func(contract blueprint.Contract) validator {
		return t.present(ctx, contract.Among(contracts))
	})
	return out, nil
}

// present also remembers a script that is ready for use.
func (t tools) present(ctx context.Context, contract blueprint.Contract) validator {
	describe := func(schema *blueprint.Schema) string {
		if schema == nil {
			return ""
		}
		return contract.TypeOf(schema).String()
	}
	shown := validator{
		Title: untrusted.Clean(contract.Title, maxShownTitle), ScriptType: contract.Language.String(), Size: len(contract.Code), Purposes: contract.Purposes,
		Datum: describe(contract.DatumSchema), Spend: describe(contract.SpendSchema), Mint: describe(contract.MintSchema),
	}
	if len(contract.Parameters) > 0 {
		shown.Parameters = contract.ParameterType().String()
		return shown
	}
	shown.Hash = t.Remember(ctx, contract).Script().Hash()
	if !contract.OnlyForOtherPurposes() {
		shown.Address = cardano.ScriptAddress(shown.Hash)
	}
	return shown
}

func (l validatorList) Text() string {
	text := fmt.Sprintf("# Blueprint\n\n%d validator(s).\n", l.Total)
	for _, v := range l.Validators {
		rows := []kit.Row{
			{Label: "Script Type", Value: fmt.Sprintf("%s, %d bytes", v.ScriptType, v.Size)},
			{Label: "Purposes", Value: strings.Join(v.Purposes, ", ")},
			{Label: "Parameters to apply", Value: kit.Quote(v.Parameters)},
			{Label: "Datum", Value: kit.Quote(v.Datum)},
			{Label: "Spend Redeemer", Value: kit.Quote(v.Spend)},
			{Label: "Mint Redeemer", Value: kit.Quote(v.Mint)},
			{Label: "Script Address", Value: v.Address.String()},
		}
		if !v.Hash.IsZero() {
			rows = append(rows, kit.Row{Label: "Script Hash", Value: v.Hash.String()})
		}
		text += "\n### " + kit.Quote(v.Title) + "\n" + kit.Rows(rows...)
	}
	return text + l.Footer()
}
