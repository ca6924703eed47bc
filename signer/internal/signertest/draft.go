package signertest

import (
	"maps"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/wire"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// Draft is a transaction to write. It need not balance, since the signer cannot tell.
type Draft struct {
	Key     keys.Name
	Inputs  []cardano.OutRef
	Outputs []cardano.Output
	Fee     amount.Lovelace
	// Collateral makes it a transaction that runs scripts, valid for an hour From a slot.
	Collateral amount.Lovelace
	From       uint64
	Mint       *tx.Mint
	Signer     cardano.Hash28
	// Native is attached, which makes the request a whole transaction.
	Native *cardano.Script
}

// Write gives a request with a hash of its own, by adding an input that no other has.
func (f *Fixture) Write(d Draft) signing.Request {
	f.serial++
	own := cardano.OutRef{TxHash: cardano.Sum32(wire.Uint(nil, f.serial))}
	fields := map[uint64][]byte{0: list(append(slices.Clone(d.Inputs), own)), 1: list(d.Outputs), 2: wire.Uint(nil, uint64(d.Fee))}
	if d.Collateral > 0 {
		fields[8], fields[3] = wire.Uint(nil, d.From), wire.Uint(nil, d.From+3600)
		fields[11], fields[13], fields[17] = wire.Bytes(nil, own.TxHash[:]), list([]cardano.OutRef{own}), wire.Uint(nil, uint64(d.Collateral))
	}
	if d.Mint != nil {
		minted := cardano.NewValue(0, cardano.Token{Asset: d.Mint.Asset, Quantity: 1})
		fields[9] = minted.AppendTokens(nil, func(b []byte, _ cardano.Token) []byte { return wire.Int(b, d.Mint.Quantity) })
	}
	if !d.Signer.IsZero() {
		fields[14] = wire.Bytes(wire.Array(nil, 1), d.Signer[:])
	}
	body := wire.Map(nil, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		body = append(wire.Uint(body, key), fields[key]...)
	}
	request := signing.Request{Key: d.Key, Data: body, BodyOnly: d.Native == nil, By: audit.ByAgent}
	if d.Native != nil {
		request.Data = Attach(body, *d.Native)
	}
	return request
}

// Attach makes a whole transaction of a body and a native script.
func Attach(body []byte, native cardano.Script) []byte {
	witnesses := native.AppendCBOR(wire.Array(wire.Uint(wire.Map(nil, 1), 1), 1))
	return slices.Concat(wire.Array(nil, 4), body, witnesses, []byte{wire.True, wire.Null})
}

func list[T interface{ AppendCBOR([]byte) []byte }](items []T) []byte {
	b := wire.Array(nil, len(items))
	for _, item := range items {
		b = item.AppendCBOR(b)
	}
	return b
}
