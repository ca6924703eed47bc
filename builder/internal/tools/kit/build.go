package kit

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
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
func (p Payer) Query(others ...cardano.Address) view.Query {
	return view.Query{Addresses: append(p.ChangeAddress.Wallet(), others...)}
}

// Wallet gathers what the payer can spend, from a view that has the payer's Query.
func (k *Kit) Wallet(ctx context.Context, snapshot *view.Snapshot, payer Payer) (txbuild.Wallet, error) {
	wallet := txbuild.Wallet{Address: payer.ChangeAddress, UTxOs: snapshot.At(payer.ChangeAddress.Wallet()...)}
	if _, err := payer.Key(); err != nil {
		return wallet, err
	}
	var err error
	wallet.Avoid, err = k.journal.Recent(ctx, tool.CallerOf(ctx).ID)
	if incoming := snapshot.Incoming(payer.ChangeAddress, wallet.UTxOs); len(incoming) > 0 {
		wallet.Avoid = slices.Concat([][]cardano.OutRef{incoming}, wallet.Avoid)
	}
	return wallet, err
}

// Draft balances an intent without remembering it, as a simulation.
func (k *Kit) Draft(ctx context.Context, snapshot *view.Snapshot, payer Payer, intent txbuild.Intent) (*txbuild.Tx, error) {
	wallet, err := k.Wallet(ctx, snapshot, payer)
	if err != nil {
		return nil, err
	}
	return txbuild.Build(ctx, snapshot.Env, intent, wallet)
}

// Build balances an intent and keeps the transaction until its witnesses arrive.
// The summary says in one sentence what it does.
func (k *Kit) Build(ctx context.Context, snapshot *view.Snapshot, payer Payer, intent txbuild.Intent, summary string) (Built, error) {
	tx, err := k.Draft(ctx, snapshot, payer, intent)
	if err != nil {
		return Built{}, err
	}
	record := journal.Record{Hash: tx.Hash, CBOR: tx.CBOR, ValidUntil: tx.ValidUntil, SeenAt: snapshot.Slot}
	var uses []cardano.OutRef
	for _, utxo := range tx.Inputs {
		record.Inputs = append(record.Inputs, snapshot.Input(utxo))
		uses = append(uses, utxo.Ref)
	}
	for _, utxo := range tx.Collateral {
		uses = append(uses, utxo.Ref)
	}
	for _, utxo := range slices.Concat(tx.Collateral, intent.References) {
		if !snapshot.IsWaiting(utxo.Ref.TxHash) {
			record.Reads = append(record.Reads, utxo.Ref)
		}
	}
	return Built{
		Summary: summary, TxHash: tx.Hash, TxBody: tx.Body, TxCBOR: tx.CBOR, Fee: tx.Fee,
		ExpiresAt: tool.Time(snapshot.Timeline.Time(tx.ValidUntil)), Signers: SignersOf(tx.Signers), NextStep: howToSign(tx.Signers), Tx: tx,
	}, k.journal.SaveBuilt(ctx, tool.CallerOf(ctx).ID, record, uses)
}
