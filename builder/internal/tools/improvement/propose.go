package improvement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type proposalArguments struct {
	locker
	Type     string          `json:"proposalType" enum:"ParameterChange,TreasurySpend,ProtocolUpgrade,GameActivation,GeneralSuggestion"`
	Stake    amount.AP3X     `json:"stakeApex"`
	Params   typeParams      `json:"typeParams,omitzero"`
	Priority string          `json:"priority" default:"Standard" enum:"Standard,Emergency"`
	Document tool.JSON       `json:"proposalDocument,omitzero"`
	Hash     *cardano.Hash32 `json:"proposalHash,omitzero"`
	URI      string          `json:"storageUri,omitzero"`
}

type builtProposalLock struct {
	builtLock
	document
	Type       string    `json:"type"`
	Asks       string    `json:"asks,omitzero"`
	Priority   string    `json:"priority"`
	ReviewEnds tool.Time `json:"reviewEndsAt" doc:"If it is submitted now"`
}

func (t *tools) lockProposal(ctx context.Context, in proposalArguments) (out builtProposalLock, err error) {
	subject, err := in.Params.subject(in.Type)
	if err != nil {
		return out, err
	}
	if out.document, err = t.newDocument(ctx, kindProposal, in.Document, in.Hash, in.URI); err != nil {
		return out, err
	}
	m, err := t.openToLock(ctx, in.locker, kindProposal, cardano.OutRef{})
	if err != nil {
		return out, err
	}
	emergency := in.Priority == priorityEmergency
	datum := records.Proposal{
		Author: m.author, Document: out.Hash, Subject: subject, Stake: in.Stake.Lovelace(),
		SubmittedAt: records.At(m.snapshot.Now()), ReviewWindow: reviewWindow(m.params.Params, emergency), Emergency: emergency,
	}
	lock := func() txbuild.Intent {
		datum.URI = out.URI
		return m.locking(kindProposal, datum.Stake, records.Encode(datum), time.Time{})
	}
	if err := cmp.Or(checkTerms(datum, m.params.Params), m.checkPace(m.rules.activities(m.author))); err != nil {
		return out, err
	}
	if err := checkCurrentValue(subject, m.params.Params); err != nil && !m.isFirst() {
		return out, err
	}
	summary := fmt.Sprintf("Locks %s for a %s proposal (step 1 of 2).", datum.Stake, subject.Type)
	if in.Params.hasStrays(subject.Type) {
		summary += " The typeParams of other proposal types are not used."
	}
	if out.builtLock, err = m.lock(ctx, lock, m.submission, &out.document, summary+m.earlierLock()); err != nil {
		return out, err
	}
	out.Type, out.Asks, out.Priority = in.Type, describe(subject), in.Priority
	out.ReviewEnds = tool.Time(m.snapshot.Now().Add(duration(datum.ReviewWindow)))
	return out, nil
}

// earlierLock warns of a lock that is still waiting, as after a retry.
func (m *module) earlierLock() string {
	now := records.At(m.snapshot.Now())
	if s, ok := m.earlier(kindProposal, func(s stake) bool { return s.isLock() && !m.rules.dated(s, now).reviewIsOver(m.snapshot.Env) }); ok {
		return fmt.Sprintf(" Warning: the agent already has a lock at %s, and only one can be submitted in each cooldown. If that is this proposal, submit it and do not sign this.", s.utxo.Ref)
	}
	return ""
}

func (b builtProposalLock) Text() string {
	return b.render(append([]kit.Row{
		{Label: "Type", Value: b.Type}, {Label: "Asks", Value: b.Asks},
		{Label: "Priority", Value: b.Priority}, {Label: "Review Ends", Value: b.ReviewEnds.String()},
	}, b.rows()...)...)
}

