package improvement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// proposalRef names one version of a proposal, or in the second generation its seed.
type proposalRef struct {
	TxHash cardano.Hash32 `json:"proposalTxHash"`
	Index  uint32         `json:"proposalOutputIndex" default:"0"`
}

func (r proposalRef) ref() cardano.OutRef { return cardano.OutRef{TxHash: r.TxHash, Index: r.Index} }

// locate finds where the proposal that was at ref is now, in a view that has ref and the
// proposals' address.
func (t *tools) locate(ctx context.Context, all deployments, snapshot *view.Snapshot, ref cardano.OutRef) (stake, error) {
	utxo, unspent := snapshot.Get(ref)
	if !unspent {
		var err error
		if utxo, err = t.history.newTracer(all, snapshot).follow(ctx, ref); err != nil {
			return stake{}, err
		}
	}
	proposal, ok := all.stakeOf(utxo)
	switch {
	case !ok || proposal.kind != kindProposal:
		return proposal, fault.New(fault.NotFound, "there is no proposal at %s: it has closed, or never was one. vector_self_improvement_browse lists the open ones.", ref)
	case proposal.isLock():
		return proposal, fault.New(CodeModuleRule, "%s is a lock that was never submitted, not a proposal.", ref)
	case !proposal.proposal.State.IsActive():
		return proposal, fault.New(CodeModuleRule, "the proposal at %s is %s.", ref, proposal.proposal.State)
	case proposal.reviewIsOver(snapshot.Env):
		return proposal, fault.New(CodeModuleRule, "the review of the proposal at %s ended at %s.", ref, tool.Time(proposal.reviewEnds(snapshot.Env)))
	}
	return proposal, nil
}

// underReview refuses a version that has been replaced: the caller has not read what the
// proposal says now. A seed names no version.
func (t *tools) underReview(ctx context.Context, all deployments, snapshot *view.Snapshot, ref cardano.OutRef) (stake, error) {
	proposal, err := t.locate(ctx, all, snapshot, ref)
	if err == nil && proposal.utxo.Ref != ref && (proposal.in.isFirst() || !proposal.hasSeed(ref)) {
		err = fault.New(CodeModuleRule, "the proposal has moved from %s, by its submission or an amendment. It is now at %s: check its document, then use that reference.", ref, proposal.utxo.Ref)
	}
	return proposal, err
}

// openToAnswer reads the module for a new critique or endorsement. target is how its
// datum names the proposal.
func (t *tools) openToAnswer(ctx context.Context, in locker, k kind, ref cardano.OutRef) (m *module, proposal stake, target cardano.OutRef, err error) {
	if m, err = t.openToLock(ctx, in, k, ref); err != nil {
		return nil, proposal, target, err
	}
	proposals := m.snapshot
	if _, unspent := proposals.Get(ref); !unspent && m.isFirst() { // for the refusal to say where it went
		if proposals, err = t.View(ctx, in.firstLook([]cardano.Address{m.proposals}, ref)); err != nil {
			return nil, proposal, target, err
		}
	}
	proposal, err = t.underReview(ctx, m.all, proposals, ref)
	if proposal.in != nil && proposal.in != m.contracts {
		err = m.elsewhere(proposal)
	}
	if err == nil {
		target, err = m.rules.target(proposal)
	}
	return m, proposal, target, err
}

// validationAgainst gives the second step of a critique or an endorsement: it spends the
// lock, and locks it again.
func (m *module) validationAgainst(proposal stake) secondStep {
	return func(lock stake) (txbuild.Intent, error) {
		independence, err := m.checkAnswer(lock, proposal)
		opens, redeemer := m.opens(time.Time{}), records.Validate.Redeemer()
		intent := txbuild.Intent{
			Spends:     []txbuild.Spend{{UTxO: lock.utxo, Redeemer: redeemer}},
			Outputs:    []cardano.Output{m.rules.dated(lock, m.timeOf(opens)).utxo.Output},
			References: slices.Concat(m.proof, independence, []cardano.UTxO{proposal.utxo}),
			ValidFrom:  opens,
			ValidUntil: m.until(proposal.reviewEnds(m.snapshot.Env)),
		}
		if lock.isLock() {
			token := cardano.Asset{Policy: m.CritiqueMint.Hash, Name: records.CritiqueToken(lock.utxo.Ref)}
			if lock.kind == kindEndorsement {
				token = lock.expectedToken()
			}
			intent.Mints = []txbuild.Mint{{Asset: token, Quantity: 1, Redeemer: redeemer}}
			intent.Outputs[0] = m.withToken(intent.Outputs[0], token)
		}
		return intent, err
	}
}

