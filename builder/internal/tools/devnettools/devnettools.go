// Package devnettools offers the controls of an embedded devnet as tools.
package devnettools

import (
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type tools struct{ *devnet.Devnet }

// Tools lists the devnet's controls, or none if d is nil.
func Tools(d *devnet.Devnet) []tool.Tool {
	if d == nil {
		return nil
	}
	return []tool.Tool{
		tool.New(tool.Spec{
			Name: "vector_devnet_fund", Title: "Fund an address on the devnet", Failure: "Failed to fund", Effect: tool.Writes,
			Description: "Give an address play money on this local chain, spendable at once.",
		}, tools{d}.fund),
		tool.New(tool.Spec{
			Name: "vector_devnet_advance", Title: "Advance the devnet's clock", Failure: "Failed to advance", Effect: tool.Writes | tool.Irreversible,
			Description: "Move this local chain's clock forward.",
		}, d.MoveClock),
		tool.New(tool.Spec{
			Name: "vector_devnet_rollback", Title: "Roll the devnet back", Failure: "Failed to roll back", Effect: tool.Writes | tool.Irreversible,
			Optional:    true,
			Description: "Undo this local chain's newest blocks.",
		}, devnet.Control(d, d.RollBack)),
		tool.New(tool.Spec{
			Name: "vector_devnet_lag", Title: "Make the devnet's index trail", Failure: "Failed to set the lag", Effect: tool.Writes | tool.Idempotent,
			Optional:    true,
			Description: "Make this local chain's Koios trail its node, or freeze. With no arguments it catches up.",
		}, devnet.Control(d, d.LagKoios)),
		tool.New(tool.Spec{
			Name: "vector_devnet_fault", Title: "Give a devnet service a fault", Failure: "Failed to set the fault", Effect: tool.Writes,
			Optional:    true,
			Description: "Make one of this local chain's services answer 429, stall, or do the work and lose its reply.",
		}, devnet.Control(d, d.Disrupt)),
	}
}

type funded struct {
	TxHash   cardano.Hash32  `json:"txHash"`
	UTxO     cardano.OutRef  `json:"utxo"`
	Address  cardano.Address `json:"address"`
	Lovelace amount.Lovelace `json:"lovelace"`
	Tokens   int             `json:"tokenKinds"`
}

func (t tools) fund(_ context.Context, in devnet.Gift) (funded, error) {
	if in.Amount == nil && len(in.Assets) == 0 {
		return funded{}, fault.Invalid("amount", "is required unless assets are given.")
	}
	output, err := in.Output()
	if err != nil {
		return funded{}, err
	}
	utxos, err := t.Fund(output)
	if err != nil {
		return funded{}, err
	}
	made := utxos[0]
	return funded{made.Ref.TxHash, made.Ref, made.Address, made.Value.Coin, len(made.Value.Tokens)}, nil
}

func (f funded) Text() string {
	return fmt.Sprintf("Funded on the devnet, spendable now.\nAddress: %s\nAmount: %s\nKinds of token: %d\nUTxO: %s", f.Address, f.Lovelace, f.Tokens, f.UTxO)
}