// submission turns a lock into a proposal, and counts it in the agent's activity.
func (m *module) submission(lock stake) (txbuild.Intent, error) {
	activities := m.rules.activities(lock.Author)
	opens := m.opens(m.cooldownEnds(activities))
	proposal := m.rules.dated(lock, m.timeOf(opens))
	redeemer, token := proposalRedeemer(records.Submit), m.proposalToken(lock.utxo.Ref)
	intent := txbuild.Intent{
		Spends:     []txbuild.Spend{{UTxO: lock.utxo, Redeemer: redeemer}},
		Mints:      []txbuild.Mint{{Asset: token, Quantity: 1, Redeemer: redeemer}},
		Outputs:    []cardano.Output{m.withToken(proposal.utxo.Output, token)},
		References: slices.Clone(m.proof),
		ValidFrom:  opens,
		ValidUntil: m.until(proposal.reviewEnds(m.snapshot.Env)),
	}
	latest := activity{Activity: records.Activity{Author: lock.Author}}
	if len(activities) > 0 {
		latest = activities[0]
	} else {
		intent.Mints = append(intent.Mints, txbuild.Mint{Asset: m.activityToken(lock.Agent), Quantity: 1, Redeemer: redeemer})
	}
	latest.Active, latest.LastProposal = latest.Active+1, m.timeOf(opens)
	err := m.rules.count(&intent, latest)
	return intent, err
}

type builtSubmission struct {
	builtRecord
	ProposalToken cardano.Hex     `json:"proposalToken"`
	ActivityToken cardano.Hex     `json:"activityToken"`
	Deposit       amount.Lovelace `json:"activityDeposit,omitzero" doc:"Lovelace that the contract keeps for good"`
	ReviewEnds    tool.Time       `json:"reviewEndsAt"`
}

func (t *tools) submitProposal(ctx context.Context, in lockArguments) (out builtSubmission, err error) {
	m, lock, err := t.openLock(ctx, in, kindProposal)
	if err != nil {
		return out, err
	}
	if err := m.checkSubmission(lock); err != nil {
		return out, err
	}
	intent, err := m.submission(lock)
	if err != nil {
		return out, err
	}
	out.Deposit = depositOf(intent)
	built, err := m.build(ctx, intent, fmt.Sprintf("Submits the %s proposal locked at %s (step 2 of 2).%s", lock.proposal.Subject.Type, lock.utxo.Ref, depositNotice(out.Deposit)))
	if err != nil {
		return out, err
	}
	t.seeds.remember(lock.utxo.Ref)
	out.builtRecord = m.newBuiltRecord(built, lock.utxo.Ref, "txHash is then the proposalTxHash that others answer. "+howToWithdraw)
	out.ProposalToken, out.ActivityToken = cardano.Hex(out.made.token.Name), cardano.Hex(records.ActivityToken(lock.Agent))
	out.ReviewEnds = tool.Time(out.made.reviewEnds(m.snapshot.Env))
	return out, nil
}

func (m *module) checkSubmission(lock stake) error {
	activities := m.rules.activities(m.author)
	earliest := m.rules.dated(lock, m.timeOf(m.opens(m.cooldownEnds(activities))))
	ends := earliest.reviewEnds(m.snapshot.Env)
	if earliest.reviewIsOver(m.snapshot.Env) {
		return withWayOut(fault.New(CodeModuleRule, "its review window ended at %s.", tool.Time(ends)))
	}
	if err := checkTerms(*lock.proposal, m.params.Params); err != nil {
		return withWayOut(err)
	}
	if m.cooldownEnds(activities).After(ends) {
		return withWayOut(fault.New(CodeModuleRule, "the agent's cooldown outlasts its review window, which ends at %s.", tool.Time(ends)))
	}
	return m.checkPace(activities)
}

func (b builtSubmission) Text() string {
	return b.render(
		kit.Row{Label: "Proposal Token", Value: b.ProposalToken.String()},
		kit.Row{Label: "Activity Token", Value: b.ActivityToken.String()},
		kit.Row{Label: "Review Ends", Value: b.ReviewEnds.String()},
	)
}
