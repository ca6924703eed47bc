package improvement

import (
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

type endorsementArguments struct {
	locker
	proposalRef
	Stake amount.AP3X `json:"stakeApex"`
}

type builtEndorsement struct {
	builtLock
	Proposal cardano.OutRef `json:"proposal"`
}

func (t *tools) endorse(ctx context.Context, in endorsementArguments) (out builtEndorsement, err error) {
	m, proposal, target, err := t.openToAnswer(ctx, in.locker, kindEndorsement, in.ref())
	if err != nil {
		return out, err
	}
	datum := records.Endorsement{Author: m.author, Proposal: target, Stake: in.Stake.Lovelace(), CreatedAt: records.At(m.snapshot.Now())}
	if err := m.checkAnswerStake(kindEndorsement, datum.Stake); err != nil {
		return out, err
	}
	if waiting, ok := m.earlier(kindEndorsement, func(s stake) bool { return s.isLock() && s.target == target }); ok {
		return out, fault.New(CodeModuleRule, "the agent already has a lock for this endorsement at %s. Pass it to %s, or withdraw it.", waiting.utxo.Ref, secondStepTools[kindEndorsement])
	}
	lock := func() txbuild.Intent {
		return m.locking(kindEndorsement, datum.Stake, records.Encode(datum), proposal.reviewEnds(m.snapshot.Env))
	}
	summary := fmt.Sprintf("Locks %s for an endorsement (step 1 of 2).", datum.Stake)
	if m.minter(kindEndorsement).IsZero() {
		summary = fmt.Sprintf("Endorses the proposal with %s.", datum.Stake)
	}
	out.Proposal = target
	out.builtLock, err = m.lock(ctx, lock, m.validationAgainst(proposal), nil, summary)
	return out, err
}

func (b builtEndorsement) Text() string {
	return b.render(kit.Row{Label: "Proposal", Value: b.Proposal.String()})
}
