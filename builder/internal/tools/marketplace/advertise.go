package marketplace

import (
	"cmp"
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const defaultDeposit amount.Lovelace = 2 * amount.PerAP3X

// advertOptions are the arguments that posting and updating share.
type advertOptions struct {
	DetailURI  *string          `json:"detail_uri,omitzero" doc:"An https URL of a description for buyers"`
	DetailHash *cardano.Hash32  `json:"detail_hash,omitzero" doc:"SHA-256 of the bytes that detail_uri serves"`
	Deposit    *amount.Lovelace `json:"deposit_lovelace,omitzero" doc:"Returned on retiring; about 2 AP3X by default"`
	kit.Validity
}

func (o advertOptions) setDetail(terms *records.Advert) error {
	if o.DetailURI != nil && *o.DetailURI != terms.DetailURI {
		if terms.DetailURI = *o.DetailURI; terms.DetailURI != "" && o.DetailHash == nil {
			return fault.Invalid("detail_hash", "is required with a new detail_uri: the SHA-256 of the bytes that it serves.")
		}
	}
	set(&terms.DetailHash, o.DetailHash)
	if terms.DetailURI == "" {
		if terms.DetailHash = receipt.Sum(nil); o.DetailHash != nil && *o.DetailHash != terms.DetailHash {
			return fault.Invalid("detail_hash", "needs a detail_uri.")
		}
	}
	return nil
}

// set applies an argument if it was given.
func set[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

type postAdvertArguments struct {
	kit.Payer
	DID             records.DID     `json:"did"`
	Capability      string          `json:"capability_id"`
	Model           string          `json:"model"`
	Endpoint        string          `json:"endpoint_url" doc:"The https URL under which the supplier serves jobs"`
	MaxOutputTokens uint64          `json:"max_output_tokens"`
	MaxProcessingMS uint64          `json:"max_processing_ms" doc:"60001 to 86400000"`
	Price           amount.Lovelace `json:"price_lovelace"`
	SupplierBond    amount.Lovelace `json:"supplier_bond_lovelace" doc:"The buyer funds it and the supplier keeps it, so it adds to the price"`
	BuyerBond       amount.Lovelace `json:"buyer_bond_lovelace" doc:"Returned to a buyer who accepts in time"`
	Supplier        kit.Key         `json:"supplier_key_hash,omitzero" doc:"By default the key of changeAddress"`
	advertOptions
}

type builtAdvert struct {
	kit.Built
	Advert  cardano.OutRef  `json:"advert_ref" doc:"Where the advert will be"`
	Deposit amount.Lovelace `json:"deposit_lovelace"`
}

func (b builtAdvert) Text() string {
	return b.Render(row("Advert ref", b.Advert.String()), row("Deposit", b.Deposit.String()))
}

func (m *Market) postAdvert(ctx context.Context, in postAdvertArguments) (builtAdvert, error) {
	d, err := m.deployment(ctx)
	if err != nil {
		return builtAdvert{}, err
	}
	key, err := in.Key()
	if err != nil {
		return builtAdvert{}, err
	}
	a := advert{place: place{contract: d.Advert}, Advert: records.Advert{
		Supplier: cmp.Or(cardano.Hash28(in.Supplier), key), Agent: in.DID.Name, Capability: in.Capability, Model: in.Model, Endpoint: in.Endpoint,
		MaxOutputTokens: in.MaxOutputTokens, MaxProcessingMS: in.MaxProcessingMS, Price: in.Price, SupplierBond: in.SupplierBond, BuyerBond: in.BuyerBond,
	}}
	out, err := m.publish(ctx, d, in.Payer, a, in.advertOptions)
	if err == nil && a.Supplier != key {
		out.NextStep += " Koios cannot show who signed a post that another wallet funded, so the advert is listed here only after one vector_build_marketplace_advert_update."
	}
	return out, err
}

type updateAdvertArguments struct {
	kit.Payer
	Advert          cardano.OutRef   `json:"advert_ref"`
	Capability      *string          `json:"capability_id,omitzero"`
	Model           *string          `json:"model,omitzero"`
	Endpoint        *string          `json:"endpoint_url,omitzero"`
	MaxOutputTokens *uint64          `json:"max_output_tokens,omitzero"`
	MaxProcessingMS *uint64          `json:"max_processing_ms,omitzero"`
	Price           *amount.Lovelace `json:"price_lovelace,omitzero"`
	SupplierBond    *amount.Lovelace `json:"supplier_bond_lovelace,omitzero"`
	BuyerBond       *amount.Lovelace `json:"buyer_bond_lovelace,omitzero"`
	Status          string           `json:"status,omitzero" enum:"Active,Retired" doc:"Retired pauses the advert and keeps its deposit"`
	advertOptions
}

// restates reports whether the arguments leave nothing of the old terms.
func (in updateAdvertArguments) restates(old advert) bool {
	return in.Capability != nil && in.Model != nil && in.Endpoint != nil && in.MaxOutputTokens != nil && in.MaxProcessingMS != nil &&
		in.Price != nil && in.SupplierBond != nil && in.BuyerBond != nil && (old.DetailURI == "" || in.DetailURI != nil)
}

func (m *Market) updateAdvert(ctx context.Context, in updateAdvertArguments) (builtAdvert, error) {
	d, a, err := m.advertAt(ctx, in.Advert)
	if err != nil {
		return builtAdvert{}, err
	}
	if a.contract != d.Advert {
		return builtAdvert{}, fault.New(CodeWrongState, "advert %s belongs to the first marketplace. Retire it, and post a new one.", in.Advert)
	}
	// An update carries the supplier's signature, which would make a forger's terms authentic.
	if !in.restates(a) {
		if err := m.learnAuthors(ctx, a); err != nil {
			return builtAdvert{}, err
		}
		if problem := m.authorship(a); problem != nil {
			return builtAdvert{}, fault.New(CodeNotListed, "the terms of advert %s cannot be carried over: %v To update it all the same, give every term.", in.Advert, problem)
		}
	}
	set(&a.Capability, in.Capability)
	set(&a.Model, in.Model)
	set(&a.Endpoint, in.Endpoint)
	set(&a.MaxOutputTokens, in.MaxOutputTokens)
	set(&a.MaxProcessingMS, in.MaxProcessingMS)
	set(&a.Price, in.Price)
	set(&a.SupplierBond, in.SupplierBond)
	set(&a.BuyerBond, in.BuyerBond)
	if in.Status != "" {
		a.Retired = in.Status == statusRetired
	}
	return m.publish(ctx, d, in.Payer, a, in.advertOptions)
}

// publish builds an advert, in place of the output that it was read from, if any.
func (m *Market) publish(ctx context.Context, d deployment, payer kit.Payer, a advert, options advertOptions) (out builtAdvert, err error) {
	if err := cmp.Or(options.setDetail(&a.Advert), d.checkTerms(a.Advert)); err != nil {
		return out, err
	}
	isUpdate := !a.utxo.Address.IsZero()
	query, deposit, verb := Query(payer, d.Advert), defaultDeposit, "Posts"
	if isUpdate {
		query, deposit, verb = Query(payer, d.Advert, a.utxo.Ref), a.utxo.Value.Coin, "Updates"
	}
	found, err := m.readAgents(ctx, query, a)
	if err != nil {
		return out, err
	}
	interval := options.Interval(found.Env)
	if !a.Retired {
		if _, err := fitAgent(found, a.Agent, a.Supplier, a.Capability, interval.Span); err != nil {
			return out, err
		}
	}
	a.AdvertisedAt = max(a.AdvertisedAt, records.At(found.Now()))
	output := txbuild.AtLeastMinimum(found.Params, cardano.Output{Address: d.Advert.Address(), Value: cardano.Value{Coin: deposit}, Datum: records.Encode(a.Advert)})
	set(&output.Value.Coin, options.Deposit)
	intent := txbuild.Intent{Outputs: []cardano.Output{output}, Signers: []cardano.Hash28{a.Supplier}}
	interval.Bound(&intent)
	summary := fmt.Sprintf("%s an advert of %s for %s, served at %s. A job costs its buyer %s.", verb, records.Canonical(a.Agent), quote(a.Capability), quote(a.Endpoint), a.Cost())
	if isUpdate {
		intent.Spends = []txbuild.Spend{{UTxO: a.utxo, Redeemer: records.UpdateAdvertRedeemer()}}
		out.Built, err = m.spend(ctx, found.Snapshot, payer, intent, "advert", a.contract, summary)
	} else if err = m.rehearseRetiring(ctx, found.Snapshot, payer, intent, a); err == nil {
		out.Built, err = m.kit.Build(ctx, found.Snapshot, payer, intent, summary)
	}
	if err != nil {
		return out, err
	}
	out.AddRole(a.Supplier, roleSupplier)
	out.Advert, out.Deposit = cardano.OutRef{TxHash: out.TxHash}, output.Value.Coin
	if isUpdate || isPayer(a.Supplier, payer) {
		m.authentic.Add(out.Advert, true) // as Koios will show, some minutes later
	}
	return out, nil
}

func (a advert) retirement(env ledger.Env, payer kit.Payer, validity kit.Validity) txbuild.Intent {
	intent := txbuild.Intent{Spends: []txbuild.Spend{{UTxO: a.utxo, Redeemer: records.RetireAdvertRedeemer()}}, Signers: []cardano.Hash28{a.Supplier}}
	pay(&intent, env, payer, cardano.Output{Address: addressOf(a.Supplier, payer), Value: a.utxo.Value})
	validity.Interval(env).Bound(&intent)
	return intent
}

func (m *Market) rehearseRetiring(ctx context.Context, snapshot *view.Snapshot, payer kit.Payer, post txbuild.Intent, a advert) error {
	rehearsal, err := m.kit.Rehearse(ctx, snapshot, payer, post)
	if err != nil {
		return err
	}
	a.utxo = rehearsal.Lock
	intent := a.retirement(snapshot.Env, payer, usualValidity)
	if err := kit.AddScripts(ctx, m.scripts, snapshot, &intent, a.contract); err != nil {
		return err
	}
	_, err = rehearsal.Try(ctx, "retiring the advert", snapshot.Env, intent)
	return err
}

type retireAdvertArguments struct {
	kit.Payer
	Advert cardano.OutRef `json:"advert_ref"`
	kit.Validity
}

func (m *Market) retireAdvert(ctx context.Context, in retireAdvertArguments) (kit.Built, error) {
	_, a, err := m.advertAt(ctx, in.Advert)
	if err != nil {
		return kit.Built{}, err
	}
	snapshot, err := m.kit.View(ctx, Query(in.Payer, a.contract, in.Advert))
	if err != nil {
		return kit.Built{}, err
	}
	summary := fmt.Sprintf("Retires advert %s for %s, and returns %s to its supplier.", in.Advert, quote(a.Capability), kit.Describe(a.utxo.Value))
	built, err := m.spend(ctx, snapshot, in.Payer, a.retirement(snapshot.Env, in.Payer, in.Validity), "advert", a.contract, summary)
	built.AddRole(a.Supplier, roleSupplier)
	return built, err
}
