package marketplace

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

const (
	// postWindow is how long a post stays valid, and what its deadline allows for
	// posting, sending and claiming.
	postWindow = 3 * time.Minute
	// leastPostWindow is what a caller's own deadline must leave for them.
	leastPostWindow = 30 * time.Second
	// longestPostWindow keeps a validity interval within the validators' hour.
	longestPostWindow = 59 * time.Minute
	// longestLock bounds how long a silent supplier can keep the coin locked.
	longestLock = records.MaxProcessingMS*time.Millisecond + postWindow
)

// Job is embedded in the arguments of a tool that takes a job's content.
type Job struct {
	Payload tool.Verbatim `json:"payload,omitzero" doc:"The request as text: for a chat supplier the message, for a speech one the words"`
	Request tool.JSON     `json:"request,omitzero" doc:"Chat, OCR and speech only: fields of the request's JSON body, such as instructions, image_b64 or voice"`
}

func (j Job) prepare(a advert) (supplier.Job, error) {
	return supplier.NewJob(a.Capability, a.MaxOutputTokens, supplier.Input{Text: string(j.Payload), Request: []byte(j.Request)})
}

// Order is embedded in the arguments of a build that posts an escrow.
type Order struct {
	Advert cardano.OutRef `json:"advert_ref"`
	Job
	PromptHash cardano.Hash32   `json:"prompt_hash,omitzero" doc:"In place of payload, for a caller that sends the job itself"`
	MaxLock    *amount.Lovelace `json:"max_lock_lovelace,omitzero" doc:"Refuse to lock more than this"`
}

func (o Order) promptHash(a advert) (cardano.Hash32, error) {
	if o.PromptHash.IsZero() {
		job, err := o.prepare(a)
		return job.PromptHash(), err
	}
	if o.Job != (Job{}) {
		return o.PromptHash, fault.Invalid("prompt_hash", "stands in place of payload and request. Give one or the other.")
	}
	return o.PromptHash, nil
}

// escrow copies the advert's terms.
func (a advert) escrow(buyer cardano.Hash28, refund *records.Refund) records.Escrow {
	return records.Escrow{
		Buyer: buyer, Supplier: a.Supplier, Advert: a.utxo.Ref, Capability: a.Capability, Agent: a.Agent, Refund: refund,
		Payment: a.Price, BuyerBond: a.BuyerBond, SupplierBond: a.SupplierBond,
	}
}

// lockFor is what an escrow must hold. Its value can never grow, so that covers the
// minimum for the Submitted datum, which the supplier writes, and may write with every
// integer at nine bytes.
func lockFor(params *ledger.Params, e records.Escrow) amount.Lovelace {
	const (
		nineBytes = 1 << 32
		// outputOverhead is the ledger's 160 bytes, and an output's without its datum.
		outputOverhead = 204
		// indexGrowth takes the advert's index from one byte to nine.
		indexGrowth = 8
		margin      = 50_000
	)
	widest := e.Submitted(nineBytes, cardano.Hash32{})
	widest.Payment, widest.BuyerBond, widest.SupplierBond = nineBytes, nineBytes, nineBytes
	widest.DeliverBy, widest.PostedAt, widest.Advert.Index = nineBytes, nineBytes, 0
	size := uint64(outputOverhead + len(records.Encode(widest)) + indexGrowth)
	return max(e.Total(), amount.Lovelace(size*params.CoinsPerUTxOByte+margin))
}

// Funding is who pays for an escrow.
type Funding struct {
	Payer kit.Payer
	// Buyer gives the key that will accept, for a post within the span.
	Buyer  func(*identity.Records, records.Span) (cardano.Hash28, error)
	Refund *records.Refund
	// Exact puts any top-up into the buyer bond, so that the coin equals the total.
	Exact bool
	// Window is how long the transaction stays valid. DeliverBy, if set, overrides it.
	Window    time.Duration
	DeliverBy time.Time
	// Delegations and Refs are read for Complete, which adds to an intent whose first
	// output is the escrow. A wallet needs none of them.
	Delegations []cardano.Hash32
	Refs        []cardano.OutRef
	Complete    func(*identity.Records, records.Span, *txbuild.Intent) error
}

