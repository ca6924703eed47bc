package improvement

import (
	"context"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// maxSettled is how many critiques leave with one proposal. Each runs a validator.
const maxSettled = 4

// exit reads no identity, except to recover a proposal's lock.
func (g *secondGeneration) exit(ctx context.Context, seen stake) (exit, error) {
	if seen.kind == kindProposal && seen.isLock() {
		return g.recovery(ctx, seen)
	}
	kinds := []kind{kindProposal, kindCritique}
	if seen.kind == kindEndorsement {
		kinds = []kind{kindEndorsement}
	}
	s, err := g.readToExit(ctx, seen, kinds...)
	switch {
	case err != nil:
		return exit{}, err
	case s.kind == kindEndorsement:
		return g.refund(s, records.Retract.Redeemer()), nil
	case s.kind == kindCritique:
		return g.retraction(s)
	}
	counted, ok := g.activityCounting(s)
	if !ok {
		return exit{}, fault.New(CodeUnavailable, "the agent's activity record was not found at %s. Try again in a few minutes.", g.proposals)
	}
	way, err := g.closing(s, counted)
	g.settleCritiques(&way, s)
	return way, err
}

const leavesWithAProposal = "withdrawing a proposal of this wallet's own, which takes along the wallet's critiques of closed proposals"

// retraction needs some active proposal to point at. The validator takes any, even a lock.
func (g *secondGeneration) retraction(s stake) (exit, error) {
	if s.critique.Incorporated {
		return exit{}, fault.New(CodeModuleRule, "the critique was incorporated, so the module frees it only in a transaction that closes a proposal. Whoever closes its own can return it. After that, the way out is %s.", leavesWithAProposal)
	}
	var pointedAt stake
	for _, utxo := range g.snapshot.At(g.proposals) {
		// A lock will soon move, and one that carries a script would add to the fee.
		if p, ok := g.stakeOf(utxo); ok && p.isActiveProposal() && utxo.Script == nil {
			if pointedAt = p; p.hasToken() {
				break
			}
		}
	}
	if pointedAt.in == nil {
		return exit{}, fault.New(CodeModuleRule, "the module frees a critique only while some proposal is open, and none is. Try again once any agent has made one. The other way out is %s.", leavesWithAProposal)
	}
	way := g.refund(s, records.Retract.Redeemer())
	way.References = []cardano.UTxO{pointedAt.utxo}
	return way, nil
}

// settleCritiques has the closing of a proposal return its owner's critiques of that one
// and of closed ones, which may have no other way out.
func (g *secondGeneration) settleCritiques(way *exit, closed stake) {
	settled := 0
	for _, utxo := range g.snapshot.At(g.critiques) {
		s, ok := g.stakeOf(utxo)
		if !ok || s.Owner != closed.Owner || !s.hasToken() || settled == maxSettled {
			continue
		}
		if closed.hasSeed(s.target) || len(g.holders(g.proposalToken(s.target))) == 0 {
			also := g.refund(s, records.BurnCritique.Redeemer())
			way.Spends, way.Mints = slices.Concat(way.Spends, also.Spends), slices.Concat(way.Mints, also.Mints)
			way.Refund, way.returned, settled = way.Refund+also.Refund, way.returned+also.returned, settled+1
			way.summary += fmt.Sprintf(" It also returns %s from the critique at %s, whose proposal is then closed.", also.returned, utxo.Ref)
		}
	}
}

// recovery submits a lock, since only a proposal can be withdrawn. The validator keeps
// nothing of the lock but its author, so terms that cannot fail take the place of its own.
func (g *secondGeneration) recovery(ctx context.Context, lock stake) (way exit, err error) {
	if g.proof, err = g.readToAmend(ctx, lock, g.query(kindProposal)); err == nil {
		err = g.checkPace(g.activities(lock.Author))
	}
	if code := fault.CodeOf(err); code == CodeCooldown || code == CodeModuleRule || code == identity.CodeNotActive || code == identity.CodeNotAuthorised {
		return way, fault.New(code, "this module returns a lock only by submitting it first, and %v", err)
	} else if err != nil {
		return way, err
	}
	lock.proposal = &records.Proposal{
		Author: lock.Author, Document: lock.proposal.Document, Subject: records.Subject{Type: records.GeneralSuggestion}, URI: withdrawnURI,
		Stake: g.params.MinProposalStake, ReviewWindow: g.params.MinReviewWindow,
	}
	intent, err := g.submission(lock)
	if err != nil {
		return way, err
	}
	intent.Outputs[0].Value.Coin = max(intent.Outputs[0].Value.Coin, lock.proposal.Stake)
	way = exit{Intent: intent, kind: kindOfLock, isFirstStep: true}
	way.summary = fmt.Sprintf("Returns nothing yet. This module frees only proposals, so this submits the lock as an empty one with %s (step 1 of 2), which starts the agent's cooldown of %s.%s",
		intent.Outputs[0].Value.Coin, spell(g.params.Cooldown), depositNotice(depositOf(intent)))
	return way, nil
}
