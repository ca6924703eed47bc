package marketplace

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/outbound"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const (
	detailTimeout  = 15 * time.Second
	maxDetailBytes = 256 << 10
	maxDetailShown = 6000
)

// advertView is all that an advert says, and whether to believe it.
type advertView struct {
	summary
	Listed          bool            `json:"listed" doc:"Whether it passes every check, and may be hired"`
	Problem         string          `json:"problem,omitzero"`
	Authentic       bool            `json:"authentic" doc:"Whether its supplier is known to have posted it"`
	Status          string          `json:"advert_status" enum:"Active,Retired"`
	Supplier        cardano.Hash28  `json:"supplier_pkh"`
	Price           amount.Lovelace `json:"price_lovelace"`
	SupplierBond    amount.Lovelace `json:"supplier_bond_lovelace"`
	BuyerBond       amount.Lovelace `json:"buyer_bond_lovelace"`
	MaxOutputTokens uint64          `json:"max_output_tokens"`
	Endpoint        string          `json:"endpoint_url"`
	DetailURI       string          `json:"detail_uri,omitzero"`
	DetailHash      cardano.Hash32  `json:"detail_hash"`
}

// The statuses that an advert states.
const (
	statusActive  = "Active"
	statusRetired = "Retired"
)

func (m *Market) viewOf(env ledger.Env, o offer) advertView {
	shown := advertView{
		summary: o.summary(env), Listed: o.problem == nil, Authentic: m.authorship(o.advert) == nil, Status: statusActive, Supplier: o.Supplier,
		Price: o.Price, SupplierBond: o.SupplierBond, BuyerBond: o.BuyerBond, MaxOutputTokens: o.MaxOutputTokens,
		Endpoint: clean(o.Endpoint), DetailURI: clean(o.DetailURI), DetailHash: o.DetailHash,
	}
	if o.problem != nil {
		shown.Problem = o.problem.Error()
	}
	if o.Retired {
		shown.Status = statusRetired
	}
	return shown
}

func (a advertView) text() string {
	return a.String() + "\n" + kit.Rows(
		row("Listed", strconv.FormatBool(a.Listed)), row("Problem", a.Problem), row("Posted by its supplier", strconv.FormatBool(a.Authentic)),
		row("Advert status", a.Status), row("Supplier key", a.Supplier.String()),
		row("Price", a.Price.String()), row("Supplier bond", a.SupplierBond.String()), row("Buyer bond", a.BuyerBond.String()),
		row("Max output tokens", strconv.FormatUint(a.MaxOutputTokens, 10)), row("Endpoint", quote(a.Endpoint)),
		row("Detail URI", quote(a.DetailURI)), row("Detail hash", a.DetailHash.String()),
	)
}

type supplierArguments struct {
	Advert     cardano.OutRef `json:"advert_ref"`
	WithDetail bool           `json:"with_detail" default:"true" doc:"Fetch the description that the advert links to"`
}

type supplierView struct {
	advertView
	Name          string            `json:"agent_name,omitzero"`
	PublicKey     cardano.Hex       `json:"supplier_pub_key_hex,omitzero"`
	Liveness      supplier.Liveness `json:"status" enum:"free,working,offline,unknown"`
	Detail        string            `json:"detail,omitzero" doc:"The supplier's own words, which match detail_hash"`
	DetailProblem string            `json:"detail_problem,omitzero"`
}

func (m *Market) getSupplier(ctx context.Context, in supplierArguments) (supplierView, error) {
	d, a, err := m.advertAt(ctx, in.Advert)
	if err != nil {
		return supplierView{}, err
	}
	offers, env, err := m.checkWithAuthors(ctx, d, a)
	if err != nil {
		return supplierView{}, err
	}
	o := offers[0]
	out := supplierView{advertView: m.viewOf(env, o), Liveness: unprobed}
	if !out.Listed {
		return out, nil // its URLs may be anyone's, so they are not called
	}
	out.Name, out.PublicKey = clean(o.agent.Name), publicKey(o.agent, a.Supplier)
	var both sync.WaitGroup
	both.Go(func() { out.Liveness = m.probe(ctx, d.client(a)) })
	if in.WithDetail && a.DetailURI != "" {
		both.Go(func() { out.Detail, out.DetailProblem = d.detail(ctx, a) })
	}
	both.Wait()
	return out, nil
}

// checkWithAuthors is readAndCheckAdverts that also learns who posted the adverts that fail another check.
func (m *Market) checkWithAuthors(ctx context.Context, d deployment, adverts ...advert) ([]offer, ledger.Env, error) {
	if err := m.learnAuthors(ctx, adverts...); err != nil {
		return nil, ledger.Env{}, err
	}
	return m.readAndCheckAdverts(ctx, d, adverts...)
}

// publicKey gives the listed Ed25519 key that has a hash, or nil.
func publicKey(agent *identity.Agent, hash cardano.Hash28) cardano.Hex {
	for _, key := range agent.Keys {
		if key.Type == records.Ed25519 && key.Hash() == hash {
			return cardano.Hex(key.Key)
		}
	}
	return nil
}

func (d deployment) detail(ctx context.Context, a advert) (text, problem string) {
	reply, err := d.http.Do(ctx, outbound.Request{URL: a.DetailURI, Timeout: detailTimeout, MaxBytes: maxDetailBytes})
	switch {
	case err != nil:
		return "", err.Error()
	case reply.Status != http.StatusOK:
		return "", fmt.Sprintf("the server answered HTTP %d.", reply.Status)
	case receipt.Sum(reply.Body) != a.DetailHash:
		return "", "what the server sent does not match detail_hash."
	}
	return untrusted.Clean(strings.Join(strings.Fields(string(reply.Body)), " "), maxDetailShown), ""
}

func (s supplierView) Text() string {
	text := "# Supplier\n\n" + s.text() + kit.Rows(row("Status", string(s.Liveness)), row("Public key", s.PublicKey.String()), row("Detail problem", s.DetailProblem))
	if s.Listed {
		text += kit.Rows(row("Agent name", quote(s.Name)), row("Detail, in the supplier's words", untrusted.Quote(s.Detail, maxDetailShown+1)))
	}
	return text
}

type advertQuery struct {
	Supplier kit.Key `json:"supplier" doc:"A wallet's address, or a key hash"`
	tool.Paging
}

type advertList struct {
	Adverts []advertView `json:"adverts"`
	tool.Page
}

func (m *Market) listAdverts(ctx context.Context, in advertQuery) (out advertList, err error) {
	d, err := m.deployment(ctx)
	if err != nil {
		return out, err
	}
	adverts, err := m.adverts(ctx, d, func(a advert) bool { return kit.Key(a.Supplier) == in.Supplier }, d.Advert.Address(), d.LegacyAdvert.Address())
	if err != nil {
		return out, err
	}
	offers, env, err := m.checkWithAuthors(ctx, d, adverts...)
	out.Adverts, out.Page = tool.PaginateWithin(offers, in.Paging, func(o offer) advertView { return m.viewOf(env, o) })
	return out, err
}

func (l advertList) Text() string {
	text := fmt.Sprintf("# Adverts (%d)\n", l.Total)
	for _, a := range l.Adverts {
		text += "\n" + a.text()
	}
	return text + l.Footer()
}