// schedule gives the last moment for posting, and the deadline.
func (f Funding) schedule(now time.Time, a advert) (postBy, deliverBy time.Time, err error) {
	if f.DeliverBy.IsZero() {
		return now.Add(f.Window), a.deadline(now.Add(max(f.Window, postWindow))), nil
	}
	earliest, latest := a.deadline(now.Add(leastPostWindow)), now.Add(longestLock)
	if f.DeliverBy.Before(earliest) || f.DeliverBy.After(latest) {
		return postBy, deliverBy, fault.Invalid("deliver_by_ms", "must be a POSIX time in milliseconds from %d (%s), which gives the supplier its advertised time, to %d. Leave it out for the usual deadline.",
			earliest.UnixMilli(), tool.Time(earliest), latest.UnixMilli())
	}
	return now.Add(min(f.DeliverBy.Sub(a.deadline(now)), longestPostWindow)), f.DeliverBy, nil
}

// Posted is the result of a build that posts an escrow.
type Posted struct {
	kit.Built
	Escrow     cardano.OutRef  `json:"escrow_ref" doc:"Names the job in every later call, even once spent"`
	Terms      cardano.Hash32  `json:"terms_hash"`
	PromptHash cardano.Hash32  `json:"prompt_hash"`
	Supplier   cardano.Hash28  `json:"supplier_pkh"`
	Endpoint   string          `json:"endpoint_url"`
	Lock       amount.Lovelace `json:"lock_lovelace" doc:"All of it can be lost"`
	Cost       amount.Lovelace `json:"cost_lovelace" doc:"What the supplier gets for an accepted job"`
	SettleFee  amount.Lovelace `json:"settlement_fee_lovelace" doc:"About what the wallet pays to accept or reclaim"`
	DeliverBy  tool.Time       `json:"deliver_by"`
}

// Text adds the escrow's rows to the build's.
func (p Posted) Text() string {
	return p.Render(
		row("Escrow ref", p.Escrow.String()), row("Terms hash", p.Terms.String()), row("Prompt hash", p.PromptHash.String()),
		row("Supplier key", p.Supplier.String()), row("Endpoint", quote(p.Endpoint)), row("Locked", p.Lock.String()), row("Cost if accepted", p.Cost.String()),
		row("Fee to settle, about", p.SettleFee.String()), row("Deliver by", p.DeliverBy.String()),
	)
}

type postArguments struct {
	kit.Payer
	Order
	DeliverBy int64 `json:"deliver_by_ms,omitzero" doc:"POSIX ms; by default 3 minutes plus the advert's max_processing_ms from now"`
}

func (m *Market) postEscrow(ctx context.Context, in postArguments) (Posted, error) {
	key, err := in.Key()
	if err != nil {
		return Posted{}, err
	}
	funding := Funding{
		Payer: in.Payer, Refund: &records.Refund{Address: in.ChangeAddress}, Window: postWindow,
		Buyer: func(*identity.Records, records.Span) (cardano.Hash28, error) { return key, nil },
	}
	if in.ChangeAddress.Kind() == cardano.Pointer {
		funding.Refund.Address = cardano.EnterpriseAddress(key) // scripts no longer see a pointer
	}
	if in.DeliverBy != 0 {
		funding.DeliverBy = time.UnixMilli(in.DeliverBy)
	}
	return m.Post(ctx, in.Order, func() (Funding, error) { return funding, nil })
}

// Post checks an advert, and builds its escrow once both ways out have been tried.
// funding may read the chain: it runs while the advert is read, to share that round trip.
func (m *Market) Post(ctx context.Context, order Order, funding func() (Funding, error)) (Posted, error) {
	var (
		d       deployment
		a       advert
		reading errgroup.Group
	)
	reading.Go(func() (err error) { d, a, err = m.advertAt(ctx, order.Advert); return err })
	f, err := funding()
	if err := cmp.Or(err, reading.Wait()); err != nil {
		return Posted{}, err
	}
	wanted := identity.Wanted{Agents: []cardano.Hash32{a.Agent}, Delegations: f.Delegations}
	found, err := m.identities.Read(ctx, wanted, Query(f.Payer, d.Escrow, append(f.Refs, order.Advert)...))
	if err != nil {
		return Posted{}, err
	}
	if err := m.checkListed(ctx, d, found, a); err != nil {
		return Posted{}, err
	}
	postBy, deliverBy, err := f.schedule(found.Now(), a)
	if err != nil {
		return Posted{}, err
	}
	interval := kit.IntervalUntil(found.Env, postBy)
	buyer, err := f.Buyer(found, interval.Span)
	if err != nil {
		return Posted{}, err
	}
	e, err := d.newEscrow(found.Env, a, order, f, buyer, deliverBy)
	if err != nil {
		return Posted{}, err
	}
	intent := txbuild.Intent{Outputs: []cardano.Output{e.utxo.Output}}
	if interval.Bound(&intent); f.Complete != nil {
		if err := f.Complete(found, interval.Span, &intent); err != nil {
			return Posted{}, err
		}
	}
	out := Posted{
		Terms: e.terms(), PromptHash: e.PromptHash, Supplier: e.Supplier, Endpoint: a.Endpoint,
		Lock: e.utxo.Value.Coin, Cost: e.supplierPayout(found.Params).Value.Coin, DeliverBy: kit.When(e.DeliverBy),
	}
	if out.SettleFee, err = m.rehearseSettling(ctx, found.Snapshot, f.Payer, intent, e); err != nil {
		return Posted{}, err
	}
	summary := fmt.Sprintf("Locks %s to hire %s for %s. An accepted job costs %s of that; a supplier can take all of it, and there is no dispute.",
		out.Lock, records.Canonical(a.Agent), quote(a.Capability), out.Cost)
	if out.Built, err = m.kit.Build(ctx, found.Snapshot, f.Payer, intent, summary); err != nil {
		return Posted{}, err
	}
	out.Escrow = cardano.OutRef{TxHash: out.TxHash}
	out.NextStep += " Once it confirms, call vector_marketplace_send_job with escrow_ref and the same payload."
	e.utxo.Ref = out.Escrow
	funder, _ := f.Payer.Key() // the build has checked it
	m.seenEscrows.Add(out.Escrow, seenEscrow{escrow: e, funder: funder})
	return out, nil
}

