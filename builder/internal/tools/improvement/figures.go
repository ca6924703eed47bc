package improvement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// counts has a number for each of a few names of ours.
type counts map[string]int

func (c counts) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(c)) {
		parts = append(parts, fmt.Sprintf("%s %d", name, c[name]))
	}
	return strings.Join(parts, ", ")
}

func (c counts) orNone() string { return cmp.Or(c.String(), "none") }

type proposalFigures struct {
	Total   int             `json:"total"`
	ByState counts          `json:"byState"`
	ByType  counts          `json:"byType"`
	Staked  amount.Lovelace `json:"staked" doc:"Lovelace"`
	Locks   int             `json:"unsubmittedLocks"`
}

func countProposals(stakes []stake, env ledger.Env) *proposalFigures {
	f := &proposalFigures{ByState: counts{}, ByType: counts{}}
	for _, s := range stakes {
		switch {
		case s.kind != kindProposal:
		case s.isLock():
			f.Locks++
		default:
			f.Total, f.Staked = f.Total+1, f.Staked+s.backed()
			f.ByState[s.state(env)]++
			f.ByType[s.proposal.Subject.Type.String()]++
		}
	}
	return f
}

func (f proposalFigures) rows() string {
	return kit.Rows(
		kit.Row{Label: "Total on-chain", Value: strconv.Itoa(f.Total)},
		kit.Row{Label: "By state", Value: f.ByState.orNone()},
		kit.Row{Label: "By type", Value: f.ByType.orNone()},
		kit.Row{Label: "Total stake committed", Value: f.Staked.String()},
		kit.Row{Label: "Unsubmitted locks", Value: strconv.Itoa(f.Locks)},
	)
}

type activityFigures struct {
	Critiques        counts          `json:"critiques" doc:"Validated, by type"`
	CritiqueLocks    int             `json:"unvalidatedCritiques"`
	CritiqueStake    amount.Lovelace `json:"critiqueStake" doc:"Lovelace"`
	Endorsements     int             `json:"endorsements"`
	EndorsementStake amount.Lovelace `json:"endorsementStake" doc:"Lovelace"`
	Agents           int             `json:"agents"`
	LastWeek         counts          `json:"lastSevenDays"`
}

func countActivity(stakes []stake, env ledger.Env) *activityFigures {
	f := &activityFigures{Critiques: counts{}, LastWeek: counts{}}
	agents := map[cardano.Hash32]bool{}
	for _, s := range stakes {
		switch {
		case s.isLock():
			if s.kind == kindCritique {
				f.CritiqueLocks++
			}
			continue
		case s.kind == kindCritique:
			f.Critiques[s.critique.Type.String()]++
			f.CritiqueStake += s.backed()
		case s.kind == kindEndorsement:
			f.Endorsements, f.EndorsementStake = f.Endorsements+1, f.EndorsementStake+s.backed()
		}
		agents[s.Agent] = true
		if env.Now().Sub(s.when(env)) < 7*day {
			f.LastWeek[string(s.kind)+"s"]++
		}
	}
	f.Agents = len(agents)
	return f
}

func (f activityFigures) rows() string {
	return kit.Rows(
		kit.Row{Label: "Critiques", Value: f.Critiques.orNone()},
		kit.Row{Label: "Unvalidated critiques", Value: strconv.Itoa(f.CritiqueLocks)},
		kit.Row{Label: "Critique stake", Value: f.CritiqueStake.String()},
		kit.Row{Label: "Endorsements", Value: strconv.Itoa(f.Endorsements)},
		kit.Row{Label: "Endorsement stake", Value: f.EndorsementStake.String()},
		kit.Row{Label: "Agents with a stake", Value: strconv.Itoa(f.Agents)},
		kit.Row{Label: "Made in the last 7 days", Value: f.LastWeek.orNone()},
	)
}

// rules are those of the module's parameters that a staker needs. Stakes are in lovelace.
type rules struct {
	Proposal    amount.Lovelace `json:"minProposalStake"`
	Emergency   amount.Lovelace `json:"minEmergencyStake"`
	Critique    amount.Lovelace `json:"minCritiqueStake"`
	Endorsement amount.Lovelace `json:"minEndorsementStake"`
	Cooldown    string          `json:"cooldown"`
	Active      int64           `json:"maxActiveProposals"`
	Amendments  int64           `json:"maxAmendments"`
}

func rulesOf(p records.Params) *rules {
	return &rules{p.MinProposalStake, emergencyStake(p), p.MinCritiqueStake, p.MinEndorsement, spell(p.Cooldown), p.MaxActiveProposals, p.MaxAmendments}
}

func (r rules) rows() string {
	return kit.Rows(
		kit.Row{Label: "Minimum stakes", Value: fmt.Sprintf("proposal %s, emergency %s, critique %s, endorsement %s", r.Proposal, r.Emergency, r.Critique, r.Endorsement)},
		kit.Row{Label: "Cooldown", Value: r.Cooldown},
		kit.Row{Label: "Limits", Value: fmt.Sprintf("%d active proposals an agent, %d amendments each", r.Active, r.Amendments)},
	)
}
