package improvement

import (
	"context"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type critiqueArguments struct {
	staker
	proposalRef
	Type     string          `json:"critiqueType" enum:"Supportive,Opposing,Amendment"`
	Stake    amount.AP3X     `json:"stakeApex"`
	Document tool.JSON       `json:"critiqueDocument,omitzero" doc:"JSON to publish"`
	Hash     *cardano.Hash32 `json:"critiqueHash,omitzero"`
	URI      string          `json:"storageUri,omitzero"`
}

type builtCritiqueLock struct {
	staked
	document
	Type     string         `json:"type"`
	Proposal cardano.OutRef `json:"proposal"`
}

func (t *tools) lockCritique(ctx context.Context, in critiqueArguments) (out builtCritiqueLock, err error) {
	if out.document, err = t.newDocument(kindCritique, in.Document, in.Hash, in.URI); err != nil {
		return out, err
	}
	m, err := t.openFor(ctx, in.staker, kindCritique)
	if err != nil {
		return out, err
	}
	proposal, err := m.underReview(ctx, in.ref())
	if err != nil {
		return out, err
	}
	datum := records.Critique{
		Author: m.author, Proposal: in.ref(), Document: out.Hash, Stake: in.Stake.Lovelace(), SubmittedAt: records.At(m.snapshot.Now()),
		Type: records.CritiqueType(slices.Index(records.CritiqueTypes[:], in.Type)), Change: string(out.Hash[:]),
	}
	lock := func() txbuild.Intent {
		datum.URI = out.URI
		intent := locking(m.critiques, datum.Stake, records.Encode(datum))
		intent.ValidUntil = m.until(proposal.reviewEnds(m.snapshot.Env))
		return intent
	}
	if err := m.checkCritique(datum, proposal); err != nil {
		return out, err
	}
	if err := m.rehearse(ctx, lock(), func(lock stake) txbuild.Intent { return m.validation(lock, proposal) }); err != nil {
		return out, err
	}
	if err := t.publish(ctx, &out.document); err != nil {
		return out, err
	}
	built, err := t.Build(ctx, m.snapshot, in.Payer, lock(), fmt.Sprintf("Locks %s for a critique (step 1 of 2).", datum.Stake))
	if err != nil {
		return out, err
	}
	out.staked = newStaked(built, datum.Stake, "Then pass txHash as lockTxHash to vector_build_self_improvement_critique_spend, which validates it.")
	out.Type, out.Proposal = in.Type, datum.Proposal
	return out, nil
}

func (b builtCritiqueLock) Text() string {
	return b.render(append([]kit.Row{{Label: "Type", Value: b.Type}, {Label: "Proposal", Value: b.Proposal.String()}}, b.rows()...)...)
}

func (m *module) checkCritique(datum records.Critique, proposal stake) error {
	if datum.Agent == proposal.Agent && datum.Type != records.Amendment {
		return fault.New(CodeModuleRule, "an agent's critique of its own proposal must have critiqueType Amendment.")
	}
	return checkStake(datum.Stake, m.params.MinCritiqueStake, "a critique")
}

type builtValidation struct {
	staked
	Proposal      cardano.OutRef `json:"proposal" doc:"Where it is now"`
	CritiqueToken cardano.Hex    `json:"critiqueToken"`
}

// validateCritique follows the proposal, which may have been amended since the lock.
func (t *tools) validateCritique(ctx context.Context, in lockArguments) (out builtValidation, err error) {
	m, lock, err := t.openLock(ctx, in, kindCritique)
	if err != nil {
		return out, err
	}
	proposal, err := m.current(ctx, lock.target)
	if err == nil {
		err = m.checkCritique(*lock.critique, proposal)
	}
	if err != nil {
		return out, stranded(err)
	}
	intent := m.validation(lock, proposal)
	built, err := m.build(ctx, intent, fmt.Sprintf("Validates the critique locked at %s (step 2 of 2).", lock.utxo.Ref))
	if err != nil {
		return out, err
	}
	return builtValidation{newStaked(built, lock.claimed, howToWithdraw), proposal.utxo.Ref, cardano.Hex(intent.Mints[0].Asset.Name)}, nil
}

func (b builtValidation) Text() string {
	return b.render(kit.Row{Label: "Proposal", Value: b.Proposal.String()}, kit.Row{Label: "Critique Token", Value: b.CritiqueToken.String()})
}
