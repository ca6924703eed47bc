package improvement

import (
	"context"
	"fmt"
	"math/big"
	"strconv"
	"sync"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	focusOverview = "overview"
	focusAdoption = "adoption"
	focusTreasury = "treasury"
	focusActivity = "activity"
)

type metricsArguments struct {
	Focus string `json:"focus" default:"overview" enum:"overview,adoption,treasury,activity"`
	choice
}

type metrics struct {
	Focus     string           `json:"focus"`
	Proposals *proposalFigures `json:"proposals,omitzero"`
	Activity  *activityFigures `json:"activity,omitzero"`
	Adoption  *adoption        `json:"adoption,omitzero"`
	Treasury  *treasury        `json:"treasury,omitzero"`
	Rules     *rules           `json:"rules,omitzero"`
}

func (t *tools) metrics(ctx context.Context, in metricsArguments) (out metrics, err error) {
	all, err := t.deployments(ctx)
	if err != nil {
		return out, err
	}
	chosen := all.named(in.Deployment)
	c, proposals := chosen[0], chosen.addresses(kindProposal)
	if in.Focus == focusOverview || in.Focus == focusAdoption {
		var reading sync.WaitGroup
		found := new(adoption)
		out.Adoption = found
		reading.Go(func() { *found = adoptionOf(t.history.closings(ctx, all, chosen)) })
		defer reading.Wait()
	}
	snapshot, err := t.View(ctx, view.Query{Addresses: map[string][]cardano.Address{
		focusOverview: append(proposals, c.treasury, c.paramsHolder),
		focusAdoption: proposals,
		focusTreasury: {c.treasury},
		focusActivity: chosen.addresses(everyKind...),
	}[in.Focus]})
	if err != nil {
		return out, err
	}
	stakes := chosen.stakesIn(snapshot.At(chosen.addresses(everyKind...)...))
	if out.Focus = in.Focus; in.Focus != focusTreasury {
		out.Proposals = countProposals(stakes, snapshot.Env)
	}
	switch in.Focus {
	case focusActivity:
		out.Activity = countActivity(stakes, snapshot.Env)
	case focusOverview:
		if params, err := t.findParams(c, snapshot); err == nil && !params.disputed {
			out.Rules = rulesOf(params.Params)
		}
		fallthrough
	case focusTreasury:
		out.Treasury = new(c.treasuryOf(snapshot))
	}
	return out, nil
}

func (m metrics) Text() string {
	text := "# Proposal Metrics (" + m.Focus + ")\n"
	switch m.Focus {
	case focusOverview:
		text = "# Proposal Metrics\n"
	case focusTreasury:
		text = "# Treasury Health\n"
	}
	if m.Proposals != nil {
		text += "\n## Proposals\n" + m.Proposals.rows()
	}
	if m.Activity != nil {
		text += "\n## Activity\n" + m.Activity.rows()
	}
	if m.Adoption != nil {
		text += "\n## Adoption\n" + m.Adoption.rows()
	}
	if m.Treasury != nil {
		text += "\n## Treasury\n" + m.Treasury.rows("Balance")
	}
	if m.Rules != nil {
		text += "\n## Rules\n" + m.Rules.rows()
	}
	return text
}

type adoption struct {
	Rate    string `json:"rate" doc:"Adopted among closed, as a percentage, or unknown"`
	Adopted *int   `json:"adopted,omitzero"`
	Closed  counts `json:"closed,omitempty"`
	Basis   string `json:"basis"`
}

func adoptionOf(found closings, err error) adoption {
	a := adoption{Rate: "unknown", Basis: "The index could not be read, and a closed proposal shows only in history."}
	if err != nil {
		return a
	}
	closed := 0
	a.Closed = counts{}
	for end, count := range found.counts {
		a.Closed[string(end)], closed = count, closed+count
	}
	a.Basis = fmt.Sprintf("%d proposal(s) closed in all %d transactions at the proposal address.", closed, found.read)
	if found.read < found.total {
		a.Basis = fmt.Sprintf("%d proposal(s) closed in the latest %d transactions at the proposal address, which has more.", closed, found.read)
		if found.read < maxHistory {
			a.Basis += " Each call reads further back."
		}
	}
	if found.counts[unreadable] > 0 {
		a.Basis += " The index does not say how all of them ended."
		return a
	}
	if a.Adopted = new(found.counts[adopted]); closed > 0 {
		a.Rate = big.NewRat(int64(100**a.Adopted), int64(closed)).FloatString(1) + "%"
	}
	return a
}

func (a adoption) rows() string {
	adopted := "unknown"
	if a.Adopted != nil {
		adopted = strconv.Itoa(*a.Adopted)
	}
	return kit.Rows(
		kit.Row{Label: "Adopted", Value: adopted},
		kit.Row{Label: "Adoption rate", Value: a.Rate},
		kit.Row{Label: "Closed", Value: a.Closed.String()},
		kit.Row{Label: "Basis", Value: a.Basis},
	)
}