func (m *Market) checkListed(ctx context.Context, d deployment, found *identity.Records, a advert) error {
	if _, err := Unspent(found.Snapshot, "advert", a.utxo.Ref); err != nil {
		return err
	}
	offers, err := m.checkAdverts(ctx, d, found, a)
	if err == nil && offers[0].problem != nil {
		return notListed(a, offers[0].problem)
	}
	return err
}

func (d deployment) newEscrow(env ledger.Env, a advert, order Order, f Funding, buyer cardano.Hash28, deliverBy time.Time) (e escrow, err error) {
	if buyer == a.Supplier {
		return e, fault.New(CodeNotYours, "advert %s is the buyer's own, and a supplier cannot hire itself. Use another wallet.", a.utxo.Ref)
	}
	e = escrow{Escrow: a.escrow(buyer, f.Refund), place: place{contract: d.Escrow}}
	e.PostedAt, e.DeliverBy = records.At(env.Now()), records.At(deliverBy)
	if e.PromptHash, err = order.promptHash(a); err != nil {
		return e, err
	}
	if e.SpecHash, err = receipt.SpecHash(a.Capability, a.Model, a.MaxOutputTokens); err != nil {
		return e, err
	}
	lock := lockFor(env.Params, e.Escrow)
	if order.MaxLock != nil && lock > *order.MaxLock {
		return e, fault.Invalid("max_lock_lovelace", "is %s, and this job locks %s: a price of %s, bonds of %s and %s, and any top-up to the ledger's minimum.",
			*order.MaxLock, lock, a.Price, a.SupplierBond, a.BuyerBond)
	}
	if f.Exact {
		e.BuyerBond += lock - e.Total()
	}
	e.utxo.Output = cardano.Output{Address: d.Escrow.Address(), Value: cardano.Value{Coin: lock}, Datum: records.Encode(e.Escrow)}
	return e, nil
}

// rehearseSettling runs Accept and Reclaim on the escrow, from what the post leaves in
// the wallet, and gives the higher fee.
func (m *Market) rehearseSettling(ctx context.Context, snapshot *view.Snapshot, payer kit.Payer, post txbuild.Intent, e escrow) (fee amount.Lovelace, err error) {
	rehearsal, err := m.kit.Rehearse(ctx, snapshot, payer, post)
	if err != nil {
		return 0, err
	}
	e.utxo = rehearsal.Lock
	later := snapshot.Env
	later.Slot = later.Timeline.SlotFrom(timeOf(e.DeliverBy))
	submitted := e.becomes(e.Submitted(e.DeliverBy, cardano.Hash32{}))
	for _, way := range []struct {
		name   string
		intent txbuild.Intent
	}{{"accepting the job", submitted.acceptance(later, payer)}, {"reclaiming the escrow", e.reclamation(later, payer)}} {
		if err := kit.AddScripts(ctx, m.scripts, snapshot, &way.intent, e.contract); err != nil {
			return 0, err
		}
		tx, err := rehearsal.Try(ctx, way.name, later, way.intent)
		if err != nil {
			return 0, err
		}
		fee = max(fee, tx.Fee)
	}
	return fee, nil
}
