package marketplace

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// advert is an output at an advert address whose datum decodes. That is all it proves.
type advert struct {
	records.Advert
	place
}

func (d deployment) advertOf(utxo cardano.UTxO) (a advert, err error) {
	a.place, err = decodeAt(utxo, "advert", d.Advert, &a.Advert, d.LegacyAdvert, (*records.LegacyAdvert)(&a.Advert))
	return a, err
}

// advertAt reads an unspent advert.
func (m *Market) advertAt(ctx context.Context, ref cardano.OutRef) (deployment, advert, error) {
	d, err := m.deployment(ctx)
	if err != nil {
		return d, advert{}, err
	}
	utxos, err := m.kit.ConfirmedByRef(ctx, ref)
	if err != nil {
		return d, advert{}, err
	}
	if len(utxos) == 0 {
		return d, advert{}, fault.New(fault.NotFound, "there is no advert at %s: it was updated or retired, or is not yet in a block. vector_marketplace_list_suppliers gives the present ones.", ref)
	}
	a, err := d.advertOf(utxos[0])
	return d, a, err
}

// adverts lists those at the addresses that pass a test, cheapest first.
func (m *Market) adverts(ctx context.Context, d deployment, keep func(advert) bool, addresses ...cardano.Address) ([]advert, error) {
	utxos, err := m.kit.ConfirmedAt(ctx, addresses...)
	adverts := decodeAll(utxos, d.advertOf, keep)
	slices.SortStableFunc(adverts, func(a, b advert) int { return cmp.Compare(a.Cost(), b.Cost()) })
	return adverts, err
}

// checkTerms refuses terms that no buyer's tool would take.
func (d deployment) checkTerms(terms records.Advert) error {
	if err := terms.Check(); err != nil {
		return err
	}
	if err := supplier.CheckEndpoint(d.http.Rule, terms.Endpoint); err != nil {
		return fault.Invalid("endpoint_url", "%v.", err)
	}
	return nil
}

// fitAgent gives the advert's agent if the escrow's validator would let the supplier's
// key work for it throughout the span. An empty capability is not checked.
func fitAgent(found *identity.Records, id cardano.Hash32, key cardano.Hash28, capability string, span records.Span) (*identity.Agent, error) {
	agent, err := found.Agent(id)
	switch {
	case err != nil:
	case agent.Parent != nil:
		err = fault.New(supplier.AgentNotEligible, "agent %s is a subagent, and only a root agent can be hired.", agent.DID())
	case capability != "" && !agent.Status.Standing.HasEnded() && !slices.Contains(agent.Capabilities, capability):
		err = fault.New(supplier.AgentNotEligible, "agent %s does not list the capability %s. Its controller can add it with vector_build_identity_update.", agent.DID(), quote(capability))
	default:
		err = cmp.Or(agent.CheckActive(span), agent.CheckLists(key, records.ForTransaction))
	}
	if err != nil {
		return nil, fault.New(supplier.AgentNotEligible, "%v", err)
	}
	return agent, nil
}

// offer is an advert with the outcome of every check that a buyer owes it.
type offer struct {
	advert
	// agent is nil unless it is fit.
	agent *identity.Agent
	// problem says why the advert must not be hired, and is nil if it may be.
	problem error
}

// readAgents reads the adverts' agents, beside a query.
func (m *Market) readAgents(ctx context.Context, query view.Query, adverts ...advert) (*identity.Records, error) {
	var wanted identity.Wanted
	for _, a := range adverts {
		if !a.Agent.IsZero() {
			wanted.Agents = append(wanted.Agents, a.Agent)
		}
	}
	return m.identities.Read(ctx, wanted, query)
}

