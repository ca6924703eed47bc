package backend

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// Payer is embedded in the arguments of every build tool.
type Payer struct {
	ChangeAddress cardano.Address `json:"changeAddress"`
}

// Key returns the payment key that will sign.
func (p Payer) Key() (cardano.Hash28, error) {
	key, ok := p.ChangeAddress.PaymentKey()
	if !ok {
		return key, fault.Invalid("changeAddress", "must be a wallet's addr1 address, not a script's or a Byron one. Get it from vector_signer_get_address.")
	}
	return key, nil
}

// Query asks for the payer's wallet, beside any other addresses.
func (p Payer) Query(others ...cardano.Address) Query {
	return Query{Addresses: append(p.ChangeAddress.Wallet(), others...)}
}

// Wallet gathers what the payer can spend, from a view that has the payer's Query.
func (b *Backend) Wallet(ctx context.Context, view *View, payer Payer) (txbuild.Wallet, error) {
	wallet := txbuild.Wallet{Address: payer.ChangeAddress, UTxOs: view.At(payer.ChangeAddress.Wallet()...)}
	if _, err := payer.Key(); err != nil {
		return wallet, err
	}
	var err error
	wallet.Avoid, err = b.Pending.Recent(ctx, journal.Caller(ctx))
	if incoming := view.incoming(payer.ChangeAddress, wallet.UTxOs); len(incoming) > 0 {
		wallet.Avoid = slices.Concat([][]cardano.OutRef{incoming}, wallet.Avoid)
	}
	return wallet, err
}

// incoming lists those of a wallet's UTxOs that others' pending transactions pay it.
// The sender can still take one back, and with it whatever was built on it.
func (v *View) incoming(address cardano.Address, utxos []cardano.UTxO) (refs []cardano.OutRef) {
	if len(v.Waiting) == 0 {
		return nil
	}
	own, foreign := map[journal.Key]bool{}, map[cardano.Hash32]bool{}
	for _, part := range address.Wallet() {
		own[journal.AddressKey(part)] = true
	}
	for _, record := range v.Waiting {
		foreign[record.Hash] = !slices.ContainsFunc(record.Inputs, func(input journal.Input) bool { return own[input.Holder] })
	}
	for _, utxo := range utxos {
		if foreign[utxo.Ref.TxHash] {
			refs = append(refs, utxo.Ref)
		}
	}
	return refs
}

// Draft balances an intent without remembering it, as a simulation.
func (b *Backend) Draft(ctx context.Context, view *View, payer Payer, intent txbuild.Intent) (*txbuild.Tx, error) {
	wallet, err := b.Wallet(ctx, view, payer)
	if err != nil {
		return nil, err
	}
	return txbuild.Build(ctx, view.Env, intent, wallet)
}

// Build balances an intent and keeps the transaction until its witnesses arrive.
// The summary says in one sentence what it does.
func (b *Backend) Build(ctx context.Context, view *View, payer Payer, intent txbuild.Intent, summary string) (Built, error) {
	tx, err := b.Draft(ctx, view, payer, intent)
	if err != nil {
		return Built{}, err
	}
	record := journal.Record{Hash: tx.Hash, CBOR: tx.CBOR, ValidUntil: tx.ValidUntil, SeenAt: view.Slot}
	var uses []cardano.OutRef
	for _, utxo := range tx.Inputs {
		record.Inputs = append(record.Inputs, view.input(utxo))
		uses = append(uses, utxo.Ref)
	}
	for _, utxo := range tx.Collateral {
		uses = append(uses, utxo.Ref)
	}
	for _, utxo := range slices.Concat(tx.Collateral, intent.References) {
		if !view.IsWaiting(utxo.Ref.TxHash) {
			record.Reads = append(record.Reads, utxo.Ref)
		}
	}
	return Built{
		Summary: summary, TxHash: tx.Hash, TxBody: tx.Body, TxCBOR: tx.CBOR, Fee: tx.Fee,
		ExpiresAt: tool.Time(view.Timeline.Time(tx.ValidUntil)), NextStep: nextStep, Tx: tx,
	}, b.Pending.SaveBuilt(ctx, journal.Caller(ctx), record, uses)
}

func (v *View) input(utxo cardano.UTxO) journal.Input {
	return journal.Input{Ref: utxo.Ref, Holder: journal.AddressKey(utxo.Address), Unconfirmed: v.IsWaiting(utxo.Ref.TxHash)}
}

const nextStep = "Nothing is sent yet. Pass txBody and txHash to vector_signer_sign, then txHash and its witness to vector_submit_transaction."

// Built is embedded in the result of every build tool.
type Built struct {
	Summary   string          `json:"summary"`
	TxHash    cardano.Hash32  `json:"txHash"`
	TxBody    cardano.Hex     `json:"txBody"`
	TxCBOR    cardano.Hex     `json:"txCbor"`
	Fee       amount.Lovelace `json:"fee" doc:"Lovelace"`
	ExpiresAt tool.Time       `json:"expiresAt"`
	NextStep  string          `json:"nextStep"`
	Tx        *txbuild.Tx     `json:"-"`
}

// Row is one labelled line of a result's text. Strangers' text must be quoted.
type Row struct{ Label, Value string }

// Rows writes "**Label:** value" lines, leaving out those without a value.
func Rows(rows ...Row) string {
	var text strings.Builder
	for _, row := range rows {
		if row.Value != "" {
			text.WriteString("**" + row.Label + ":** " + row.Value + "\n")
		}
	}
	return text.String()
}

// Text is the result of a tool that has no rows of its own.
func (b Built) Text() string { return b.Render() }

// Render writes a tool's own rows, then what all builds share.
func (b Built) Render(rows ...Row) string {
	return fmt.Sprintf("# Unsigned Transaction\n\n%s\n\n%s**Estimated Fee:** %s\n**Expires:** %s\n**Tx Hash:** %s\n**Tx Body:** %s\n\n**Unsigned TX CBOR:**\n```\n%s\n```\n\n%s\n",
		b.Summary, Rows(rows...), b.Fee, b.ExpiresAt, b.TxHash, b.TxBody, b.TxCBOR, b.NextStep)
}
