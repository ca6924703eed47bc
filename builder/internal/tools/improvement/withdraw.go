package improvement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

type withdrawalArguments struct {
	payer
	Ref kit.UTxORef `json:"utxoRef"`
}

type builtWithdrawal struct {
	kit.Built
	Kind     string          `json:"kind" enum:"proposal,expired proposal,unsubmitted lock,critique,endorsement"`
	UTxO     cardano.OutRef  `json:"utxo"`
	Returned amount.Lovelace `json:"returned" doc:"Lovelace, before the fee; 0 if a second step is needed"`
}

// exit is a transaction that takes a stake out.
type exit struct {
	txbuild.Intent
	kind, summary string
	returned      amount.Lovelace
	// isFirstStep marks one that only makes its output 0 a stake that can be withdrawn.
	isFirstStep bool
}

const (
	kindOfLock    = "unsubmitted lock"
	kindOfExpired = "expired proposal"
	// withdrawnURI stands in the datum that a lock is recovered with.
	withdrawnURI = "withdrawn"
)

func (t *tools) withdraw(ctx context.Context, in withdrawalArguments) (out builtWithdrawal, err error) {
	all, err := t.deployments(ctx)
	if err != nil {
		return out, err
	}
	seen, err := t.identify(ctx, all, in)
	if err != nil {
		return out, err
	}
	m, err := t.newModule(all, seen.in, in.payer)
	if err != nil {
		return out, err
	}
	way, err := m.rules.exit(ctx, seen)
	if err != nil {
		return out, err
	}
	way.ValidUntil = cmp.Or(way.ValidUntil, m.until(time.Time{}))
	out = builtWithdrawal{Kind: way.kind, UTxO: seen.utxo.Ref, Returned: way.returned}
	if out.Built, err = m.build(ctx, way.Intent, way.summary); err == nil && way.isFirstStep {
		proposal := cardano.OutRef{TxHash: out.TxHash}
		out.NextStep += fmt.Sprintf(" Then call this tool again with utxoRef %s, which returns the stake.", proposal)
		out.Then = &kit.FollowUp{Tool: buildPrefix + "withdraw", Arguments: map[string]string{"utxoRef": proposal.String()}}
	}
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
func (t *tools) identify(ctx context.Context, all deployments, in withdrawalArguments) (stake, error) {
	ref := in.Ref.OutRef()
	snapshot, err := t.View(ctx, in.firstLook(nil, ref))
	if err != nil {
		return stake{}, err
	}
	utxo, _ := snapshot.Get(ref)
	if s, ok := all.stakeOf(utxo); ok {
		return s, nil
	}
	if slices.ContainsFunc(all, func(c *contracts) bool { return c.listTokenOf(utxo).Name != "" }) {
		return stake{}, fault.New(CodeModuleRule, "%s is an agent's activity record, whose deposit the contract keeps. The stake is output 0.", ref)
	}
	return stake{}, fault.New(fault.NotFound, "%s is not an unspent stake on this network. A stake moves with each step and amendment: vector_self_improvement_browse with entity stakes lists the wallet's.", ref)
}

// readToExit takes the view for an exit that runs the validators of some kinds of stake,
// and finds the payer's stake in it. Anyone can fill the module's addresses until no
// node will list them, so it then asks the index where the few outputs that it needs are.
func (m *module) readToExit(ctx context.Context, seen stake, kinds ...kind) (stake, error) {
	query := m.query(kinds...)
	query.Refs = append(query.Refs, seen.utxo.Ref, seen.target, m.paramsRef, m.tools.settings.ParamsRef)
	query.Refs = slices.DeleteFunc(query.Refs, func(ref cardano.OutRef) bool { return ref == cardano.OutRef{} })
	err := m.read(ctx, query)
	if chain.IsTooLarge(err) {
		var needed []cardano.UTxO
		if needed, err = m.tools.AssetUTxOs(ctx, m.paramsToken(), m.crossRefsToken(), m.activityToken(seen.Agent), m.proposalToken(seen.target)); err != nil {
			return seen, err
		}
		for _, utxo := range needed {
			query.Refs = append(query.Refs, utxo.Ref)
		}
		query.Addresses = m.payer.Query().Addresses
		err = m.read(ctx, query)
	}
	if err != nil {
		return seen, err
	}
	return m.own(seen.utxo.Ref, seen.kind)
}

// newExit describes an intent that returns a stake's whole coin.
func (m *module) newExit(s stake, intent txbuild.Intent) exit {
	way := exit{Intent: intent, kind: string(s.kind), returned: s.utxo.Value.Coin}
	if s.kind == kindProposal && s.isLock() {
		way.kind = kindOfLock
	} else if s.kind == kindProposal && m.hasExpired(s) {
		way.kind = kindOfExpired
	}
	way.summary = fmt.Sprintf("Returns %s from the %s to this wallet.", way.returned, way.kind)
	return way
}

func (m *module) hasExpired(proposal stake) bool {
	return proposal.reviewIsOver(m.snapshot.Env) && !proposal.reviewEnds(m.snapshot.Env).IsZero()
}

// refund spends a stake, burns its token, and pays its whole coin to the owner in one output.
func (m *module) refund(s stake, redeemer []byte) exit {
	return m.newExit(s, txbuild.Intent{
		Spends: []txbuild.Spend{{UTxO: s.utxo, Redeemer: redeemer}},
		Mints:  s.burn(redeemer),
		Refund: s.utxo.Value.Coin,
	})
}

func (s stake) burn(redeemer []byte) []txbuild.Mint {
	if !s.hasToken() {
		return nil
	}
	return []txbuild.Mint{{Asset: s.token, Quantity: -1, Redeemer: redeemer}}
}

// closing ends a proposal, as an expiry if its review is over, and counts it off an activity.
func (m *module) closing(s stake, counted activity) (exit, error) {
	action, earliest := records.Withdraw, time.Time{}
	if m.hasExpired(s) {
		action, earliest = records.Expire, s.reviewEnds(m.snapshot.Env).Add(time.Millisecond)
	}
	way := m.refund(s, proposalRedeemer(action))
	way.ValidFrom = m.opens(earliest)
	counted.Active--
	err := m.rules.count(&way.Intent, counted)
	return way, err
}
