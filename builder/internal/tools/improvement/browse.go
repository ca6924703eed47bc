package improvement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

const (
	entityProposals    = "proposals"
	entityCritiques    = "critiques"
	entityEndorsements = "endorsements"
	entityTreasury     = "treasury"
	entityStakes       = "stakes"
)

type browseArguments struct {
	Entity   string          `json:"entity" enum:"proposals,critiques,endorsements,treasury,stakes"`
	Address  cardano.Address `json:"address,omitzero"`
	State    string          `json:"state,omitzero" enum:"Open,Amended,Expired,Unsubmitted,Adopted,Rejected,Withdrawn"`
	Type     string          `json:"proposalType,omitzero"`
	Proposer records.DID     `json:"proposerDid,omitzero"`
	Proposal cardano.Hash32  `json:"proposalTxHash,omitzero" doc:"Of any version"`
	choice
	tool.Paging
}

// choice is embedded in the arguments of a tool that reads either deployment.
type choice struct {
	Deployment string `json:"deployment,omitzero" enum:"current,previous"`
}

type listing struct {
	Entity   string          `json:"entity"`
	Items    []row           `json:"items"`
	Locked   amount.Lovelace `json:"locked" doc:"Lovelace in all pages"`
	Locks    int             `json:"unsubmittedLocks,omitzero" doc:"Left out of the list"`
	Treasury *treasury       `json:"treasury,omitzero"`
	Notes    []string        `json:"notes,omitempty"`
	tool.Page
}

func (t *tools) browse(ctx context.Context, in browseArguments) (out listing, err error) {
	out = listing{Entity: in.Entity, Notes: in.notes()}
	if err := in.check(); err != nil {
		return out, err
	}
	all, err := t.deployments(ctx)
	if err != nil {
		return out, err
	}
	chosen := all.named(in.Deployment)
	if in.Entity == entityStakes && in.Deployment == "" {
		chosen = all
	} else if in.Deployment == "" && len(chosen) < len(all) {
		out.Notes = append(out.Notes, "This is the current module. Pass deployment previous for the one that it replaced.")
	}
	if in.Entity == entityTreasury {
		snapshot, err := t.View(ctx, view.Query{Addresses: []cardano.Address{chosen[0].treasury}})
		if err == nil {
			out.Treasury = new(chosen[0].treasuryOf(snapshot))
		}
		return out, err
	}
	listed := chosen.addresses(map[string][]kind{
		entityProposals: {kindProposal}, entityCritiques: {kindCritique}, entityEndorsements: {kindEndorsement}, entityStakes: everyKind,
	}[in.Entity]...)
	snapshot, err := t.View(ctx, view.Query{Addresses: slices.Concat(listed, chosen.addresses(kindProposal))})
	if err != nil {
		return out, err
	}
	tracer := t.history.newTracer(all, snapshot)
	stakes, err := out.choose(ctx, in, chosen.stakesIn(snapshot.At(listed...)), tracer, snapshot.Env)
	if err != nil {
		return out, err
	}
	sortNewestFirst(stakes, snapshot.Env)
	page, _ := tool.Paginate(stakes, in.Paging)
	if tracer.resolveTargets(ctx, page) != nil {
		out.Notes = append(out.Notes, "The index did not answer, so it is unknown what became of some proposals.")
	}
	out.Items, out.Page = tool.PaginateWithin(stakes, in.Paging, func(s stake) row { return newRow(s, snapshot, tracer) })
	return out, nil
}

func (in browseArguments) check() error {
	_, isWallet := in.Address.PaymentKey()
	isType := func(name string) bool { return strings.EqualFold(name, in.Type) }
	switch {
	case !isWallet && (in.Entity == entityStakes || !in.Address.IsZero()):
		return fault.Invalid("address", "must be the wallet whose stakes to list. Get it from vector_signer_get_address.")
	case in.Type != "" && !slices.ContainsFunc(records.ProposalTypes[:], isType):
		return fault.Invalid("proposalType", "must be one of %s.", strings.Join(records.ProposalTypes[:], ", "))
	}
	return nil
}

