package contract

import (
	"context"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/compose"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type interaction struct {
	kit.Payer
	Action action `json:"action" enum:"spend,lock"`
	compose.Source
	Datum    tool.JSON        `json:"datum,omitzero" doc:"To lock with, or to spend an output that has its hash"`
	Coin     *amount.Lovelace `json:"lovelaceAmount,omitzero" doc:"To lock, 2000000 by default"`
	Assets   compose.Assets   `json:"assets,omitzero" doc:"To lock"`
	Trial    tool.JSON        `json:"trialSpend,omitzero" doc:"Run before locking: {redeemer, requiredSigners, validFrom, outputs}"`
	Redeemer tool.JSON        `json:"redeemer,omitzero"`
	UTxO     *kit.UTxORef     `json:"utxoRef,omitzero" doc:"To spend whole; by default all at the script"`
	compose.Conditions
}

func (t tools) interact(ctx context.Context, in interaction) (out built, err error) {
	switch {
	case in.Action == lock && !in.IsZero():
		return out, fault.Invalid("action", "validFrom, validUntil and requiredSigners go with spend, or within trialSpend. What guards a lock is its script and its datum.")
	case in.Action == spend && in.Trial != "":
		return out, fault.Invalid("trialSpend", "goes with lock. A spend is always run before it is built.")
	}
	script, err := in.Resolve(ctx, t.Kit, "")
	if err != nil {
		return out, err
	}
	if in.Action == lock {
		out, err = t.lock(ctx, in, script, "datum")
	} else {
		out, err = t.spend(ctx, in, script)
	}
	out.Summary += in.unused()
	return out, err
}

// unused owns up to arguments of the other action. They are not refused, since
// callers fill in defaults for both.
func (in interaction) unused() string {
	switch {
	case in.Action == lock && (in.UTxO != nil || in.Redeemer != ""):
		return " utxoRef and redeemer are not used: a lock spends nothing from the script."
	case in.Action == spend && (in.Coin != nil || len(in.Assets) > 0):
		return " lovelaceAmount and assets are not used: a spend takes each UTxO whole."
	default:
		return ""
	}
}
