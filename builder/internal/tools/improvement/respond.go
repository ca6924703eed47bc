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
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// proposalRef names one version of a proposal.
type proposalRef struct {
	TxHash cardano.Hash32 `json:"proposalTxHash"`
	Index  uint32         `json:"proposalOutputIndex" default:"0"`
}

func (r proposalRef) ref() cardano.OutRef { return cardano.OutRef{TxHash: r.TxHash, Index: r.Index} }

// current finds where the proposal that was at ref is now.
func (m *module) current(ctx context.Context, ref cardano.OutRef) (stake, error) {
	utxo, unspent := m.snapshot.Get(ref)
	if !unspent {
		var err error
		if utxo, err = m.tools.history.newTracer(m.contracts, m.snapshot).follow(ctx, ref); err != nil {
			return stake{}, err
		}
	}
	proposal, ok := m.stakeOf(utxo)
	switch {
	case !ok || proposal.kind != kindProposal:
		return proposal, fault.New(fault.NotFound, "there is no proposal at %s: it has closed, or never was one. vector_self_improvement_browse lists the open ones.", ref)
	case proposal.isLock():
		return proposal, fault.New(CodeModuleRule, "%s is a lock that was never submitted, not a proposal.", ref)
	case !proposal.proposal.State.IsActive():
		return proposal, fault.New(CodeModuleRule, "the proposal at %s is %s.", ref, proposal.proposal.State)
	case proposal.reviewIsOver(m.snapshot.Env):
		return proposal, fault.New(CodeModuleRule, "the review of the proposal at %s ended at %s.", ref, tool.Time(proposal.reviewEnds(m.snapshot.Env)))
	}
	return proposal, nil
}

// underReview refuses a proposal that has moved: the caller has not read what it says now.
func (m *module) underReview(ctx context.Context, ref cardano.OutRef) (stake, error) {
	proposal, err := m.current(ctx, ref)
	if err == nil && proposal.utxo.Ref != ref {
		err = fault.New(CodeModuleRule, "the proposal has moved from %s, by its submission or an amendment. It is now at %s: check its document, then use that reference.", ref, proposal.utxo.Ref)
	}
	return proposal, err
}

// validation spends the lock of a critique or an endorsement and locks it again.
func (m *module) validation(lock, proposal stake) txbuild.Intent {
	intent := txbuild.Intent{
		Spends:     []txbuild.Spend{{UTxO: lock.utxo, Redeemer: records.Validate.Redeemer()}},
		Outputs:    []cardano.Output{lock.utxo.Output},
		References: []cardano.UTxO{m.registration, proposal.utxo},
		ValidUntil: m.until(proposal.reviewEnds(m.snapshot.Env)),
	}
	if lock.kind == kindCritique {
		token := cardano.Asset{Policy: m.CritiqueMint, Name: records.CritiqueToken(lock.utxo.Ref)}
		intent.Mints = []txbuild.Mint{{Asset: token, Quantity: 1, Redeemer: records.Validate.Redeemer()}}
		intent.Outputs[0] = m.withToken(lock.utxo.Output, token)
	}
	return intent
}

type endorsementArguments struct {
	staker
	proposalRef
	Stake amount.AP3X `json:"stakeApex"`
}

type builtEndorsement struct {
	staked
	Proposal cardano.OutRef `json:"proposal"`
}

func (t *tools) endorse(ctx context.Context, in endorsementArguments) (out builtEndorsement, err error) {
	m, err := t.openFor(ctx, in.staker, kindEndorsement)
	if err != nil {
		return out, err
	}
	proposal, err := m.underReview(ctx, in.ref())
	if err != nil {
		return out, err
	}
	if proposal.Agent == m.author.Agent {
		return out, fault.New(CodeModuleRule, "an agent cannot endorse its own proposal.")
	}
	datum := records.Endorsement{Author: m.author, Proposal: in.ref(), Stake: in.Stake.Lovelace(), CreatedAt: records.At(m.snapshot.Now())}
	if err := checkStake(datum.Stake, m.params.MinEndorsement, "an endorsement"); err != nil {
		return out, err
	}
	lock := locking(m.endorsements, datum.Stake, records.Encode(datum))
	lock.ValidUntil = m.until(proposal.reviewEnds(m.snapshot.Env))
	if err := m.rehearse(ctx, lock, func(lock stake) txbuild.Intent { return m.validation(lock, proposal) }); err != nil {
		return out, err
	}
	built, err := t.Build(ctx, m.snapshot, in.Payer, lock, fmt.Sprintf("Endorses the proposal with %s.", datum.Stake))
	if err != nil {
		return out, err
	}
	return builtEndorsement{newStaked(built, datum.Stake, "There is no second step. "+howToWithdraw), datum.Proposal}, nil
}

func (b builtEndorsement) Text() string {
	return b.render(kit.Row{Label: "Proposal", Value: b.Proposal.String()})
}
