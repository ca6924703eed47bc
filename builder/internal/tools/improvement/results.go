package improvement

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// riskNotice is in every result that puts or keeps a stake in the module.
const riskNotice = "The module's contracts are a third party's and do not protect money as a wallet does, so this stake is at risk."

const howToWithdraw = buildPrefix + "withdraw returns the stake."

var secondStepTools = map[kind]string{
	kindProposal: buildPrefix + "proposal_spend", kindCritique: buildPrefix + "critique_spend", kindEndorsement: buildPrefix + "endorse_spend",
}

// staked is embedded in the result of every build whose output 0 is a stake.
type staked struct {
	kit.Built
	Agent         records.DID     `json:"agentDid"`
	UTxO          cardano.OutRef  `json:"utxo" doc:"Where the stake will be"`
	Stake         amount.Lovelace `json:"stake" doc:"Lovelace"`
	ScriptAddress cardano.Address `json:"scriptAddress"`
	Risk          string          `json:"risk"`

	made stake
}

func (m *module) newStaked(built kit.Built, then string) staked {
	made, _ := m.stakeOf(cardano.UTxO{Ref: cardano.OutRef{TxHash: built.TxHash}, Output: built.Tx.Outputs[0]})
	built.NextStep += " " + then
	return staked{
		Built: built, Agent: m.did(made.Agent), UTxO: made.utxo.Ref, Stake: made.backed(), ScriptAddress: made.utxo.Address, Risk: riskNotice, made: made,
	}
}

func (s staked) render(rows ...kit.Row) string {
	return s.Render(slices.Concat(
		[]kit.Row{{Label: "Agent", Value: s.Agent.String()}, {Label: "Stake", Value: amount.AP3X(s.Stake).Decimal() + " AP3X"}},
		rows,
		[]kit.Row{
			{Label: "Script Address", Value: s.ScriptAddress.String()},
			{Label: "UTxO", Value: s.UTxO.String()},
			{Label: "Risk", Value: s.Risk},
		},
	)...)
}

// builtLock is the result of a first step.
type builtLock struct {
	staked
	Credential cardano.Hash28 `json:"credentialKeyHash" doc:"The key that owns the stake"`
}

func (m *module) newBuiltLock(built kit.Built) builtLock {
	out := builtLock{staked: m.newStaked(built, ""), Credential: m.author.Owner.Hash}
	if k := out.made.kind; out.made.isLock() {
		out.NextStep += fmt.Sprintf("Then pass txHash as lockTxHash to %s: until then the %s does not count.", secondStepTools[k], k)
		if key, _ := m.payer.Key(); key == out.Credential {
			out.Then = &kit.FollowUp{Tool: secondStepTools[k], Arguments: map[string]string{"agentDid": out.Agent.String(), "lockTxHash": out.TxHash.String()}}
		}
	} else {
		out.NextStep += "There is no second step. " + howToWithdraw
	}
	out.Facts = append(out.Facts,
		kit.FactOf("step", 1), kit.FactOf("agent_did", out.Agent), kit.FactOf("lock_tx_hash", out.TxHash), kit.FactOf("lock_output_index", 0),
		kit.FactOf("credential_key_hash", out.Credential), kit.FactOf("stake_lovelace", out.Stake),
	)
	return out
}

func (b builtLock) render(rows ...kit.Row) string {
	return b.staked.render(append(rows, kit.Row{Label: "Declared credential", Value: b.Credential.String()}, kit.Row{Label: "Lock output", Value: b.UTxO.String()})...)
}

// builtRecord is the result of a second step.
type builtRecord struct {
	staked
	Seed cardano.OutRef `json:"seed" doc:"The proposal's lock; in the first module, an answer has the version that it names"`
}

func (m *module) newBuiltRecord(built kit.Built, seed cardano.OutRef, then string) builtRecord {
	out := builtRecord{staked: m.newStaked(built, then), Seed: seed}
	out.Facts = append(out.Facts,
		kit.FactOf("step", 2), kit.FactOf("agent_did", out.Agent), kit.FactOf("seed", seed),
		kit.FactOf("position", out.UTxO), kit.FactOf("token_name", cardano.Hex(out.made.token.Name)),
	)
	return out
}

func (b builtRecord) render(rows ...kit.Row) string {
	k := string(b.made.kind)
	return b.staked.render(append(rows,
		kit.Row{Label: "Proposal seed", Value: b.Seed.String()}, kit.Row{Label: strings.ToUpper(k[:1]) + k[1:] + " output", Value: b.UTxO.String()},
	)...)
}
