package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/marketplace"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// Why a hire is refused before anything is locked.
const (
	CodeNoSupplier fault.Code = "no_supplier"
	CodeOverPrice  fault.Code = "over_max_price"
)

// What maxPrice must leave for fees. Each is a little above what the deployed validators need.
const (
	postFee      amount.Lovelace = 200_000
	vaultPostFee amount.Lovelace = 500_000
	settleFee    amount.Lovelace = 400_000
)

const (
	walletKey = "wallet"
	// maxDelegates is how many of the signer's delegate keys are tried for a vault.
	maxDelegates = 100
)

// advert is what the marketplace's tools say of one.
type advert struct {
	Ref        cardano.OutRef    `json:"advert_ref"`
	Capability string            `json:"capability_id"`
	Agent      records.DID       `json:"agent_did"`
	Lock       amount.Lovelace   `json:"lock_lovelace"`
	Liveness   supplier.Liveness `json:"status"`
	// A list of suppliers lacks the rest.
	Listed          bool           `json:"listed"`
	Problem         string         `json:"problem"`
	Supplier        cardano.Hash28 `json:"supplier_pkh"`
	PublicKey       string         `json:"supplier_pub_key_hex"`
	MaxOutputTokens uint64         `json:"max_output_tokens"`
}

// prepare chooses a supplier, checks it, and writes the job as that supplier takes it.
func (b *Buyer) prepare(ctx context.Context, in hireArguments, input supplier.Input) (o order, err error) {
	o.MaxPrice, o.Advert = in.MaxPrice.Lovelace(), in.Advert
	fees := postFee + settleFee
	if in.Vault != "" {
		fees = vaultPostFee + settleFee
		if o.Delegation, o.DelegateKey, err = b.delegationOf(ctx, in.Vault); err != nil {
			return o, err
		}
	}
	if in.Capability != "" {
		if o.Advert, err = b.cheapest(ctx, in.Capability, o.MaxPrice, fees); err != nil {
			return o, err
		}
	}
	a, err := courier.AskPatiently[advert](ctx, b.Builder, readTool+"get_supplier", struct {
		Advert cardano.OutRef `json:"advert_ref"`
		Detail bool           `json:"with_detail"`
	}{Advert: o.Advert})
	switch {
	case err != nil:
		return o, err
	case !a.Listed:
		return o, fault.New(marketplace.CodeNotListed, "advert %s must not be hired: %s", o.Advert, untrusted.Clean(a.Problem, 2*shownReason))
	case a.Lock+fees > o.MaxPrice:
		return o, overPrice(o.MaxPrice, a.Lock, fees)
	case a.Liveness == supplier.Offline:
		return o, fault.New(CodeNoSupplier, "the supplier of advert %s does not answer. Nothing was locked.", o.Advert)
	}
	o.Capability, o.Agent, o.Supplier, o.PublicKey = a.Capability, a.Agent, a.Supplier, a.PublicKey
	o.Job, err = supplier.NewJob(a.Capability, a.MaxOutputTokens, input)
	return o, inOwnWords(err)
}

func overPrice(maxPrice, lock, fees amount.Lovelace) error {
	return fault.New(CodeOverPrice, "maxPrice is %s, and this job puts %s at risk: %s locked, bonds included, and %s for fees. Nothing was locked.", maxPrice, lock+fees, lock, fees)
}

// inOwnWords renames the arguments of the step-by-step tools in a job's fault.
func inOwnWords(err error) error {
	if err == nil {
		return nil
	}
	f := failureOf(err)
	f.Message = strings.NewReplacer("payload", "prompt", "request:", "options:", "request.", "options.", "a file, or image_b64", "give its path in image").Replace(f.Message)
	return f.asError()
}

