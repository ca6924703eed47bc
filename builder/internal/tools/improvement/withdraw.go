package improvement

import (
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

type withdrawalArguments struct {
	kit.Payer
	Ref kit.UTxORef `json:"utxoRef"`
}

type builtWithdrawal struct {
	kit.Built
	Kind     string          `json:"kind" enum:"proposal,expired proposal,unsubmitted lock,critique,endorsement"`
	UTxO     cardano.OutRef  `json:"utxo"`
	Returned amount.Lovelace `json:"returned" doc:"Lovelace, before the fee"`
}

// withdraw needs neither the index nor the registry, so a stake outlives its agent.
func (t *tools) withdraw(ctx context.Context, in withdrawalArguments) (out builtWithdrawal, err error) {
	out.UTxO = in.Ref.OutRef()
	seen, err := t.identify(ctx, out.UTxO)
	if err != nil {
		return out, err
	}
	var answered []cardano.OutRef
	if seen.kind == kindCritique {
		answered = append(answered, seen.target)
	}
	m, err := t.open(ctx, in.Payer, seen.kind, answered...)
	if err != nil {
		return out, err
	}
	s, err := m.own(out.UTxO, seen.kind)
	if err != nil {
		return out, err
	}
	var intent txbuild.Intent
	out.Kind, out.Returned = string(s.kind), s.utxo.Value.Coin
	switch {
	case s.kind != kindProposal:
		intent = m.retraction(s)
	case s.isLock():
		intent, out.Kind = m.recovery(s), "unsubmitted lock"
	case s.reviewIsOver(m.snapshot.Env) && !s.reviewEnds(m.snapshot.Env).IsZero():
		intent, out.Kind = m.closing(s, records.Expire), "expired proposal"
	default:
		intent = m.closing(s, records.Withdraw)
	}
	summary := fmt.Sprintf("Returns %s from the %s to this wallet.", out.Returned, out.Kind)
	if s.kind == kindCritique && s.critique.Incorporated {
		summary += " The critique was incorporated, and gives up its share of any reward."
	}
	out.Built, err = m.build(ctx, intent, summary)
	return out, err
}

func (b builtWithdrawal) Text() string {
	return b.Render(
		kit.Row{Label: "Kind", Value: b.Kind},
		kit.Row{Label: "UTxO", Value: b.UTxO.String()},
		kit.Row{Label: "Returned", Value: b.Returned.String()},
	)
}

// identify learns the kind of a stake, so that only its own addresses need be read.
func (t *tools) identify(ctx context.Context, ref cardano.OutRef) (stake, error) {
	c, err := t.contracts(ctx)
	if err != nil {
		return stake{}, err
	}
	snapshot, err := t.View(ctx, view.Query{Refs: []cardano.OutRef{ref}})
	if err != nil {
		return stake{}, err
	}
	utxo, _ := snapshot.Get(ref)
	if s, ok := c.stakeOf(utxo); ok {
		return s, nil
	}
	if _, ok := c.activityOf(utxo); ok {
		return stake{}, fault.New(CodeModuleRule, "%s is an agent's activity record, whose deposit the contract keeps. The stake is output 0.", ref)
	}
	return stake{}, fault.New(fault.NotFound, "%s is not an unspent stake on this network. A stake moves with each step and amendment: vector_self_improvement_browse with entity stakes lists the wallet's.", ref)
}

// refund spends a stake, burns its token, and pays its whole coin to the owner in one output.
func (m *module) refund(s stake, redeemer []byte) txbuild.Intent {
	return txbuild.Intent{
		Spends: []txbuild.Spend{{UTxO: s.utxo, Redeemer: redeemer}},
		Mints:  s.burn(redeemer),
		Refund: s.utxo.Value.Coin,
	}
}

func (s stake) burn(redeemer []byte) []txbuild.Mint {
	if !s.hasToken() {
		return nil
	}
	return []txbuild.Mint{{Asset: s.token, Quantity: -1, Redeemer: redeemer}}
}

// retraction returns a critique or an endorsement. A critique is retracted while the
// version that it answers is active, and burnt after that.
func (m *module) retraction(s stake) txbuild.Intent {
	if s.kind == kindEndorsement {
		return m.refund(s, records.Retract.Redeemer())
	}
	answered, _ := m.snapshot.Get(s.target)
	if p, ok := m.stakeOf(answered); !ok || p.kind != kindProposal || !p.proposal.State.IsActive() || s.critique.Incorporated {
		return m.refund(s, records.BurnCritique.Redeemer())
	}
	intent := m.refund(s, records.Retract.Redeemer())
	intent.References = []cardano.UTxO{answered}
	return intent
}

// closing ends a proposal and counts it off its author's activity.
func (m *module) closing(s stake, action records.ProposalAction) txbuild.Intent {
	for _, a := range m.activities(s.Author) {
		if a.Active > 0 {
			intent := m.refund(s, proposalRedeemer(action))
			intent.ValidFrom = m.snapshot.Slot
			a.Active--
			m.count(&intent, a)
			return intent
		}
	}
	return m.recovery(s)
}

// recovery frees what the validator will not close: a lock, which has no token to burn,
// or a proposal whose activity is gone. An amendment may send its output anywhere.
func (m *module) recovery(s stake) txbuild.Intent {
	intent := m.amendment(s, cardano.Sum32(s.proposal.Document[:]), "withdrawn")
	intent.Outputs[0].Address = m.payer.ChangeAddress
	intent.Outputs[0] = txbuild.AtLeastMinimum(m.snapshot.Params, intent.Outputs[0])
	intent.Mints = s.burn(proposalRedeemer(records.Withdraw))
	return intent
}
