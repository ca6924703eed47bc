package wallet

import (
	"context"
	"fmt"
	"math/big"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/blueprint"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// detail bounds what one row shows, so that no single output can fill a page.
type detail struct{ tokens, datumBytes int }

var (
	inList = detail{tokens: 5, datumBytes: 256}
	alone  = detail{tokens: 200, datumBytes: 16 << 10}
)

type utxoRow struct {
	Ref        cardano.OutRef  `json:"utxo"`
	Address    cardano.Address `json:"address,omitzero" doc:"Left out where it is the address asked about"`
	Lovelace   amount.Lovelace `json:"lovelace"`
	TokenCount int             `json:"tokenCount,omitzero"`
	Tokens     []holding       `json:"tokens,omitempty"`
	Datum      cardano.Hex     `json:"datum,omitzero" doc:"Inline, as CBOR; a long one shows only with limit 1"`
	DatumJSON  string          `json:"datumJson,omitempty" doc:"By field name if the script's blueprint was given, or else in cardano-cli's form"`
	DatumSize  int             `json:"datumSize,omitzero"`
	DatumHash  cardano.Hash32  `json:"datumHash,omitzero"`
	Script     cardano.Hash28  `json:"referenceScript,omitzero"`
	Pending    bool            `json:"pending,omitzero"`
}

func newUTxORow(utxo cardano.UTxO, show detail) utxoRow {
	tokens := utxo.Value.Tokens
	row := utxoRow{Ref: utxo.Ref, Address: utxo.Address, Lovelace: utxo.Value.Coin, TokenCount: len(tokens), DatumSize: len(utxo.Datum), DatumHash: utxo.DatumHash}
	for _, token := range tokens[:min(len(tokens), show.tokens)] {
		row.Tokens = append(row.Tokens, newHolding(token.Asset, new(big.Int).SetUint64(uint64(token.Quantity))))
	}
	if len(utxo.Datum) <= show.datumBytes {
		row.Datum = utxo.Datum
		row.showDatumAs(blueprint.Type{})
	}
	if utxo.Script != nil {
		row.Script = utxo.Script.Hash()
	}
	return row
}

// showDatumAs leaves the row as it is if its datum does not fit the type.
func (r *utxoRow) showDatumAs(expected blueprint.Type) {
	if r.Datum == nil {
		return
	}
	if shown, err := expected.Show(r.Datum); err == nil {
		r.DatumJSON = shown
	}
}

func (r utxoRow) write(text *strings.Builder, number int) {
	fmt.Fprintf(text, "%d. %s - %s", number, r.Ref, r.Lovelace)
	if r.TokenCount > 0 {
		fmt.Fprintf(text, " + %d token(s)", r.TokenCount)
	}
	text.WriteString("\n")
	line := func(shown bool, format string, value fmt.Stringer) {
		if shown {
			fmt.Fprintf(text, "   "+format+"\n", value)
		}
	}
	line(!r.Address.IsZero(), "Address: %s", r.Address)
	for _, token := range r.Tokens {
		line(true, "%s", token)
	}
	line(r.Datum != nil, "Datum: %s", r.Datum)
	if r.DatumJSON != "" {
		fmt.Fprintf(text, "   As JSON: %s\n", r.DatumJSON)
	}
	line(!r.DatumHash.IsZero(), "Datum hash: %s", r.DatumHash)
	line(!r.Script.IsZero(), "Reference script: %s", r.Script)
	line(r.Pending, "Pending: %s is not in a block yet", r.Ref.TxHash)
	if r.TokenCount > len(r.Tokens) || r.DatumSize > len(r.Datum) {
		text.WriteString("   Some tokens or a long datum are not shown: vector_get_utxos with limit 1 shows them.\n")
	}
}

type utxoList struct {
	Address  cardano.Address `json:"address"`
	Lovelace coinSum         `json:"lovelace" doc:"In all pages"`
	UTxOs    []utxoRow       `json:"utxos"`
	tool.Page
}

func (t tools) utxos(ctx context.Context, in addressPage) (utxoList, error) {
	snapshot, err := t.View(ctx, view.Query{Addresses: in.Address.Wallet()})
	if err != nil {
		return utxoList{}, err
	}
	all := snapshot.At(in.Address.Wallet()...)
	show := inList
	if in.Limit == 1 {
		show = alone
	}
	var contract blueprint.Contract
	if hash, isScript := in.Address.PaymentScript(); isScript {
		contract, _ = t.Recall(ctx, hash)
	}
	out := utxoList{Address: in.Address, Lovelace: sumCoin(all)}
	out.UTxOs, out.Page = tool.PaginateWithin(all, in.Paging, func(utxo cardano.UTxO) utxoRow {
		row := newUTxORow(utxo, show)
		if contract.DatumSchema != nil {
			row.showDatumAs(contract.TypeOf(contract.DatumSchema))
		}
		row.Pending = snapshot.IsWaiting(utxo.Ref.TxHash)
		if row.Address == in.Address {
			row.Address = cardano.Address{}
		}
		return row
	})
	return out, nil
}

func (l utxoList) Text() string {
	if l.Total == 0 {
		return fmt.Sprintf("No UTxOs found at %s.\n", l.Address)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# UTxOs of %s\n\nTotal: %d UTxO(s), holding %s\n\n", l.Address, l.Total, l.Lovelace)
	for i, row := range l.UTxOs {
		row.write(&text, l.Offset+i+1)
	}
	return text.String() + l.Footer()
}
