package devnet

import (
	"context"
	"fmt"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/backend"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// Tools lists the devnet's controls, or none if d is nil.
func Tools(d *Devnet) []tool.Tool {
	if d == nil {
		return nil
	}
	return []tool.Tool{
		tool.New(tool.Spec{
			Name: "vector_devnet_fund", Title: "Fund an address on the devnet", Failure: "Failed to fund", Effect: tool.Writes,
			Description: "Give an address play money on this local chain, spendable at once.",
		}, d.fundTool),
		tool.New(tool.Spec{
			Name: "vector_devnet_advance", Title: "Advance the devnet's clock", Failure: "Failed to advance", Effect: tool.Writes | tool.Irreversible,
			Description: "Move this local chain's clock forward.",
		}, d.advanceTool),
	}
}

type gift struct {
	Address cardano.Address `json:"address"`
	Amount  *amount.AP3X    `json:"amount,omitzero" doc:"AP3X"`
	Assets  backend.Assets  `json:"assets,omitzero" doc:"Policy id + hex name to quantity"`
}

// output leaves the coin at zero, which Fund takes for the minimum, if none is named.
func (g gift) output() (output cardano.Output, err error) {
	var coin amount.Lovelace
	if g.Amount != nil {
		if coin = g.Amount.Lovelace(); coin == 0 {
			return output, fault.Invalid("amount", "must be above zero.")
		}
	}
	output.Address = g.Address
	output.Value, err = g.Assets.With(coin, "assets")
	return output, err
}

type funded struct {
	TxHash   cardano.Hash32  `json:"txHash"`
	UTxO     cardano.OutRef  `json:"utxo"`
	Address  cardano.Address `json:"address"`
	Lovelace amount.Lovelace `json:"lovelace"`
	Tokens   int             `json:"tokenKinds"`
}

func (d *Devnet) fundTool(_ context.Context, in gift) (funded, error) {
	if in.Amount == nil && len(in.Assets) == 0 {
		return funded{}, fault.Invalid("amount", "is required unless assets are given.")
	}
	output, err := in.output()
	if err != nil {
		return funded{}, err
	}
	utxos, err := d.Fund(output)
	if err != nil {
		return funded{}, err
	}
	made := utxos[0]
	return funded{made.Ref.TxHash, made.Ref, made.Address, made.Value.Coin, len(made.Value.Tokens)}, nil
}

func (f funded) Text() string {
	return fmt.Sprintf("Funded on the devnet, spendable now.\nAddress: %s\nAmount: %s\nKinds of token: %d\nUTxO: %s", f.Address, f.Lovelace, f.Tokens, f.UTxO)
}

type leap struct {
	Seconds int64 `json:"seconds" min:"0" max:"3153600000"`
}

type advanced struct {
	Slot uint64    `json:"slot"`
	Time tool.Time `json:"time"`
}

func (d *Devnet) advanceTool(_ context.Context, in leap) (advanced, error) {
	env, err := d.Advance(time.Duration(in.Seconds) * time.Second)
	if err != nil {
		return advanced{}, err
	}
	return advanced{env.Slot, tool.Time(env.Now())}, nil
}

func (a advanced) Text() string {
	return fmt.Sprintf("The devnet's clock has moved.\nSlot: %d\nTime: %s", a.Slot, a.Time)
}