// checkAdverts judges adverts for a job that is posted now.
func (m *Market) checkAdverts(ctx context.Context, d deployment, found *identity.Records, adverts ...advert) ([]offer, error) {
	offers := make([]offer, len(adverts))
	var unknown []advert
	for i, a := range adverts {
		o := &offers[i]
		switch o.advert = a; {
		case a.contract != d.Advert:
			o.problem = fault.New(CodeNotListed, "it is an advert of the first marketplace, which takes no new jobs.")
		case a.Retired:
			o.problem = fault.New(CodeNotListed, "its status is Retired.")
		default:
			if o.problem = d.checkTerms(a.Advert); o.problem == nil {
				o.agent, o.problem = fitAgent(found, a.Agent, a.Supplier, a.Capability, jobSpan(found.Env, a.deadline(found.Now().Add(postWindow))))
			}
		}
		if o.problem == nil && !m.authentic.Contains(a.utxo.Ref) {
			unknown = append(unknown, a)
		}
	}
	err := m.learnAuthors(ctx, unknown...)
	for i := range offers {
		offers[i].problem = cmp.Or(offers[i].problem, m.authorship(offers[i].advert))
	}
	// While Koios is down, the adverts that are known already can still be hired.
	if err != nil && !slices.ContainsFunc(offers, func(o offer) bool { return o.problem == nil }) {
		return nil, err
	}
	return offers, nil
}

// deadline gives the supplier its advertised time after the last moment for posting.
func (a advert) deadline(postBy time.Time) time.Time {
	return postBy.Add(time.Duration(a.MaxProcessingMS) * time.Millisecond)
}

// jobSpan covers every transaction of a job.
func jobSpan(env ledger.Env, deliverBy time.Time) records.Span {
	return records.Span{Lo: records.At(env.Now().Add(-kit.Backdating)), Hi: records.At(deliverBy)}
}

// learnAuthors asks Koios who made the adverts, once for each.
func (m *Market) learnAuthors(ctx context.Context, adverts ...advert) error {
	adverts = slices.DeleteFunc(slices.Clone(adverts), func(a advert) bool { return m.authentic.Contains(a.utxo.Ref) })
	hashes := make([]cardano.Hash32, len(adverts))
	for i, a := range adverts {
		hashes[i] = a.utxo.Ref.TxHash
	}
	makers, err := m.past(ctx, hashes...)
	for _, a := range adverts {
		if maker, known := makers[a.utxo.Ref.TxHash]; known {
			m.authentic.Add(a.utxo.Ref, a.isFundedBy(maker) || a.isUpdateBy(maker))
		}
	}
	return err
}

// isFundedBy reports whether the supplier paid for a transaction that took from no other
// contract. Settling an escrow does not count: its refund goes to any address, with any
// datum, that the escrow's author chose.
func (a advert) isFundedBy(maker *pastTx) bool {
	return slices.Contains(maker.signers, a.Supplier) && len(maker.spendsAt(a.contract.Address())) == len(maker.spends)
}

// isUpdateBy reports whether the advert is the outcome of an Update, for which the
// validator wants the signature of the supplier that the one new advert names.
func (a advert) isUpdateBy(maker *pastTx) bool {
	outputs := 0
	for _, output := range maker.outputs {
		if script, _ := output.Address.PaymentScript(); script == a.contract.Hash {
			outputs++
		}
	}
	return outputs == 1 && slices.ContainsFunc(maker.spendsAt(a.contract.Address()), func(spend pastSpend) bool {
		return bytes.Equal(spend.redeemer, records.UpdateAdvertRedeemer())
	})
}

// authorship refuses an advert unless learnAuthors found that its supplier made it.
func (m *Market) authorship(a advert) error {
	switch authentic, known := m.authentic.Get(a.utxo.Ref); {
	case !known:
		return fault.New(CodeIndexBehind, "Koios does not show yet who posted it. Try again in a few minutes.")
	case !authentic:
		return fault.New(CodeNotListed, "nothing shows that its supplier posted it, so its endpoint and price may be a stranger's.")
	default:
		return nil
	}
}

// notListed turns an offer's problem into a tool's failure.
func notListed(a advert, problem error) error {
	code := CodeNotListed
	if fault.CodeOf(problem) == CodeIndexBehind {
		code = CodeIndexBehind
	}
	return fault.New(code, "advert %s cannot be hired: %v", a.utxo.Ref, problem)
}