// cheapest prefers a supplier that has not let a hire down lately, and then one that is free.
func (b *Buyer) cheapest(ctx context.Context, capability string, maxPrice, fees amount.Lovelace) (cardano.OutRef, error) {
	all, err := listAll(ctx, b.client, readTool+"list_suppliers", func(paging tool.Paging) supplierQuery {
		return supplierQuery{Capability: capability, Paging: paging}
	}, func(page supplierPage) ([]advert, int) { return page.Suppliers, page.Next })
	if err != nil {
		return cardano.OutRef{}, err
	}
	offered := len(all)
	alive := slices.DeleteFunc(all, func(a advert) bool { return a.Liveness != supplier.Free && a.Liveness != supplier.Working })
	if len(alive) == 0 {
		return cardano.OutRef{}, fault.New(CodeNoSupplier, "%s has %d adverts, and no supplier that answers. vector_marketplace_list_suppliers shows what is on offer.", untrusted.Quote(capability, 65), offered)
	}
	least := slices.MinFunc(alive, func(a, b advert) int { return cmp.Compare(a.Lock, b.Lock) }).Lock
	if alive = slices.DeleteFunc(alive, func(a advert) bool { return a.Lock+fees > maxPrice }); len(alive) == 0 {
		return cardano.OutRef{}, overPrice(maxPrice, least, fees)
	}
	const remembered = 7 * 24 * time.Hour
	letDowns, err := b.letDowns.Prefixed(ctx, "")
	lately := map[records.DID]bool{}
	for _, l := range letDowns {
		lately[l.Agent] = time.Since(l.At) < remembered
	}
	rank := func(a advert) (rank int) {
		if lately[a.Agent] {
			rank += 2
		}
		if a.Liveness == supplier.Working {
			rank++
		}
		return rank
	}
	return slices.MinFunc(alive, func(a, b advert) int { return rank(a) - rank(b) }).Ref, err
}

type supplierQuery struct {
	Capability string `json:"capability_id"`
	OnlyFree   bool   `json:"only_free"`
	tool.Paging
}

type supplierPage struct {
	Suppliers []advert `json:"suppliers"`
	Next      int      `json:"nextOffset"`
}

// listAll reads every page of a list.
func listAll[Query, Page, Row any](ctx context.Context, c client, name string, query func(tool.Paging) Query, rows func(Page) ([]Row, int)) (all []Row, err error) {
	const pageSize, maxRows = 50, 10_000
	for paging := (tool.Paging{Limit: pageSize}); ; {
		page, err := courier.AskPatiently[Page](ctx, c.Builder, name, query(paging))
		found, next := rows(page)
		if all = append(all, found...); err != nil || next <= paging.Offset || next > maxRows {
			return all, err
		}
		paging.Offset = next
	}
}

type vaultQuery struct {
	Ref        cardano.OutRef `json:"vault_ref,omitzero"`
	Delegation cardano.Hash32 `json:"delegation,omitzero"`
}

type vault struct {
	vaultQuery
	DelegateKey cardano.Hash28  `json:"delegate_key"`
	Available   amount.Lovelace `json:"available_lovelace"`
	Problem     string          `json:"problem"`
}

// findVault gives the one that can pay most.
func (b *Buyer) findVault(ctx context.Context, query vaultQuery) (vault, error) {
	found, err := courier.AskPatiently[struct {
		Vaults []vault `json:"vaults"`
	}](ctx, b.Builder, "vector_get_vault", query)
	if err != nil {
		return vault{}, err
	}
	problem := "none is live"
	usable := slices.DeleteFunc(found.Vaults, func(v vault) bool {
		problem = cmp.Or(v.Problem, problem)
		return v.DelegateKey == cardano.Hash28{}
	})
	if len(usable) == 0 {
		return vault{}, fault.Invalid("vault", "no such vault can pay: %s", untrusted.Clean(problem, shownReason))
	}
	return slices.MaxFunc(usable, func(a, b vault) int { return cmp.Compare(a.Available, b.Available) }), nil
}

// delegationOf gives a vault's delegation, which unlike its output stays the same as it
// pays, and the name of the signer's key that may use it.
func (b *Buyer) delegationOf(ctx context.Context, name string) (delegation cardano.Hash32, key string, err error) {
	var query vaultQuery
	if query.Ref.UnmarshalText([]byte(name)) != nil && query.Delegation.UnmarshalText([]byte(name)) != nil {
		return delegation, "", fault.Invalid("vault", "must be a delegation's id, or a vault_ref.")
	}
	v, err := b.findVault(ctx, query)
	if err != nil {
		return delegation, "", err
	}
	key = walletKey
	for n := range maxDelegates + 1 {
		held, err := b.publicKey(ctx, key)
		if err != nil || held.Hash == v.DelegateKey {
			return v.Delegation, key, err
		}
		key = fmt.Sprintf("delegate-%d", n)
	}
	return delegation, "", fault.Invalid("vault", "only key %s can pay from it. That is neither the signer's wallet key nor one of its first %d delegate keys.", v.DelegateKey, maxDelegates)
}

type publicKey struct {
	Key  cardano.Hex    `json:"publicKey"`
	Hash cardano.Hash28 `json:"keyHash"`
}

func (c client) publicKey(ctx context.Context, name string) (publicKey, error) {
	return courier.Ask[publicKey](ctx, c.Signer, "vector_signer_get_public_key", struct {
		Key string `json:"key"`
	}{name})
}
