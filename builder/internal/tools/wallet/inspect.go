package wallet

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type inspectQuery struct {
	Address string `json:"address"`
}

type inspection struct {
	Valid    bool                `json:"valid"`
	Problem  string              `json:"problem,omitempty"`
	Address  cardano.Address     `json:"address,omitzero"`
	Kind     cardano.AddressKind `json:"kind,omitempty"`
	IsScript bool                `json:"isScript"`
	Activity *activity           `json:"activity,omitzero"`
	Warnings []string            `json:"warnings,omitempty"`
}

type activity struct {
	Lovelace     coinSum   `json:"lovelace"`
	UTxOs        int       `json:"utxoCount"`
	Transactions *int      `json:"transactionCount,omitzero" doc:"Left out if the history could not be counted"`
	FirstSeen    tool.Time `json:"firstSeen,omitzero"`
	LastSeen     tool.Time `json:"lastSeen,omitzero"`
}

func (t tools) inspect(ctx context.Context, in inspectQuery) (inspection, error) {
	var address cardano.Address
	problem := address.UnmarshalText([]byte(in.Address))
	if problem == nil {
		return t.inspectValid(ctx, address)
	}
	return inspection{Problem: "It " + problem.Error() + ".", Kind: address.Kind()}, nil
}

// inspectValid looks at exactly this address, not its wallet: a lookalike that shares
// a payment key must not borrow another address's past.
func (t tools) inspectValid(ctx context.Context, address cardano.Address) (inspection, error) {
	var (
		oldest, newest chain.History
		index          errgroup.Group
	)
	query := chain.HistoryQuery{Addresses: []cardano.Address{address}, Limit: 1}
	index.Go(func() (err error) { newest, err = t.AddressTxs(ctx, query); return err })
	index.Go(func() (err error) {
		oldest, err = t.AddressTxs(ctx, chain.HistoryQuery{Addresses: query.Addresses, Limit: 1, OldestFirst: true})
		return err
	})
	utxos, err := t.ConfirmedAt(ctx, address)
	indexErr := index.Wait()
	if err != nil {
		return inspection{}, err
	}
	out := inspection{Valid: true, Address: address, Kind: address.Kind(), Activity: &activity{Lovelace: sumCoin(utxos), UTxOs: len(utxos)}}
	if _, out.IsScript = address.PaymentScript(); out.IsScript {
		out.Warnings = append(out.Warnings, "A script guards this address. A payment without the datum that it expects may be lost.")
	}
	switch {
	case indexErr != nil:
		out.Warnings = append(out.Warnings, "Its history could not be read: "+indexErr.Error())
	case len(oldest.Txs) > 0 && len(newest.Txs) > 0:
		out.Activity.FirstSeen, out.Activity.LastSeen = tool.Time(oldest.Txs[0].Time), tool.Time(newest.Txs[0].Time)
		if !newest.AtLeast {
			out.Activity.Transactions = &newest.Total
		}
	case len(utxos) > 0:
		out.Warnings = append(out.Warnings, "It holds funds, but the index lists none of its transactions yet, so it may be only minutes old. Confirm it with the payee.")
	default:
		out.Activity.Transactions = new(0)
		out.Warnings = append(out.Warnings, "It has no transactions on this chain. Confirm it with the payee, or send a small amount first.")
	}
	return out, nil
}

func (i inspection) Text() string {
	if !i.Valid {
		return "Valid: No\n" + i.Problem + "\n"
	}
	var text strings.Builder
	guard := "key"
	if i.IsScript {
		guard = "script"
	}
	fmt.Fprintf(&text, "# Address %s\n\nValid: Yes\nKind: %s, guarded by a %s\nBalance: %s in %d UTxO(s)\n", i.Address, i.Kind, guard, i.Activity.Lovelace, i.Activity.UTxOs)
	if count := i.Activity.Transactions; count != nil {
		fmt.Fprintf(&text, "Transactions: %d\n", *count)
	}
	if !i.Activity.FirstSeen.IsZero() {
		fmt.Fprintf(&text, "First seen: %s\nLast seen: %s\n", i.Activity.FirstSeen, i.Activity.LastSeen)
	}
	for _, warning := range i.Warnings {
		text.WriteString("Warning: " + warning + "\n")
	}
	return text.String()
}
