package improvement

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// activity is an output that holds an agent's activity token, or one yet to be made.
type activity struct {
	records.Activity
	// next links the second generation's list.
	next string
	utxo cardano.UTxO
}

func (a activity) exists() bool { return !a.utxo.Address.IsZero() }

func (c *contracts) activityToken(agent cardano.Hash32) cardano.Asset {
	return cardano.Asset{Policy: c.ProposalMint.Hash, Name: records.ActivityToken(agent)}
}

// listTokenOf gives the token that makes an output an activity or their list's head, if any.
func (c *contracts) listTokenOf(utxo cardano.UTxO) cardano.Asset {
	return cmp.Or(tokenOf(utxo.Value, c.ProposalMint.Hash, records.ActivityPrefix), tokenOf(utxo.Value, c.RecordPolicy, records.ListHeadToken))
}

// holders lists the outputs at the proposals' address that have a token.
func (m *module) holders(token cardano.Asset) (found []cardano.UTxO) {
	for _, utxo := range m.snapshot.At(m.proposals) {
		if utxo.Value.Quantity(token) == 1 {
			found = append(found, utxo)
		}
	}
	return found
}

// activityCounting finds an activity that a proposal can be counted off.
func (m *module) activityCounting(proposal stake) (activity, bool) {
	for _, a := range m.rules.activities(proposal.Author) {
		if a.Active > 0 {
			return a, true
		}
	}
	return activity{}, false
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

// putBack has the intent spend an output, unless it is zero, and leave its coin and its
// token with a new datum.
func (m *module) putBack(intent *txbuild.Intent, spent cardano.UTxO, token cardano.Asset, datum []byte) {
	if !spent.Address.IsZero() {
		intent.Spends = append(intent.Spends, txbuild.Spend{UTxO: spent, Redeemer: proposalRedeemer(records.SpendActivity)})
	}
	intent.Outputs = append(intent.Outputs, m.withToken(cardano.Output{Address: m.proposals, Value: spent.Value, Datum: datum}, token))
}

// depositOf is the coin that a submission leaves with a new activity token.
func depositOf(submission txbuild.Intent) amount.Lovelace {
	if len(submission.Mints) == 1 {
		return 0
	}
	var deposit amount.Lovelace
	for _, output := range submission.Outputs[1:] {
		deposit += output.Value.Coin
	}
	for _, spend := range submission.Spends[1:] {
		deposit -= spend.UTxO.Value.Coin
	}
	return deposit
}

func depositNotice(deposit amount.Lovelace) string {
	if deposit == 0 {
		return ""
	}
	return fmt.Sprintf(" The contract keeps %s with the agent's activity token, once.", deposit)
}

func proposalRedeemer(action records.ProposalAction) []byte {
	return records.Encode(records.ProposalRedeemer{Action: action})
}
