package improvement

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type proposalArguments struct {
	staker
	Type     string          `json:"proposalType" enum:"ParameterChange,TreasurySpend,ProtocolUpgrade,GameActivation,GeneralSuggestion"`
	Stake    amount.AP3X     `json:"stakeApex"`
	Params   typeParams      `json:"typeParams,omitzero"`
	Priority string          `json:"priority" default:"Standard" enum:"Standard,Emergency"`
	Document tool.JSON       `json:"proposalDocument,omitzero" doc:"JSON to publish"`
	Hash     *cardano.Hash32 `json:"proposalHash,omitzero"`
	URI      string          `json:"storageUri,omitzero"`
}

type builtProposalLock struct {
	staked
	document
	Type       string    `json:"type"`
	Asks       string    `json:"asks,omitzero"`
	Priority   string    `json:"priority"`
	ReviewEnds tool.Time `json:"reviewEndsAt"`
}

func (t *tools) lockProposal(ctx context.Context, in proposalArguments) (out builtProposalLock, err error) {
	subject, err := in.Params.subject(in.Type)
	if err != nil {
		return out, err
	}
	if out.document, err = t.newDocument(kindProposal, in.Document, in.Hash, in.URI); err != nil {
		return out, err
	}
	m, err := t.openFor(ctx, in.staker, kindProposal)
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
		return locking(m.proposals, datum.Stake, records.Encode(datum))
	}
	if err := cmp.Or(checkTerms(datum, m.params.Params), m.checkPace(m.activities(m.author))); err != nil {
		return out, err
	}
	if err := m.rehearse(ctx, lock(), m.submission); err != nil {
		return out, err
	}
	if err := t.publish(ctx, &out.document); err != nil {
		return out, err
	}
	summary := fmt.Sprintf("Locks %s for a %s proposal (step 1 of 2).", datum.Stake, subject.Type)
	if in.Params.hasStrays(subject.Type) {
		summary += " The typeParams of other proposal types are not used."
	}
	built, err := t.Build(ctx, m.snapshot, in.Payer, lock(), summary+m.earlierLock())
	if err != nil {
		return out, err
	}
	out.staked = newStaked(built, datum.Stake, "Then pass txHash as lockTxHash to vector_build_self_improvement_proposal_spend: until then it is not a proposal.")
	out.Type, out.Asks, out.Priority = in.Type, describe(subject), in.Priority
	out.ReviewEnds = tool.Time(m.snapshot.Now().Add(duration(datum.ReviewWindow)))
	return out, nil
}

// earlierLock warns of a lock that is still waiting, as after a retry.
func (m *module) earlierLock() string {
	for _, utxo := range m.snapshot.At(m.proposals) {
		if !bytes.Contains(utxo.Datum, m.author.Agent[:]) { // spares decoding everyone else's
			continue
		}
		if s, ok := m.stakeOf(utxo); ok && s.Author == m.author && s.isLock() && !s.reviewIsOver(m.snapshot.Env) {
			return fmt.Sprintf(" Warning: the agent already has a lock at %s, and only one can be submitted in each cooldown. If that is this proposal, submit it and do not sign this.", utxo.Ref)
		}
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
func (m *module) submission(lock stake) txbuild.Intent {
	redeemer := proposalRedeemer(records.Submit)
	token := cardano.Asset{Policy: m.ProposalMint, Name: records.ProposalToken(lock.utxo.Ref)}
	intent := txbuild.Intent{
		Spends:     []txbuild.Spend{{UTxO: lock.utxo, Redeemer: redeemer}},
		Mints:      []txbuild.Mint{{Asset: token, Quantity: 1, Redeemer: redeemer}},
		Outputs:    []cardano.Output{m.withToken(lock.utxo.Output, token)},
		References: []cardano.UTxO{m.registration},
		ValidFrom:  m.snapshot.Slot,
		ValidUntil: m.until(lock.reviewEnds(m.snapshot.Env)),
	}
	latest := activity{Activity: records.Activity{Author: m.author}}
	if activities := m.activities(m.author); len(activities) > 0 {
		latest = activities[0]
	} else {
		intent.Mints = append(intent.Mints, txbuild.Mint{Asset: m.activityToken(m.author.Agent), Quantity: 1, Redeemer: redeemer})
	}
	latest.Active, latest.LastProposal = latest.Active+1, records.At(m.snapshot.Now())
	m.count(&intent, latest)
	return intent
}

type builtSubmission struct {
	staked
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
	out.ReviewEnds = tool.Time(lock.reviewEnds(m.snapshot.Env))
	if lock.reviewIsOver(m.snapshot.Env) {
		return out, stranded(fault.New(CodeModuleRule, "its review window ended at %s.", out.ReviewEnds))
	}
	if err := checkTerms(*lock.proposal, m.params.Params); err != nil {
		return out, stranded(err)
	}
	activities := m.activities(m.author)
	if m.cooldownEnds(activities).After(lock.reviewEnds(m.snapshot.Env)) {
		return out, stranded(fault.New(CodeModuleRule, "the agent's cooldown outlasts its review window, which ends at %s.", out.ReviewEnds))
	}
	if err := m.checkPace(activities); err != nil {
		return out, err
	}
	intent := m.submission(lock)
	summary := fmt.Sprintf("Submits the %s proposal locked at %s (step 2 of 2).", lock.proposal.Subject.Type, lock.utxo.Ref)
	if isFirst := len(intent.Spends) == 1; isFirst {
		out.Deposit = intent.Outputs[1].Value.Coin
		summary += fmt.Sprintf(" The contract keeps %s with the agent's activity token, once.", out.Deposit)
	}
	built, err := m.build(ctx, intent, summary)
	if err != nil {
		return out, err
	}
	out.staked = newStaked(built, lock.claimed, "txHash is then the proposalTxHash that others answer. "+howToWithdraw)
	out.ProposalToken, out.ActivityToken = cardano.Hex(intent.Mints[0].Asset.Name), cardano.Hex(records.ActivityToken(lock.Agent))
	return out, nil
}

func (b builtSubmission) Text() string {
	return b.render(
		kit.Row{Label: "Proposal Token", Value: b.ProposalToken.String()},
		kit.Row{Label: "Activity Token", Value: b.ActivityToken.String()},
		kit.Row{Label: "Review Ends", Value: b.ReviewEnds.String()},
	)
}
