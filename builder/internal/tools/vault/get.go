package vault

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type query struct {
	Vault      cardano.OutRef `json:"vault_ref,omitzero"`
	OwnerKey   kit.Key        `json:"owner_key_hash,omitzero" doc:"Or the owner's wallet address"`
	OwnerDID   records.DID    `json:"owner_did,omitzero"`
	Delegation cardano.Hash32 `json:"delegation,omitzero"`
	tool.Paging
}

func (q query) matches(v vault) bool {
	switch {
	case !q.Delegation.IsZero():
		return v.Delegation == q.Delegation
	case v.Owner.IsAgent:
		return !q.OwnerDID.IsZero() && v.Owner.Agent == q.OwnerDID.Name
	default:
		return q.OwnerDID.IsZero() && kit.Key(v.Owner.Key) == q.OwnerKey
	}
}

type vaultRow struct {
	Vault       cardano.OutRef  `json:"vault_ref"`
	State       string          `json:"state" enum:"Live,Returned"`
	Owner       string          `json:"owner"`
	Balance     amount.Lovelace `json:"balance_lovelace"`
	Delegation  cardano.Hash32  `json:"delegation,omitzero"`
	DelegateKey cardano.Hash28  `json:"delegate_key,omitzero"`
	Available   amount.Lovelace `json:"available_lovelace" doc:"The most that the next payment can be"`
	Spent       amount.Lovelace `json:"spent_lovelace,omitzero" doc:"In the present period"`
	PeriodEnds  tool.Time       `json:"period_ends,omitzero"`
	Problem     string          `json:"problem,omitzero" doc:"Why a Live vault cannot pay"`
}

type vaultList struct {
	Vaults []vaultRow `json:"vaults"`
	tool.Page
}

func (t *tools) get(ctx context.Context, in query) (out vaultList, err error) {
	given := []bool{in.Vault != cardano.OutRef{}, in.OwnerKey != kit.Key{}, !in.OwnerDID.IsZero(), !in.Delegation.IsZero()}
	if len(slices.DeleteFunc(given, func(isGiven bool) bool { return !isGiven })) != 1 {
		return out, fault.Invalid("vault_ref", "give exactly one of vault_ref, owner_key_hash, owner_did and delegation.")
	}
	vaults, err := t.find(ctx, in)
	if err != nil {
		return out, err
	}
	page, _ := tool.Paginate(vaults, in.Paging)
	var wanted identity.Wanted
	for _, v := range page {
		if !v.Returned {
			wanted.Delegations = append(wanted.Delegations, v.Delegation)
		}
	}
	found, err := t.identities.Read(ctx, wanted, view.Query{})
	if err != nil {
		return out, err
	}
	out.Vaults, out.Page = tool.PaginateWithin(vaults, in.Paging, func(v vault) vaultRow { return v.row(found) })
	return out, nil
}

// find lists the largest vaults first, and refunds last.
func (t *tools) find(ctx context.Context, in query) (vaults []vault, err error) {
	contracts, err := t.market.Contracts(ctx)
	if err != nil {
		return nil, err
	}
	if in.Vault != (cardano.OutRef{}) {
		return t.vaultsAt(ctx, contracts, cardano.Hash32{}, in.Vault)
	}
	snapshot, err := t.kit.View(ctx, view.Query{Addresses: []cardano.Address{contracts.Vault.Address()}})
	if err != nil {
		return nil, err
	}
	for _, utxo := range snapshot.At(contracts.Vault.Address()) {
		if v, err := vaultOf(contracts, utxo); err == nil && in.matches(v) {
			vaults = append(vaults, v)
		}
	}
	slices.SortStableFunc(vaults, func(a, b vault) int {
		return cmp.Or(strings.Compare(a.state(), b.state()), cmp.Compare(b.utxo.Value.Coin, a.utxo.Value.Coin))
	})
	return vaults, nil
}

func (v vault) state() string {
	if v.Returned {
		return "Returned"
	}
	return "Live"
}

func (v vault) row(found *identity.Records) vaultRow {
	row := vaultRow{Vault: v.utxo.Ref, State: v.state(), Owner: describeOwner(v.Owner), Balance: v.utxo.Value.Coin, Delegation: v.Delegation}
	if v.Returned {
		return row
	}
	span := kit.Validity{Minutes: 1}.Interval(found.Env).Span
	link, err := v.usable(found, span)
	if err != nil {
		row.Problem = err.Error()
		return row
	}
	limit := *link.Limit
	next := v.during(span, limit)
	row.DelegateKey, row.Spent = link.DelegateKey, next.Spent
	if next.Spent > 0 {
		row.PeriodEnds = kit.When(v.periodEnd(limit))
	}
	left := limit.Total - min(next.Spent, limit.Total)
	next.Spent = limit.Total // the longest that it can be written
	row.Available = min(limit.PerTx, left, v.spare(found.Params, next))
	return row
}

func (l vaultList) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Vaults (%d)\n\n", l.Total)
	for _, v := range l.Vaults {
		fmt.Fprintf(&text, "- %s: %s, %s, owned by %s.", v.Vault, v.State, v.Balance, v.Owner)
		switch {
		case v.Problem != "":
			fmt.Fprintf(&text, " Delegation %s cannot pay from it: %s", v.Delegation, v.Problem)
		case !v.Delegation.IsZero():
			fmt.Fprintf(&text, " Under delegation %s, key %s can pay up to %s now.", v.Delegation, v.DelegateKey, v.Available)
		}
		if v.Spent > 0 {
			fmt.Fprintf(&text, " It has spent %s in the period that ends at %s.", v.Spent, v.PeriodEnds)
		}
		text.WriteString("\n")
	}
	return text.String() + l.Footer()
}
