package markettest

import (
	"strconv"

	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// Terms are an advert's: a price of 2 AP3X, a supplier bond of 1 and a buyer bond of 1.5.
func (w *World) Terms() Args {
	return Args{
		"capability_id": Capability, "model": Model, "endpoint_url": w.Endpoint, "max_output_tokens": "0",
		"max_processing_ms": strconv.FormatInt(Processing.Milliseconds(), 10),
		"price_lovelace":    "2000000", "supplier_bond_lovelace": "1000000", "buyer_bond_lovelace": "1500000",
	}
}

// Advertise posts the supplier's advert, with any changes to its arguments.
func (w *World) Advertise(changes Args) cardano.OutRef {
	w.T.Helper()
	return w.Do("advert_post", w.Terms().With(Args{"did": w.Agent.String()}).With(changes), w.Supplier).AdvertRef
}

// Order asks an advert for the Payload.
func Order(advert cardano.OutRef) Args {
	return Args{"advert_ref": advert.String(), "payload": Payload}
}

// Post has the buyer post an escrow.
func (w *World) Post(advert cardano.OutRef) Built {
	w.T.Helper()
	return w.Do("post_escrow", Order(advert), w.Buyer)
}

// Escrow decodes an unspent one.
func (w *World) Escrow(ref cardano.OutRef) records.Escrow {
	escrow, err := records.Decode[records.Escrow](w.UTxO(ref).Datum)
	require.NoError(w.T, err)
	return escrow
}

// ClaimArgs are the supplier's for an Open escrow, whose advert and payload it takes on trust.
func (w *World) ClaimArgs(ref cardano.OutRef) Args {
	escrow := w.Escrow(ref)
	return On(w.Supplier, ref).With(Args{"advert_ref": escrow.Advert.String(), "prompt_hash": escrow.PromptHash.String()})
}

// Claim has the supplier claim an escrow. It gives an honest receipt for the result "Hello.".
func (w *World) Claim(ref cardano.OutRef) receipt.Receipt {
	w.T.Helper()
	escrow := w.Escrow(ref)
	w.Do("claim", w.ClaimArgs(ref), w.Supplier)
	return receipt.Receipt{
		PromptHash: escrow.PromptHash, ResponseHash: receipt.Sum([]byte("Hello.")), Model: Model, WallclockMS: 7,
		Supplier: escrow.Supplier, Escrow: ref, AgentDID: records.Canonical(escrow.Agent).String(),
	}
}

// Signed gives a receipt and the supplier's signature as arguments.
func (w *World) Signed(r receipt.Receipt) Args {
	message, err := r.Message()
	require.NoError(w.T, err)
	return Args{"escrow_ref": r.Escrow.String(), "receipt": string(message), "receipt_signature": w.Supplier.SignBytes(message).String()}
}

// Serve has the supplier claim and submit.
func (w *World) Serve(ref cardano.OutRef) (receipt.Receipt, Built) {
	w.T.Helper()
	r := w.Claim(ref)
	return r, w.Do("submit", w.Signed(r), w.Supplier)
}

// Put creates an output at a contract out of nothing, as any stranger could with a payment.
func (w *World) Put(contract network.Contract, coin amount.Lovelace, datum []byte) cardano.OutRef {
	w.T.Helper()
	ref := w.Create(cardano.Output{Address: contract.Address(), Value: cardano.Value{Coin: coin}, Datum: datum})[0].Ref
	if w.Golden != nil {
		w.Golden.Alias("a stranger's transaction", ref.TxHash[:])
	}
	return ref
}

// Run builds and confirms what no tool would, for a dishonest party.
func (w *World) Run(wallet testbed.Wallet, intent txbuild.Intent) cardano.Hash32 {
	w.T.Helper()
	ctx, payer := w.T.Context(), kit.Payer{ChangeAddress: wallet.Address}
	snapshot, err := w.Kit.View(ctx, payer.Query())
	require.NoError(w.T, err)
	intent.ValidFrom, intent.ValidUntil = snapshot.Slot, snapshot.Slot+60
	tx, err := w.Kit.Draft(ctx, snapshot, payer, intent)
	require.NoError(w.T, err)
	w.Send("a transaction of no tool", tx.CBOR, wallet)
	return tx.Hash
}
