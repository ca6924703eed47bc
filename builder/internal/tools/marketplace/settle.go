package marketplace

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type settleArguments struct {
	kit.Payer
	locator
}

type timedSettleArguments struct {
	settleArguments
	kit.Validity
}

// unsettled locates an escrow that must be unspent, and in one of the states.
func (m *Market) unsettled(ctx context.Context, in settleArguments, action string, states ...records.EscrowState) (deployment, standing, error) {
	if _, err := in.Key(); err != nil {
		return deployment{}, standing{}, err
	}
	d, s, err := m.locate(ctx, in.locator, cardano.OutRef{})
	switch {
	case err != nil:
	case s.state() == stateGone:
		err = fault.New(CodeIndexBehind, "the node does not have escrow %s, and Koios does not show yet that it was settled. Ask vector_marketplace_get_escrow again shortly.", in.Escrow)
	case !s.unspent:
		err = fault.New(CodeWrongState, "escrow %s is %s, so there is nothing to %s.", in.Escrow, s.state(), action)
	case !slices.Contains(states, s.State):
		err = fault.New(CodeWrongState, "escrow %s is %s, and to %s it must be %s. Its deliver_by is %s; vector_marketplace_get_escrow says what is next.",
			in.Escrow, s.State, action, states[0], kit.When(s.DeliverBy))
	}
	return d, s, err
}

func notParty(role ledger.Role, key cardano.Hash28) error {
	return fault.New(CodeNotYours, "only the escrow's %s, key %s, can do this, and changeAddress has another key.", role, key)
}

// refundsToVault reports whether the buyer's side is a vault's owner.
func (d deployment) refundsToVault(e escrow) bool {
	if e.Refund == nil || e.Refund.Address != d.Vault.Address() {
		return false
	}
	datum, err := records.Decode[records.Vault](e.Refund.Datum)
	return err == nil && datum.Returned
}

// checkAcceptable refuses an escrow whose payouts would come out of the wallet.
func (d deployment) checkAcceptable(e escrow, payer kit.Payer) error {
	if e.utxo.Value.Coin < e.Total() {
		return fault.New(CodeForged, "%s holds %s but owes %s. Accepting it would pay the difference from your wallet.", e.utxo.Ref, e.utxo.Value.Coin, e.Total())
	}
	if d.refundsToVault(e) {
		return nil // its buyer is a delegate's key, which need not be the wallet's
	}
	if !isPayer(e.Buyer, payer) {
		return notParty(roleBuyer, e.Buyer)
	}
	if e.Refund != nil {
		if key, _ := e.Refund.Address.PaymentKey(); key != e.Buyer || e.Refund.Datum != nil {
			return fault.New(CodeForged, "%s returns the buyer bond to %s, which is neither this wallet nor a vault, so accepting it would only cost you.", e.utxo.Ref, e.Refund.Address)
		}
	}
	return nil
}

// settled is the result of a build that ends an escrow.
type settled struct {
	kit.Built
	UTxO       cardano.OutRef  `json:"utxo_ref" doc:"The output that it spends"`
	ToSupplier amount.Lovelace `json:"supplier_lovelace"`
	AcceptBy   tool.Time       `json:"accept_by,omitzero"`
}

func (s settled) Text() string {
	return s.Render(row("Spends", s.UTxO.String()), row("To the supplier", s.ToSupplier.String()), row("Accept by", show(s.AcceptBy)))
}

func (m *Market) settle(ctx context.Context, snapshot *view.Snapshot, payer kit.Payer, e escrow, intent txbuild.Intent, toSupplier amount.Lovelace, summary string) (settled, error) {
	built, err := m.spend(ctx, snapshot, payer, intent, "escrow", e.contract, summary)
	built.AddRole(e.Buyer, roleBuyer)
	built.AddRole(e.Supplier, roleSupplier)
	return settled{Built: built, UTxO: e.utxo.Ref, ToSupplier: toSupplier, AcceptBy: e.view().AcceptBy}, err
}

func (m *Market) viewFor(ctx context.Context, payer kit.Payer, e escrow) (*view.Snapshot, error) {
	return m.kit.View(ctx, Query(payer, e.contract, e.utxo.Ref))
}

// hasPassed reports whether no later block can hold a transaction that must end by the deadline.
func hasPassed(env ledger.Env, deadline records.Timestamp) bool {
	return env.Timeline.Slot(timeOf(deadline)) <= env.Slot+1
}

// checkReached refuses an action that opens at a later moment.
func checkReached(env ledger.Env, moment records.Timestamp, name string) error {
	if wait := timeOf(moment).Sub(env.Now()); wait > 0 {
		return fault.New(CodeTooEarly, "the escrow's %s is %s, which is %s from now. Try again then.", name, kit.When(moment), wait.Round(time.Second))
	}
	return nil
}

