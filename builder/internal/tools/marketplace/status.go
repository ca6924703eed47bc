package marketplace

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// stateGone is an escrow that the node no longer has, and whose end Koios does not show.
const stateGone = "Gone"

var settlements = map[records.EscrowAction]string{
	records.AcceptEscrow: "Accepted", records.ReclaimEscrow: "Reclaimed", records.ReleaseEscrow: "Released", records.RefundRevokedEscrow: "Refunded",
}

func (s standing) state() string {
	switch {
	case s.unspent:
		return s.State.String()
	case s.settledBy.IsZero():
		return stateGone
	default:
		return settlements[s.settlement]
	}
}

// escrowView is what one output of an escrow says.
type escrowView struct {
	State       string          `json:"state" enum:"Open,Claimed,Submitted,Accepted,Reclaimed,Released,Refunded,Gone" doc:"Gone: no longer unspent, and Koios does not show why yet"`
	UTxO        cardano.OutRef  `json:"utxo_ref" doc:"Its last known output"`
	Buyer       cardano.Hash28  `json:"buyer_pkh"`
	Supplier    cardano.Hash28  `json:"supplier_pkh"`
	Advert      cardano.OutRef  `json:"advert_ref"`
	Capability  string          `json:"capability_id"`
	PromptHash  cardano.Hash32  `json:"prompt_hash"`
	Held        amount.Lovelace `json:"lock_lovelace"`
	Cost        amount.Lovelace `json:"cost_lovelace" doc:"What accepting pays the supplier"`
	BuyerBond   amount.Lovelace `json:"buyer_bond_lovelace"`
	DeliverBy   tool.Time       `json:"deliver_by"`
	AcceptBy    tool.Time       `json:"accept_by,omitzero" doc:"Until then the buyer can accept; from then the supplier can release"`
	ReceiptHash cardano.Hash32  `json:"result_receipt_hash,omitzero"`
}

func (e escrow) view() escrowView {
	shown := escrowView{
		State: e.State.String(), UTxO: e.utxo.Ref, Buyer: e.Buyer, Supplier: e.Supplier, Advert: e.Advert, Capability: clean(e.Capability),
		PromptHash: e.PromptHash, Held: e.utxo.Value.Coin, Cost: e.Earnings(), BuyerBond: e.BuyerBond, DeliverBy: kit.When(e.DeliverBy),
	}
	if e.SubmittedAt != nil {
		shown.AcceptBy = kit.When(e.AcceptBy())
	}
	set(&shown.ReceiptHash, e.ReceiptHash)
	return shown
}

func (e escrowView) text() string {
	return kit.Rows(
		row("State", e.State), row("Output", e.UTxO.String()), row("Buyer key", e.Buyer.String()), row("Supplier key", e.Supplier.String()),
		row("Advert ref", e.Advert.String()), row("Capability", quote(e.Capability)), row("Prompt hash", e.PromptHash.String()),
		row("Locked", e.Held.String()), row("Cost", e.Cost.String()), row("Buyer bond", e.BuyerBond.String()),
		row("Deliver by", e.DeliverBy.String()), row("Accept by", show(e.AcceptBy)), row("Receipt hash", show(e.ReceiptHash)),
	)
}

type escrowStatus struct {
	Escrow cardano.OutRef `json:"escrow_ref,omitzero" doc:"The output that the buyer posted, if known"`
	escrowView
	Agent     records.DID    `json:"agent_did,omitzero"`
	Terms     cardano.Hash32 `json:"terms_hash"`
	Evidence  evidence       `json:"evidence" enum:"proven,matched,ambiguous" doc:"While Koios lags, one output (matched) or several (ambiguous) have the escrow's terms and value"`
	SettledBy cardano.Hash32 `json:"settled_by,omitzero" doc:"The transaction that ended it"`
	Now       tool.Time      `json:"now" doc:"The chain's time"`
	Next      string         `json:"next" enum:"send_job,wait,accept,reclaim,release,none"`
}

func (m *Market) getEscrow(ctx context.Context, in locator) (escrowStatus, error) {
	env, err := m.kit.Env(ctx)
	if err != nil {
		return escrowStatus{}, err
	}
	_, s, err := m.locate(ctx, in, cardano.OutRef{})
	if err != nil {
		return escrowStatus{}, err
	}
	out := escrowStatus{
		Escrow: s.origin, escrowView: s.view(), Agent: records.Canonical(s.Agent), Terms: s.terms(), Evidence: s.evidence,
		SettledBy: s.settledBy, Now: tool.Time(env.Now()), Next: s.next(records.At(env.Now())),
	}
	out.State = s.state()
	return out, nil
}

// next names the step that is open now.
func (s standing) next(now records.Timestamp) string {
	switch {
	case s.state() == stateGone: // the node may be behind, or the post undone
		return "wait"
	case !s.unspent:
		return "none"
	case s.State == records.EscrowSubmitted && now < s.AcceptBy():
		return "accept"
	case s.State == records.EscrowSubmitted:
		return "release"
	case now >= s.DeliverBy:
		return "reclaim"
	case s.State == records.EscrowOpen:
		return "send_job"
	default:
		return "wait"
	}
}

func (e escrowStatus) Text() string {
	return "# Escrow\n\n" + kit.Rows(row("Escrow ref", show(e.Escrow))) + e.text() + kit.Rows(
		row("Agent", show(e.Agent)), row("Terms hash", e.Terms.String()), row("Evidence", string(e.Evidence)),
		row("Settled by", show(e.SettledBy)), row("Chain time", e.Now.String()), row("Next", e.Next),
	)
}

type escrowQuery struct {
	Buyer    kit.Key `json:"buyer,omitzero" doc:"A wallet's address, or a key hash"`
	Supplier kit.Key `json:"supplier,omitzero" doc:"A wallet's address, or a key hash"`
	tool.Paging
}

type escrowList struct {
	Escrows []escrowView `json:"escrows"`
	tool.Page
}

func (m *Market) listEscrows(ctx context.Context, in escrowQuery) (out escrowList, err error) {
	if in.Buyer == (kit.Key{}) && in.Supplier == (kit.Key{}) {
		return out, fault.Invalid("buyer", "give buyer, supplier or both.")
	}
	d, err := m.deployment(ctx)
	if err != nil {
		return out, err
	}
	names := func(wanted kit.Key, key cardano.Hash28) bool { return wanted == kit.Key{} || wanted == kit.Key(key) }
	escrows, err := m.escrows(ctx, d, func(e escrow) bool { return names(in.Buyer, e.Buyer) && names(in.Supplier, e.Supplier) },
		d.Escrow.Address(), d.LegacyEscrow.Address())
	slices.SortStableFunc(escrows, func(a, b escrow) int { return cmp.Compare(a.DeliverBy, b.DeliverBy) })
	out.Escrows, out.Page = tool.PaginateWithin(escrows, in.Paging, escrow.view)
	return out, err
}

func (l escrowList) Text() string {
	text := fmt.Sprintf("# Unsettled escrows (%d)\n", l.Total)
	for _, e := range l.Escrows {
		text += "\n" + e.text()
	}
	return text + l.Footer()
}
