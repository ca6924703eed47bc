package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

const (
	// chainTime is what an advert adds to the work's time, for claiming and submitting.
	chainTime = 2 * time.Minute
	// MaxTimeout keeps an advert within the day that buyers allow.
	MaxTimeout = records.MaxProcessingMS*time.Millisecond - chainTime
)

// Offer is what a Supplier advertises, and its limits.
type Offer struct {
	Agent                       records.DID
	Capability, Model, Endpoint string
	Price, BuyerBond            amount.Lovelace
	// Timeout bounds the work on one job, and Concurrency how many are worked on at once.
	Timeout     time.Duration
	Concurrency int
}

func (o Offer) name() string { return o.Agent.Name.String() + "/" + o.Capability }

// terms are an advert's, as the marketplace's tools name them.
type terms struct {
	Capability      string          `json:"capability_id"`
	Model           string          `json:"model"`
	Endpoint        string          `json:"endpoint_url"`
	MaxOutputTokens uint64          `json:"max_output_tokens"`
	MaxProcessingMS uint64          `json:"max_processing_ms"`
	Price           amount.Lovelace `json:"price_lovelace"`
	SupplierBond    amount.Lovelace `json:"supplier_bond_lovelace"`
	BuyerBond       amount.Lovelace `json:"buyer_bond_lovelace"`
}

// terms have no supplier bond: the buyer would fund it, so it is only more price.
func (o Offer) terms() terms {
	return terms{
		Capability: o.Capability, Model: o.Model, Endpoint: o.Endpoint, Price: o.Price, BuyerBond: o.BuyerBond,
		MaxProcessingMS: uint64((o.Timeout + chainTime).Milliseconds()),
	}
}

// advertised is the journal's record of an offer.
type advertised struct {
	// Ref is its latest advert, which Koios may not yet show to be authentic.
	Ref cardano.OutRef `json:"ref,omitzero"`
	// Versions counts the adverts that have confirmed.
	Versions int `json:"versions"`
	// IDSecret makes the ids of its jobs.
	IDSecret string `json:"idSecret"`
}

type ownAdvert struct {
	terms
	Ref       cardano.OutRef `json:"advert_ref"`
	Agent     records.DID    `json:"agent_did"`
	Authentic bool           `json:"authentic"`
	Status    string         `json:"advert_status"`
}

func (s *Supplier) advertise(ctx context.Context) error {
	o := s.offer
	if supplier.KindOf(o.Capability) != supplier.Template {
		return fault.Invalid("capability", "buyers take this one for chat, OCR or speech, which have protocols of their own. Choose another name.")
	}
	own, err := s.publicKey(ctx, walletKey)
	if err != nil {
		return err
	}
	record, err := s.publish(ctx, own.Hash)
	if err != nil {
		return err
	}
	s.idSecret, s.capability = record.IDSecret, supplier.Capability{
		Capability: o.Capability, Model: o.Model, MaxProcessingMS: o.terms().MaxProcessingMS, Price: o.Price, Advert: record.Ref,
		Supplier: own.Hash, PublicKey: own.Key, Agent: o.Agent.Name, AgentDID: records.Canonical(o.Agent.Name).String(),
	}
	return nil
}

// publish first finishes an advert that an earlier start had signed, whose
// terms may be other than today's.
func (s *Supplier) publish(ctx context.Context, owner cardano.Hash28) (record advertised, err error) {
	table, key := journal.NewTable[advertised](s.Journal, "adverts"), owner.String()+"/"+s.offer.name()
	note := func(confirmed courier.Outcome) (advertised, error) {
		return table.Update(ctx, key, func(a advertised, _ bool) (advertised, error) {
			if a.IDSecret = cmp.Or(a.IDSecret, rand.Text()); confirmed.Status == courier.Confirmed {
				a.Ref, a.Versions = cardano.OutRef{TxHash: confirmed.TxHash}, a.Versions+1
			}
			return a, nil
		})
	}
	step := func() courier.Step {
		return courier.Step{Key: fmt.Sprintf("advert/%d/%s", record.Versions, s.offer.name()), Reason: "To advertise " + s.offer.Capability}
	}
	if record, err = note(courier.Outcome{}); err != nil {
		return record, err
	}
	out, err := s.Withdraw(ctx, step())
	for out.Status == courier.Pending && err == nil {
		out, err = s.Run(ctx, step(), time.Now().Add(stepWait))
		err = cmp.Or(err, ctx.Err())
	}
	if err == nil {
		record, err = note(out)
	}
	if err != nil {
		return record, err
	}
	present, err := s.presentAdvert(ctx, owner, record.Ref)
	if err != nil || present.terms == s.offer.terms() && present.Status == activeAdvert {
		record.Ref = present.Ref
		return record, err
	}
	if out, err = s.runAdvert(ctx, step(), present); err != nil {
		return record, err
	}
	return note(out)
}

const activeAdvert = "Active"

type advertQuery struct {
	Supplier cardano.Hash28 `json:"supplier"`
	tool.Paging
}

type advertPage struct {
	Adverts []ownAdvert `json:"adverts"`
	Next    int         `json:"nextOffset"`
}

// presentAdvert is zero if the offer has none. Anyone can write an advert in our name.
func (s *Supplier) presentAdvert(ctx context.Context, owner cardano.Hash28, posted cardano.OutRef) (present ownAdvert, err error) {
	all, err := listAll(ctx, s.client, readTool+"list_adverts",
		func(paging tool.Paging) advertQuery { return advertQuery{owner, paging} },
		func(page advertPage) ([]ownAdvert, int) { return page.Adverts, page.Next })
	for _, a := range all {
		if a.Ref == posted {
			return a, err
		}
		if a.Authentic && a.Agent.Name == s.offer.Agent.Name && a.Capability == s.offer.Capability {
			present = a
		}
	}
	return present, err
}

// runAdvert posts the offer, or updates the present advert to it, and waits for a block.
func (s *Supplier) runAdvert(ctx context.Context, step courier.Step, present ownAdvert) (out courier.Outcome, err error) {
	arguments := struct {
		terms
		Agent  records.DID    `json:"did,omitzero"`
		Advert cardano.OutRef `json:"advert_ref,omitzero"`
		Status string         `json:"status,omitzero"`
	}{terms: s.offer.terms()}
	if present == (ownAdvert{}) {
		step.Tool, arguments.Agent = buildTool+"advert_post", s.offer.Agent
	} else {
		step.Tool, arguments.Advert, arguments.Status = buildTool+"advert_update", present.Ref, activeAdvert
	}
	for out.Status != courier.Confirmed && err == nil {
		out, err = run(ctx, s.client, step, arguments, stepWait)
		err = cmp.Or(err, ctx.Err())
	}
	return out, err
}
