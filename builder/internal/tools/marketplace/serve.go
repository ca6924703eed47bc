package marketplace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

const (
	// claimTime and submitTime are what a supplier allows for each to confirm.
	claimTime  = time.Minute
	submitTime = 30 * time.Second
	// moveWindow is how long each stays valid. The time to accept starts at its end.
	moveWindow = 2 * time.Minute
	// maxRefundDatum bounds what a buyer can add to the supplier's fees.
	maxRefundDatum = 256
)

type claimArguments struct {
	kit.Payer
	Escrow     cardano.OutRef `json:"escrow_ref"`
	Advert     cardano.OutRef `json:"advert_ref" doc:"Your own advert. Never take it from the buyer, who can forge one"`
	PromptHash cardano.Hash32 `json:"prompt_hash" doc:"SHA-256 of the payload that arrived"`
	WorkMS     *int64         `json:"work_ms,omitzero" min:"0" max:"86400000" doc:"The time that the deadline must leave for the work; by default half of max_processing_ms"`
}

// moved is the result of a Claim or a Submit.
type moved struct {
	kit.Built
	UTxO        cardano.OutRef  `json:"utxo_ref" doc:"Where the escrow will be; it serves as escrow_ref in later builds"`
	Terms       cardano.Hash32  `json:"terms_hash"`
	Earnings    amount.Lovelace `json:"cost_lovelace" doc:"What accepting pays the supplier"`
	DeliverBy   tool.Time       `json:"deliver_by"`
	AcceptBy    tool.Time       `json:"accept_by,omitzero" doc:"From then the supplier can release"`
	ReceiptHash cardano.Hash32  `json:"result_receipt_hash,omitzero"`
}

func (m moved) Text() string {
	return m.Render(
		row("Output", m.UTxO.String()), row("Terms hash", m.Terms.String()), row("Earnings", m.Earnings.String()),
		row("Deliver by", m.DeliverBy.String()), row("Accept by", show(m.AcceptBy)), row("Receipt hash", show(m.ReceiptHash)),
	)
}

// move builds the supplier's step from one state to the next.
func (m *Market) move(ctx context.Context, found *identity.Records, payer kit.Payer, agent *identity.Agent, intent txbuild.Intent, next escrow, summary string) (moved, error) {
	intent.Outputs, intent.References = []cardano.Output{next.utxo.Output}, agent.References()
	built, err := m.spend(ctx, found.Snapshot, payer, intent, "escrow", next.contract, summary)
	if err != nil {
		return moved{}, err
	}
	built.AddRole(next.Supplier, roleSupplier)
	next.utxo.Ref = cardano.OutRef{TxHash: built.TxHash}
	m.seenEscrows.Add(next.utxo.Ref, seenEscrow{escrow: next})
	shown := next.view()
	return moved{built, shown.UTxO, next.terms(), shown.Cost, shown.DeliverBy, shown.AcceptBy, shown.ReceiptHash}, nil
}

func (m *Market) claim(ctx context.Context, in claimArguments) (moved, error) {
	d, a, err := m.advertAt(ctx, in.Advert)
	switch {
	case fault.CodeOf(err) == fault.NotFound:
		return moved{}, fault.New(supplier.AdvertUnavailable, "%v", err)
	case err != nil:
		return moved{}, err
	case a.Retired || a.contract != d.Advert:
		return moved{}, fault.New(supplier.AdvertNotActive, "advert %s is retired, or belongs to the first marketplace.", in.Advert)
	case !isPayer(a.Supplier, in.Payer):
		return moved{}, fault.New(CodeNotYours, "advert %s belongs to key %s, and changeAddress has another key.", in.Advert, a.Supplier)
	}
	found, err := m.readAgents(ctx, Query(in.Payer, d.Escrow, in.Escrow), a)
	if err != nil {
		return moved{}, err
	}
	utxo, unspent := found.Get(in.Escrow)
	if !unspent || found.IsWaiting(in.Escrow.TxHash) || utxo.Address != d.Escrow.Address() {
		return moved{}, fault.New(supplier.EscrowNotFound, "there is no escrow at %s: it is not yet in a block, or has been claimed.", in.Escrow)
	}
	e, err := d.escrowOf(utxo)
	if err != nil {
		return moved{}, fault.New(supplier.EscrowDecodeFailed, "%v", err)
	}
	if err := cmp.Or(e.checkMatches(a, in.PromptHash), e.checkPays(found.Params, a)); err != nil {
		return moved{}, err
	}
	workMS := int64(a.MaxProcessingMS / 2)
	set(&workMS, in.WorkMS)
	needed := claimTime + time.Duration(workMS)*time.Millisecond + submitTime
	if timeOf(e.DeliverBy).Before(found.Now().Add(needed)) {
		return moved{}, fault.New(supplier.PastDeliverBy, "the escrow's deliver_by is %s, which does not leave the %s needed to claim, work and submit.", kit.When(e.DeliverBy), needed)
	}
	agent, err := fitAgent(found, e.Agent, e.Supplier, e.Capability, jobSpan(found.Env, found.Now().Add(needed+moveWindow)))
	if err != nil {
		return moved{}, err
	}
	m.sawInBlock(e)
	claimed := e.Escrow
	claimed.State = records.EscrowClaimed
	intent := e.intent(records.EscrowRedeemer{Action: records.ClaimEscrow}, until(found.Env, e.DeliverBy, moveWindow), e.Supplier)
	return m.move(ctx, found, in.Payer, agent, intent, e.becomes(claimed), fmt.Sprintf("Claims escrow %s, a job that earns %s.", in.Escrow, e.Earnings()))
}

