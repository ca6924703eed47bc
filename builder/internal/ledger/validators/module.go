package validators

import (
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const (
	ap3x = amount.PerAP3X
	day  = int64(24 * time.Hour / time.Millisecond)

	treasuryBatches = 3
)

// devnetParams are the values that the public networks were deployed with.
var devnetParams = records.Params{
	MinProposalStake: 25 * ap3x, MinCritiqueStake: 5 * ap3x, MinEndorsement: 10 * ap3x,
	MinReviewWindow: 3 * day, MaxReviewWindow: 28 * day,
	MaxAmendments: 5, MaxActiveProposals: 3, Cooldown: day,
	ProposerShare: 7000, CriticShare: 2000, ProtocolFee: 1000,
	MinReward: 50 * ap3x, MaxReward: 500 * ap3x, MaxIncorporated: 10, MaxTreasuryRequest: 10_000 * ap3x,
	EmergencyMultiplier: 5000, EmergencyWindow: day / 2, ExecutionDelay: 7 * day,
	MinPredictionPool: 100 * ap3x, PoolLow: 500 * ap3x, PoolCritical: 100 * ap3x,
}

func (g *Genesis) deployFirstModule(scripts scriptsByHash) {
	d := g.Network.Deployment
	next := d.ParamsRef
	// The first output is the parameters', and the others follow it in one transaction.
	add := func(holder cardano.Hash28, value cardano.Value, datum []byte, script *cardano.Script) {
		g.add(next, cardano.Output{Address: cardano.ScriptAddress(holder), Value: value, Datum: datum, Script: script})
		next.Index++
	}
	marker := cardano.Token{Asset: cardano.Asset{Policy: d.CrossRefsPolicy, Name: "governance_refs"}, Quantity: 1}
	add(d.ParamsHolder, cardano.NewValue(3*ap3x), records.Encode(devnetParams), nil)
	add(d.OracleHolder, cardano.NewValue(3*ap3x, marker), records.Encode(records.CrossRefsOf(d)), nil)
	// Nobody has the oracle's key, so nothing is adopted or rejected on a devnet.
	add(d.OracleHolder, cardano.NewValue(3*ap3x), records.Encode(records.Oracle{Treasury: d.TreasuryHolder, Active: true}), nil)
	for id := range int64(treasuryBatches) {
		add(d.TreasuryHolder, cardano.NewValue(30*ap3x), records.Encode(records.TreasuryBatch{ID: id + 1, Active: true}), nil)
	}
	for _, hash := range d.ModuleScripts() {
		if script, found := scripts[hash]; found {
			add(hash, cardano.NewValue(50*ap3x), nil, &script)
		}
	}
}
