package wallet

import (
	"context"
	"fmt"
	"math/big"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type addressPage struct {
	Address cardano.Address `json:"address"`
	tool.Paging
}

// holding is a quantity of a token, which across UTxOs may pass 64 bits.
type holding struct {
	Policy      cardano.Hash28 `json:"policyId"`
	NameHex     string         `json:"assetNameHex"`
	Name        string         `json:"assetName,omitempty" doc:"The name, if it is plain text, after any CIP-67 label. Anyone can mint any name."`
	Fingerprint string         `json:"fingerprint"`
	Quantity    string         `json:"quantity"`
	label       string
}

func newHolding(asset cardano.Asset, quantity *big.Int) holding {
	return holding{Policy: asset.Policy, NameHex: asset.NameHex(), Name: asset.NameText(), Fingerprint: asset.Fingerprint(), Quantity: quantity.String(), label: asset.Label()}
}

func (h holding) String() string {
	return fmt.Sprintf("%s %s (Policy: %s, name in hex: %s, %s)", h.Quantity, h.label, h.Policy, h.NameHex, h.Fingerprint)
}

// coinSum is a signed sum of lovelace: a decimal string in JSON, and AP3X in text.
type coinSum struct{ sum *big.Int }

func (c coinSum) MarshalText() ([]byte, error) { return c.sum.MarshalText() }

func (c coinSum) String() string { return amount.FormatBig(c.sum) }

func sumCoin(utxos []cardano.UTxO) coinSum {
	var tally cardano.Tally
	for _, utxo := range utxos {
		tally.Add(cardano.Value{Coin: utxo.Value.Coin})
	}
	return coinSum{&tally.Coin}
}

type balance struct {
	Address   cardano.Address `json:"address"`
	Lovelace  coinSum         `json:"lovelace" doc:"Confirmed"`
	Spendable coinSum         `json:"lovelaceAfterPending"`
	UTxOs     int             `json:"utxoCount"`
	Tokens    []holding       `json:"tokens"`
	tool.Page
}

func (t tools) balance(ctx context.Context, in addressPage) (balance, error) {
	snapshot, err := t.View(ctx, view.Query{Addresses: in.Address.Wallet()})
	if err != nil {
		return balance{}, err
	}
	var held cardano.Tally
	for _, utxo := range snapshot.Confirmed {
		held.Add(utxo.Value)
	}
	out := balance{Address: in.Address, Lovelace: coinSum{&held.Coin}, Spendable: sumCoin(snapshot.At(in.Address.Wallet()...)), UTxOs: len(snapshot.Confirmed)}
	assets, page := tool.Paginate(held.Assets(), in.Paging)
	out.Page = page
	for _, asset := range assets {
		out.Tokens = append(out.Tokens, newHolding(asset, held.Quantity(asset)))
	}
	return out, nil
}

func (b balance) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Balance of %s\n\nAP3X Balance: %s\nUTxO Count: %d\n", b.Address, b.Lovelace, b.UTxOs)
	if b.Spendable.sum.Cmp(b.Lovelace.sum) != 0 {
		fmt.Fprintf(&text, "Once pending transactions confirm: %s\n", b.Spendable)
	}
	if b.Total > 0 {
		fmt.Fprintf(&text, "\nToken Holdings (%d):\n", b.Total)
	}
	for _, token := range b.Tokens {
		fmt.Fprintf(&text, "%s\n", token)
	}
	return text.String() + b.Footer()
}