// checkMatches refuses an escrow that is not for this advert and this payload.
func (e escrow) checkMatches(a advert, prompt cardano.Hash32) error {
	spec, err := receipt.SpecHash(a.Capability, a.Model, a.MaxOutputTokens)
	switch {
	case err != nil:
		return err
	case e.State != records.EscrowOpen || e.SubmittedAt != nil || e.ReceiptHash != nil:
		return fault.New(supplier.EscrowNotClaimable, "the escrow is not Open, or already has a submission.")
	case e.Supplier != a.Supplier:
		return fault.New(supplier.WrongSupplier, "the escrow is for key %s.", e.Supplier)
	case e.Agent != a.Agent:
		return fault.New(supplier.WrongAgent, "the escrow is for agent %s.", records.Canonical(e.Agent))
	case e.Advert != a.utxo.Ref:
		return fault.New(supplier.WrongAdvert, "the escrow is for advert %s, and the present one is %s.", e.Advert, a.utxo.Ref)
	case e.Capability != a.Capability:
		return fault.New(supplier.CapabilityMismatch, "the escrow is for capability %s.", quote(e.Capability))
	case e.SpecHash != spec:
		return fault.New(supplier.RequestSpecMismatch, "the escrow's request_spec_hash is not that of the advert's terms.")
	case e.PromptHash != prompt:
		return fault.New(supplier.PromptMismatch, "the payload does not match the escrow's prompt_hash.")
	}
	return nil
}

// checkPays refuses an escrow that would not pay the advert's terms, or could not be submitted.
func (e escrow) checkPays(params *ledger.Params, a advert) error {
	held := e.utxo.Value.Coin
	least := params.MinCoin(e.becomes(e.Submitted(e.DeliverBy, cardano.Hash32{})).utxo.Output)
	switch {
	case e.Payment < a.Price:
		return fault.New(supplier.Underpaid, "the escrow pays %s, and the price is %s.", e.Payment, a.Price)
	case e.SupplierBond < a.SupplierBond || e.BuyerBond < a.BuyerBond:
		return fault.New(supplier.BondMismatch, "the escrow's bonds are below the advert's: %s for the supplier and %s for the buyer.", a.SupplierBond, a.BuyerBond)
	case held < e.Total():
		return fault.New(supplier.Underpaid, "the escrow holds %s, and its payment and bonds come to %s.", held, e.Total())
	case e.Total() > records.MaxEscrowTotal || held > records.MaxEscrowCoin:
		return fault.New(supplier.EscrowNotClaimable, "the escrow is over the contract's cap of %s.", records.MaxEscrowTotal)
	case e.Refund != nil && len(e.Refund.Datum) > maxRefundDatum, e.utxo.Script != nil, len(e.utxo.Value.Tokens) > 0:
		return fault.New(supplier.EscrowNotClaimable, "the escrow holds tokens, a script, or a refund datum of over %d bytes, which would raise the supplier's fees.", maxRefundDatum)
	case held < least:
		return fault.New(supplier.Underpaid, "the escrow holds %s, and could not be submitted with less than the ledger's minimum of %s.", held, least)
	}
	return nil
}

type submitArguments struct {
	settleArguments
	signedReceipt
}

func (m *Market) submit(ctx context.Context, in submitArguments) (moved, error) {
	d, s, err := m.unsettled(ctx, in.settleArguments, "submit", records.EscrowClaimed)
	switch {
	case err != nil:
		return moved{}, err
	case s.contract != d.Escrow:
		return moved{}, fault.New(CodeWrongState, "escrow %s belongs to the first marketplace, whose jobs are no longer served.", in.Escrow)
	case !isPayer(s.Supplier, in.Payer):
		return moved{}, notParty(roleSupplier, s.Supplier)
	case s.evidence == ambiguous:
		return moved{}, fault.New(CodeIndexBehind, "several outputs have this escrow's terms, and Koios does not show yet which is the one. Pass the Claim's utxo_ref as escrow_ref.")
	}
	found, err := m.readAgent(ctx, in.Payer, s.escrow)
	if err != nil {
		return moved{}, err
	}
	if hasPassed(found.Env, s.DeliverBy) {
		return moved{}, fault.New(CodeTooLate, "the escrow's deliver_by was %s. Its buyer can now reclaim it.", kit.When(s.DeliverBy))
	}
	interval := until(found.Env, s.DeliverBy, moveWindow)
	agent, err := fitAgent(found, s.Agent, s.Supplier, "", interval.Span)
	if err != nil {
		return moved{}, err
	}
	// A receipt that buyers would reject is better caught before it is on chain for good.
	checks, hash := in.check(s, publicKey(agent, s.Supplier), nil)
	if i := slices.IndexFunc(checks, func(c check) bool { return c.Outcome == failed }); i >= 0 {
		return moved{}, fault.Invalid("receipt", "fails the check %s: %s", checks[i].Name, checks[i].Detail)
	}
	next := s.becomes(s.Submitted(interval.Hi, hash))
	intent := s.intent(records.EscrowRedeemer{Action: records.SubmitEscrow, ReceiptHash: hash}, interval, s.Supplier)
	return m.move(ctx, found, in.Payer, agent, intent, next, fmt.Sprintf("Submits the receipt of escrow %s, which its buyer can accept until %s.", in.Escrow, kit.When(next.AcceptBy())))
}