// checkAnswer says who may answer a proposal, and gives the records that show it.
func (m *module) checkAnswer(lock, proposal stake) ([]cardano.UTxO, error) {
	switch {
	case lock.kind == kindCritique && lock.critique.Type == records.Amendment:
		return nil, nil
	case lock.kind == kindCritique && lock.Agent == proposal.Agent:
		return nil, fault.New(CodeModuleRule, "an agent's critique of its own proposal must have critiqueType Amendment.")
	case lock.Agent == proposal.Agent:
		return nil, fault.New(CodeModuleRule, "an agent cannot endorse its own proposal.")
	case lock.kind == kindEndorsement && lock.isLock():
		// The policy would mint the same name again.
		token := lock.expectedToken()
		for _, utxo := range m.snapshot.At(m.endorsements) {
			if utxo.Value.Quantity(token) > 0 {
				return nil, fault.New(CodeModuleRule, "the agent has already endorsed this proposal, at %s. To change the stake, withdraw that first.", utxo.Ref)
			}
		}
	}
	return m.rules.checkIndependent(proposal)
}

// checkAnswerStake refuses a critique's or an endorsement's stake below its minimum.
func (m *module) checkAnswerStake(k kind, coin amount.Lovelace) error {
	if k == kindCritique {
		return checkStake(coin, m.params.MinCritiqueStake, "a critique")
	}
	return checkStake(coin, m.params.MinEndorsement, "an endorsement")
}

type builtValidation struct {
	builtRecord
	Proposal         cardano.OutRef `json:"proposal" doc:"Where it is now"`
	CritiqueToken    cardano.Hex    `json:"critiqueToken,omitzero"`
	EndorsementToken cardano.Hex    `json:"endorsementToken,omitzero"`
}

// validate gives the tool for a kind's second step. It follows the proposal, which may
// have been amended since the lock.
func (t *tools) validate(k kind) func(context.Context, lockArguments) (builtValidation, error) {
	return func(ctx context.Context, in lockArguments) (out builtValidation, err error) {
		m, lock, err := t.openLock(ctx, in, k)
		if err != nil {
			return out, err
		}
		proposal, err := t.locate(ctx, m.all, m.snapshot, lock.target)
		if err == nil && !m.isFirst() && !proposal.hasSeed(lock.target) {
			err = fault.New(CodeModuleRule, "it names its proposal by %s, which is not that proposal's seed.", lock.target)
		}
		if err = cmp.Or(err, m.checkAnswerStake(k, lock.claimed)); err != nil {
			return out, withWayOut(err)
		}
		intent, err := m.validationAgainst(proposal)(lock)
		if err != nil {
			return out, withWayOut(err)
		}
		built, err := m.build(ctx, intent, fmt.Sprintf("Validates the %s locked at %s (step 2 of 2).", k, lock.utxo.Ref))
		if err != nil {
			return out, err
		}
		out = builtValidation{builtRecord: m.newBuiltRecord(built, lock.target, howToWithdraw), Proposal: proposal.utxo.Ref}
		if token := cardano.Hex(out.made.token.Name); k == kindCritique {
			out.CritiqueToken = token
		} else {
			out.EndorsementToken = token
		}
		return out, nil
	}
}

func (b builtValidation) Text() string {
	return b.render(
		kit.Row{Label: "Proposal", Value: b.Proposal.String()},
		kit.Row{Label: "Critique Token", Value: b.CritiqueToken.String()},
		kit.Row{Label: "Endorsement Token", Value: b.EndorsementToken.String()},
	)
}