func (in browseArguments) notes() (notes []string) {
	switch {
	case in.Entity != entityProposals && (in.State != "" || in.Type != "" || !in.Proposer.IsZero()):
		notes = append(notes, "state, proposalType and proposerDid filter only proposals, and were not applied.")
	case in.State == string(adopted) || in.State == string(rejected) || in.State == string(withdrawn):
		notes = append(notes, "A closed proposal leaves no record to list. vector_self_improvement_analyze_metrics with focus adoption counts them.")
	}
	if in.Entity == entityStakes {
		notes = append(notes, riskNotice, "Pass an item's UTxO to vector_build_self_improvement_withdraw to get it back.")
	}
	return notes
}

// choose applies the filters, and totals what passes them.
func (l *listing) choose(ctx context.Context, in browseArguments, stakes []stake, tracer *versionTracer, env ledger.Env) ([]stake, error) {
	var proposal proposalHistory
	if !in.Proposal.IsZero() {
		var err error
		if proposal, err = tracer.historyOf(ctx, in.Proposal); err != nil {
			return nil, err
		} else if !proposal.isWhole {
			l.Notes = append(l.Notes, "The index lacks part of this proposal's history, so answers to earlier versions may be missing.")
		}
	}
	owner, _ := in.Address.PaymentKey()
	return slices.DeleteFunc(stakes, func(s stake) bool {
		switch {
		case !in.Address.IsZero() && s.Owner != records.Key(owner),
			!in.Proposal.IsZero() && !proposal.includes(s),
			in.Entity == entityProposals && !in.admits(s, env):
			return true
		case s.isLock() && in.hidesLock(s):
			l.Locks++
			return true
		}
		l.Locked += s.utxo.Value.Coin
		return false
	}), nil
}

// hidesLock keeps from a list what anyone could have written unchecked. The first
// generation's critiques are listed all the same, since other builders never validate them.
func (in browseArguments) hidesLock(lock stake) bool {
	if in.Entity == entityProposals {
		return in.State == ""
	}
	return in.Entity != entityStakes && !lock.in.isFirst()
}

func (in browseArguments) admits(proposal stake, env ledger.Env) bool {
	return (in.State == "" || in.State == proposal.state(env)) &&
		(in.Type == "" || strings.EqualFold(in.Type, proposal.proposal.Subject.Type.String())) &&
		(in.Proposer.IsZero() || in.Proposer.Name == proposal.Agent)
}

// when is the time that a datum claims, or zero if that is well past the chain's tip.
func (s stake) when(env ledger.Env) time.Time {
	if made := s.made.Time(env.Timeline.Start()); made.Before(env.Now().Add(time.Hour)) {
		return made
	}
	return time.Time{}
}

func sortNewestFirst(stakes []stake, env ledger.Env) {
	slices.SortFunc(stakes, func(a, b stake) int {
		return cmp.Or(b.when(env).Compare(a.when(env)), a.utxo.Ref.Compare(b.utxo.Ref))
	})
}

func (t *versionTracer) resolveTargets(ctx context.Context, stakes []stake) error {
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	var targets []cardano.OutRef
	for _, s := range stakes {
		if s.kind != kindProposal && s.in.isFirst() {
			targets = append(targets, s.target)
		}
	}
	return t.resolve(ctx, targets...)
}

func (l listing) Text() string {
	var text strings.Builder
	if l.Treasury != nil {
		text.WriteString("# Treasury Balance\n\n" + l.Treasury.rows("Total"))
	} else {
		heading := map[string]string{entityProposals: "Improvement Proposals", entityCritiques: "Critiques", entityEndorsements: "Endorsements", entityStakes: "Stakes"}
		fmt.Fprintf(&text, "# %s (%d found)\n\n", heading[l.Entity], l.Total)
		if l.Total == 0 {
			fmt.Fprintf(&text, "No %s match the filters.\n", l.Entity)
		} else {
			fmt.Fprintf(&text, "**Locked in all:** %s\n", l.Locked)
		}
	}
	if l.Locks > 0 {
		where := "entity stakes lists a wallet's"
		if l.Entity == entityProposals {
			where = "state Unsubmitted lists them"
		}
		fmt.Fprintf(&text, "**Unsubmitted locks:** %d, which are not %s; %s\n", l.Locks, l.Entity, where)
	}
	for i, item := range l.Items {
		item.write(&text, l.Offset+i+1)
	}
	for _, note := range l.Notes {
		text.WriteString("\n" + note + "\n")
	}
	return text.String() + l.Footer()
}