func (m *Market) accept(ctx context.Context, in settleArguments) (settled, error) {
	d, s, err := m.unsettled(ctx, in, "accept", records.EscrowSubmitted)
	if err != nil {
		return settled{}, err
	}
	if err := d.checkAcceptable(s.escrow, in.Payer); err != nil {
		return settled{}, err
	}
	snapshot, err := m.viewFor(ctx, in.Payer, s.escrow)
	if err != nil {
		return settled{}, err
	}
	if hasPassed(snapshot.Env, s.AcceptBy()) {
		return settled{}, fault.New(CodeTooLate, "the time to accept ended at %s. The supplier can now release the whole escrow, buyer bond included.", kit.When(s.AcceptBy()))
	}
	intent := s.acceptance(snapshot.Env, in.Payer)
	paid, left := intent.Outputs[0].Value.Coin, s.utxo.Value
	left.Coin -= min(paid, left.Coin)
	summary := fmt.Sprintf("Accepts the job of escrow %s: pays its supplier %s, and returns %s to the buyer.", in.Escrow, paid, kit.Describe(left))
	if d.refundsToVault(s.escrow) {
		returned := intent.Outputs[1].Value.Coin
		summary = fmt.Sprintf("Accepts the job of escrow %s: pays its supplier %s, and returns %s to the vault's owner.", in.Escrow, paid, returned)
		if paid+returned > s.utxo.Value.Coin {
			summary += fmt.Sprintf(" The wallet adds %s, to bring those to the ledger's minimum.", paid+returned-s.utxo.Value.Coin)
		}
	}
	return m.settle(ctx, snapshot, in.Payer, s.escrow, intent, paid, summary)
}

func (m *Market) reclaim(ctx context.Context, in settleArguments) (settled, error) {
	_, s, err := m.unsettled(ctx, in, "reclaim", records.EscrowOpen, records.EscrowClaimed)
	if err != nil {
		return settled{}, err
	}
	if s.Refund == nil && !isPayer(s.Buyer, in.Payer) {
		return settled{}, notParty(roleBuyer, s.Buyer)
	}
	snapshot, err := m.viewFor(ctx, in.Payer, s.escrow)
	if err != nil {
		return settled{}, err
	}
	if err := checkReached(snapshot.Env, s.DeliverBy, "deliver_by"); err != nil {
		return settled{}, err
	}
	summary := fmt.Sprintf("Reclaims escrow %s: returns %s to %s.", in.Escrow, kit.Describe(s.utxo.Value), s.buyerPayout(s.utxo.Value, in.ChangeAddress).Address)
	return m.settle(ctx, snapshot, in.Payer, s.escrow, s.reclamation(snapshot.Env, in.Payer), 0, summary)
}

func (m *Market) release(ctx context.Context, in timedSettleArguments) (settled, error) {
	_, s, err := m.unsettled(ctx, in.settleArguments, "release", records.EscrowSubmitted)
	if err != nil {
		return settled{}, err
	}
	if !isPayer(s.Supplier, in.Payer) {
		return settled{}, notParty(roleSupplier, s.Supplier)
	}
	snapshot, err := m.viewFor(ctx, in.Payer, s.escrow)
	if err != nil {
		return settled{}, err
	}
	if err := checkReached(snapshot.Env, s.AcceptBy(), "accept_by"); err != nil {
		return settled{}, err
	}
	summary := fmt.Sprintf("Releases escrow %s: pays its supplier all that it holds, %s.", in.Escrow, kit.Describe(s.utxo.Value))
	return m.settle(ctx, snapshot, in.Payer, s.escrow, s.release(snapshot.Env, in.Payer, in.Validity), s.utxo.Value.Coin, summary)
}

func (m *Market) refundRevoked(ctx context.Context, in timedSettleArguments) (settled, error) {
	d, s, err := m.unsettled(ctx, in.settleArguments, "refund", records.EscrowOpen, records.EscrowClaimed, records.EscrowSubmitted)
	if err != nil {
		return settled{}, err
	}
	if s.contract != d.Escrow {
		return settled{}, fault.New(CodeWrongState, "escrow %s belongs to the first marketplace, and names no agent. Reclaim it after %s.", in.Escrow, kit.When(s.DeliverBy))
	}
	found, err := m.readAgent(ctx, in.Payer, s.escrow)
	if err != nil {
		return settled{}, err
	}
	agent, err := found.Agent(s.Agent)
	if err != nil {
		return settled{}, err
	}
	status := agent.Status
	switch {
	case !status.Standing.HasEnded():
		return settled{}, fault.New(CodeWrongState, "agent %s is neither revoked nor retired. An escrow with nothing submitted can be reclaimed from %s.", agent.DID(), kit.When(s.DeliverBy))
	case s.SubmittedAt != nil && (status.InvalidFrom == nil || *status.InvalidFrom > *s.SubmittedAt):
		return settled{}, fault.New(CodeWrongState, "agent %s is %s, but its Submit stands: only a revocation that is invalid from %s or earlier voids it. Accept by %s.",
			agent.DID(), status.Standing, kit.When(*s.SubmittedAt), kit.When(s.AcceptBy()))
	}
	payout := s.buyerPayout(s.utxo.Value, cardano.EnterpriseAddress(s.Buyer))
	intent := s.intent(records.EscrowRedeemer{Action: records.RefundRevokedEscrow}, in.Interval(found.Env))
	intent.References = []cardano.UTxO{agent.UTxO}
	pay(&intent, found.Env, in.Payer, payout)
	summary := fmt.Sprintf("Refunds escrow %s, whose agent is %s: returns %s to %s.", in.Escrow, status.Standing, kit.Describe(s.utxo.Value), payout.Address)
	return m.settle(ctx, found.Snapshot, in.Payer, s.escrow, intent, 0, summary)
}

// readAgent is viewFor with the escrow's agent.
func (m *Market) readAgent(ctx context.Context, payer kit.Payer, e escrow) (*identity.Records, error) {
	return m.identities.Read(ctx, identity.Wanted{Agents: []cardano.Hash32{e.Agent}}, Query(payer, e.contract, e.utxo.Ref))
}
