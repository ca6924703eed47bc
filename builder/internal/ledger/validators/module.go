package validators

import (
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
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

// deployModules lays out each generation as its deployer did.
func (g *Genesis) deployModules(scripts scriptsByHash) {
	d := g.Network.Deployment
	first := d.FirstModule()
	outputs := settingsOf(first, records.Encode(records.CrossRefsOf(first).CrossRefs))
	for _, contract := range first.Contracts() {
		if script, found := scripts[contract.Hash]; found {
			outputs = append(outputs, cardano.Output{Address: contract.Address(), Value: cardano.NewValue(50 * ap3x), Script: &script})
		}
	}
	g.addInOrder(d.ParamsRef.TxHash, outputs)
	if second := d.Module; !second.ProposalSpend.IsZero() {
		head := marked(second.ProposalSpend.Hash, second.RecordPolicy, records.ListHeadToken, records.Encode(records.ActivityEntry{}))
		g.addInOrder(cardano.Sum32([]byte("the module's records")), append(settingsOf(second, records.Encode(records.CrossRefsOf(second))), head))
	}
}

// settingsOf gives a module's parameters, cross-references, oracle and treasury, in that order.
func settingsOf(m network.Module, crossRefs []byte) []cardano.Output {
	outputs := []cardano.Output{
		marked(m.ParamsHolder, m.RecordPolicy, records.ParamsToken, records.Encode(devnetParams)),
		marked(m.OracleHolder, m.CrossRefsPolicy, records.CrossRefsToken, crossRefs),
		// Nobody has the oracle's key, so nothing is adopted or rejected on a devnet.
		marked(m.OracleHolder, m.RecordPolicy, records.OracleToken, records.Encode(records.Oracle{Treasury: m.TreasuryHolder, Active: true})),
	}
	for id := range int64(treasuryBatches) {
		batch := records.Encode(records.TreasuryBatch{ID: id + 1, Active: true})
		outputs = append(outputs, cardano.Output{Address: cardano.ScriptAddress(m.TreasuryHolder), Value: cardano.NewValue(30 * ap3x), Datum: batch})
	}
	return outputs
}

// marked is a record at a script's address, with a token unless the policy is zero.
func marked(holder, policy cardano.Hash28, name string, datum []byte) cardano.Output {
	output := cardano.Output{Address: cardano.ScriptAddress(holder), Value: cardano.NewValue(3 * ap3x), Datum: datum}
	if !policy.IsZero() {
		output.Value.Tokens = []cardano.Token{{Asset: cardano.Asset{Policy: policy, Name: name}, Quantity: 1}}
	}
	return output
}

func (g *Genesis) addInOrder(tx cardano.Hash32, outputs []cardano.Output) {
	for i, output := range outputs {
		g.add(cardano.OutRef{TxHash: tx, Index: uint32(i)}, output)
	}
}
