package improvement

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// activity is an output that holds an agent's activity token.
type activity struct {
	records.Activity
	utxo cardano.UTxO
}

func (c contracts) activityToken(agent cardano.Hash32) cardano.Asset {
	return cardano.Asset{Policy: c.ProposalMint, Name: records.ActivityToken(agent)}
}

func (c contracts) activityOf(utxo cardano.UTxO) (activity, bool) {
	datum, err := records.Decode[records.Activity](utxo.Datum)
	return activity{datum, utxo}, err == nil && utxo.Address == c.proposals && utxo.Value.Quantity(c.activityToken(datum.Agent)) == 1
}

// activities lists an author's, latest first. Other builders mint one for each proposal.
// Anyone can mint one in any agent's name, so those under another key do not count.
func (m *module) activities(author records.Author) []activity {
	token := m.activityToken(author.Agent)
	var found []activity
	for _, utxo := range m.snapshot.At(m.proposals) {
		if utxo.Value.Quantity(token) == 0 {
			continue
		}
		if a, ok := m.activityOf(utxo); ok && a.Author == author {
			found = append(found, a)
		}
	}
	slices.SortStableFunc(found, func(a, b activity) int { return cmp.Compare(b.LastProposal, a.LastProposal) })
	return found
}

// checkPace applies the cooldown and the cap across all of an author's activities.
func (m *module) checkPace(activities []activity) error {
	var active int64
	for _, a := range activities {
		active += min(max(a.Active, 0), math.MaxInt32)
	}
	if active >= m.params.MaxActiveProposals {
		return fault.New(CodeModuleRule, "the agent has %d active proposals, and the module allows %d. Withdraw one first; an expired one counts until it is withdrawn.", active, m.params.MaxActiveProposals)
	}
	if next := m.cooldownEnds(activities); m.snapshot.Now().Before(next) {
		return fault.New(CodeCooldown, "the agent is in the cooldown of %s after its last proposal. It can propose again from %s.", spell(m.params.Cooldown), tool.Time(next))
	}
	return nil
}

func (m *module) cooldownEnds(activities []activity) time.Time {
	if len(activities) == 0 {
		return time.Time{}
	}
	return activities[0].LastProposal.Time(m.snapshot.Timeline.Start()).Add(duration(m.params.Cooldown))
}

// count has the intent spend the activity, if it exists yet, and put it back as it now is.
func (m *module) count(intent *txbuild.Intent, a activity) {
	if !a.utxo.Address.IsZero() {
		intent.Spends = append(intent.Spends, txbuild.Spend{UTxO: a.utxo, Redeemer: proposalRedeemer(records.SpendActivity)})
	}
	output := cardano.Output{Address: m.proposals, Value: a.utxo.Value, Datum: records.Encode(a.Activity)}
	intent.Outputs = append(intent.Outputs, m.withToken(output, m.activityToken(a.Agent)))
}

func proposalRedeemer(action records.ProposalAction) []byte {
	return records.Encode(records.ProposalRedeemer{Action: action})
}
