package improvement

import (
	"context"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type critiqueArguments struct {
	locker
	proposalRef
	Type     string          `json:"critiqueType" enum:"Supportive,Opposing,Amendment"`
	Stake    amount.AP3X     `json:"stakeApex"`
	Document tool.JSON       `json:"critiqueDocument,omitzero"`
	Hash     *cardano.Hash32 `json:"critiqueHash,omitzero"`
	URI      string          `json:"storageUri,omitzero"`
}

type builtCritiqueLock struct {
	builtLock
	document
	Type     string         `json:"type"`
	Proposal cardano.OutRef `json:"proposal"`
}

func (t *tools) lockCritique(ctx context.Context, in critiqueArguments) (out builtCritiqueLock, err error) {
	if out.document, err = t.newDocument(ctx, kindCritique, in.Document, in.Hash, in.URI); err != nil {
		return out, err
	}
	m, proposal, target, err := t.openToAnswer(ctx, in.locker, kindCritique, in.ref())
	if err != nil {
		return out, err
	}
	datum := records.Critique{
		Author: m.author, Proposal: target, Document: out.Hash, Stake: in.Stake.Lovelace(), SubmittedAt: records.At(m.snapshot.Now()),
		Type: records.CritiqueType(slices.Index(records.CritiqueTypes[:], in.Type)), Change: string(out.Hash[:]),
	}
	lock := func() txbuild.Intent {
		datum.URI = out.URI
		return m.locking(kindCritique, datum.Stake, records.Encode(datum), proposal.reviewEnds(m.snapshot.Env))
	}
	if err := m.checkAnswerStake(kindCritique, datum.Stake); err != nil {
		return out, err
	}
	summary := fmt.Sprintf("Locks %s for a critique (step 1 of 2).", datum.Stake)
	if !m.isFirst() {
		summary += " It can be withdrawn only while some proposal is open, and not by itself once the proposer has incorporated it."
	}
	out.Type, out.Proposal = in.Type, target
	out.builtLock, err = m.lock(ctx, lock, m.validationAgainst(proposal), &out.document, summary)
	return out, err
}

func (b builtCritiqueLock) Text() string {
	return b.render(append([]kit.Row{{Label: "Type", Value: b.Type}, {Label: "Proposal", Value: b.Proposal.String()}}, b.rows()...)...)
}
