package marketplace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// listed gives the adverts that may be hired, cheapest first, and how many more may be
// once Koios catches up. An empty capability stands for any.
func (m *Market) listed(ctx context.Context, capability string) (l listing, err error) {
	if l.deployment, err = m.deployment(ctx); err != nil {
		return l, err
	}
	adverts, err := m.adverts(ctx, l.deployment, func(a advert) bool { return capability == "" || a.Capability == capability }, l.Advert.Address())
	if err != nil {
		return l, err
	}
	if l.offers, l.env, err = m.readAndCheckAdverts(ctx, l.deployment, adverts...); err != nil {
		return l, err
	}
	l.offers = slices.DeleteFunc(l.offers, func(o offer) bool {
		if fault.CodeOf(o.problem) == CodeIndexBehind {
			l.Unproven++
		}
		return o.problem != nil
	})
	return l, nil
}

type listing struct {
	deployment
	unproven
	env    ledger.Env
	offers []offer
}

// unproven is embedded in a list of adverts.
type unproven struct {
	Unproven int `json:"unproven,omitzero" doc:"Adverts left out until Koios shows who posted them"`
}

func (u unproven) note() string {
	if u.Unproven == 0 {
		return ""
	}
	return fmt.Sprintf("\nLeft out until Koios shows who posted them: %d.\n", u.Unproven)
}

func (m *Market) readAndCheckAdverts(ctx context.Context, d deployment, adverts ...advert) ([]offer, ledger.Env, error) {
	found, err := m.readAgents(ctx, view.Query{}, adverts...)
	if err != nil {
		return nil, ledger.Env{}, err
	}
	offers, err := m.checkAdverts(ctx, d, found, adverts...)
	return offers, found.Env, err
}

type capabilityRow struct {
	Capability string `json:"capability_id"`
	Suppliers  int    `json:"supplier_count"`
}

type capabilityList struct {
	Capabilities []capabilityRow `json:"capabilities"`
	tool.Page
	unproven
}

func (m *Market) listCapabilities(ctx context.Context, paging tool.Paging) (capabilityList, error) {
	l, err := m.listed(ctx, "")
	counts := map[string]int{}
	for _, o := range l.offers {
		counts[o.Capability]++
	}
	rows, page := tool.PaginateWithin(slices.Sorted(maps.Keys(counts)), paging, func(capability string) capabilityRow {
		return capabilityRow{clean(capability), counts[capability]}
	})
	return capabilityList{rows, page, l.unproven}, err
}

func (l capabilityList) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Capabilities (%d)\n\n", l.Total)
	for _, c := range l.Capabilities {
		fmt.Fprintf(&text, "- %s: %d\n", quote(c.Capability), c.Suppliers)
	}
	return text.String() + l.Footer() + l.note()
}

type supplierQuery struct {
	Capability string `json:"capability_id,omitzero"`
	OnlyFree   bool   `json:"only_free" default:"true"`
	tool.Paging
}

// summary is what a buyer chooses by.
type summary struct {
	Advert          cardano.OutRef  `json:"advert_ref"`
	Capability      string          `json:"capability_id"`
	Kind            supplier.Kind   `json:"kind" enum:"template,chat,ocr,speech,session" doc:"A session cannot be hired with these tools"`
	Model           string          `json:"model"`
	Agent           records.DID     `json:"agent_did,omitzero"`
	Cost            amount.Lovelace `json:"cost_lovelace" doc:"What an accepted job costs before fees: the price and the supplier bond"`
	Lock            amount.Lovelace `json:"lock_lovelace" doc:"What a wallet locks, and at worst loses"`
	MaxProcessingMS uint64          `json:"max_processing_ms"`
}

func (o offer) summary(env ledger.Env) summary {
	sample := o.escrow(cardano.Hash28{}, &records.Refund{Address: cardano.BaseAddress(cardano.Hash28{}, cardano.Hash28{})})
	return summary{
		Advert: o.utxo.Ref, Capability: clean(o.Capability), Kind: supplier.KindOf(o.Capability), Model: clean(o.Model),
		Agent: records.Canonical(o.Agent), Cost: o.Cost(), Lock: lockFor(env.Params, sample), MaxProcessingMS: o.MaxProcessingMS,
	}
}

func (s summary) String() string {
	return fmt.Sprintf("%s: %s (%s), model %s, by %s. Costs %s, locks %s, takes up to %d ms.",
		s.Advert, quote(s.Capability), s.Kind, quote(s.Model), cmp.Or(show(s.Agent), "no agent"), s.Cost, s.Lock, s.MaxProcessingMS)
}

type supplierRow struct {
	summary
	Status supplier.Liveness `json:"status" enum:"free,working,offline,unknown"`
}

type supplierList struct {
	Suppliers []supplierRow `json:"suppliers"`
	tool.Page
	NotFree int `json:"not_free,omitzero" doc:"Adverts left out by only_free"`
	unproven
}

func (m *Market) listSuppliers(ctx context.Context, in supplierQuery) (out supplierList, err error) {
	l, err := m.listed(ctx, in.Capability)
	if err != nil {
		return out, err
	}
	status := m.liveness(ctx, l.deployment, l.offers...)
	shown := slices.DeleteFunc(l.offers, func(o offer) bool { return in.OnlyFree && status(o) != supplier.Free })
	out.NotFree, out.unproven = len(l.offers)-len(shown), l.unproven
	out.Suppliers, out.Page = tool.PaginateWithin(shown, in.Paging, func(o offer) supplierRow { return supplierRow{o.summary(l.env), status(o)} })
	return out, ctx.Err()
}

func (l supplierList) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Suppliers (%d)\n\n", l.Total)
	for _, s := range l.Suppliers {
		fmt.Fprintf(&text, "- %s It is %s.\n", s.summary, s.Status)
	}
	if l.NotFree > 0 {
		fmt.Fprintf(&text, "\nNot free now: %d. Pass only_free false to see them.\n", l.NotFree)
	}
	return text.String() + l.Footer() + l.note()
}
