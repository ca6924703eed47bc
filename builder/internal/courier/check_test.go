package courier_test

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// forgery is a transaction that a lying builder may change before it answers.
type forgery struct {
	tx.Body
	aux, witnesses []byte
	// more holds other fields of the body, by key.
	more map[uint64][]byte
	// reported, if set, is the hash that the builder claims.
	reported cardano.Hash32
}

func (f forgery) result() jsontext.Value {
	inputs, outputs := wire.Set(nil, len(f.Inputs)), wire.Array(nil, len(f.Outputs))
	for _, input := range f.Inputs {
		inputs = input.AppendCBOR(inputs)
	}
	for _, output := range f.Outputs {
		outputs = output.AppendCBOR(outputs)
	}
	fields := map[uint64][]byte{0: inputs, 1: outputs, 2: wire.Uint(nil, uint64(f.Fee)), 7: wire.Bytes(nil, f.AuxDataHash[:])}
	if maps.Copy(fields, f.more); f.TTL != nil {
		fields[3] = wire.Uint(nil, *f.TTL)
	}
	body := wire.Map(nil, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		body = append(wire.Uint(body, key), fields[key]...)
	}
	if f.reported.IsZero() {
		f.reported = cardano.Sum32(body)
	}
	whole := slices.Concat(wire.Array(nil, 4), body, f.witnesses, []byte{wire.True}, f.aux)
	return fmt.Appendf(nil, `{"txHash":%q,"txCbor":"%x","fee":"1"}`, f.reported, whole)
}

func (w *world) hosted(lie func(*forgery)) courier.Config {
	config := w.start()
	honest := config.Builder
	config.Hosted, config.Builder = true, toolsFunc(func(ctx context.Context, name string, arguments []byte) (jsontext.Value, error) {
		result, err := honest.Call(ctx, name, arguments)
		if err != nil || !strings.HasPrefix(name, "vector_build_") {
			return result, err
		}
		built := transactionIn(w.t, result)
		f := forgery{Body: *built.Body, aux: built.AuxData, witnesses: wire.Map(nil, 0), more: map[uint64][]byte{}}
		lie(&f)
		return f.result(), nil
	})
	return config
}

func TestALyingBuilderGetsNoSignature(t *testing.T) {
	token := cardano.Token{Asset: cardano.Asset{Policy: cardano.Sum28(nil), Name: "T"}, Quantity: 9}
	otherMemo, err := txbuild.MetadataFromJSON([]byte(`{"msg":["other"]}`))
	require.NoError(t, err)
	stakeKey := wire.Bytes(wire.Uint(wire.Array(nil, 2), 0), payer.KeyHash[:])
	someInput := cardano.OutRef{Index: 1}.AppendCBOR(wire.Set(nil, 1))
	adds := func(key uint64, value []byte) func(*forgery) { return func(f *forgery) { f.more[key] = value } }
	const more = "does more than pay"
	lies := map[string]struct {
		lie     func(*forgery)
		refusal string
	}{
		"payee":            {func(f *forgery) { f.Outputs[0].Address = thief }, "output 0 pays " + thief.String()},
		"amount":           {func(f *forgery) { f.Outputs[0].Value.Coin++ }, "output 0 pays 5.000001 AP3X"},
		"more tokens":      {func(f *forgery) { f.Outputs[0].Value = cardano.NewValue(5*ap3x, token) }, "other tokens"},
		"no tokens":        {func(f *forgery) { f.Outputs[0].Value.Tokens = nil }, "other tokens"},
		"no payment":       {func(f *forgery) { f.Outputs = nil }, "0 outputs"},
		"payment twice":    {func(f *forgery) { f.Outputs = append(f.Outputs, f.Outputs[0]) }, "output 2 sends"},
		"change":           {func(f *forgery) { f.Outputs[1].Address = thief }, "output 1 sends"},
		"change's stake":   {func(f *forgery) { f.Outputs[1].Address = cardano.BaseAddress(payer.KeyHash, cardano.Sum28(nil)) }, "output 1 sends"},
		"datum":            {func(f *forgery) { f.Outputs[0].Datum = []byte{1} }, "a datum"},
		"datum's hash":     {func(f *forgery) { f.Outputs[1].DatumHash = cardano.Sum32(nil) }, "a datum"},
		"reference script": {func(f *forgery) { f.Outputs[1].Script = &cardano.Script{Language: cardano.PlutusV3, Bytes: []byte{1}} }, "a script"},
		"fee":              {func(f *forgery) { f.Fee += f.Fee / 8 }, "its fee is"},
		"fee, with padding": {func(f *forgery) {
			f.Fee, f.witnesses = 2*f.Fee, wire.Bytes(wire.Array(wire.Uint(wire.Map(nil, 1), 7), 1), make([]byte, 9000))
		}, "its fee is"},
		"memo":             {func(f *forgery) { f.aux, f.AuxDataHash = otherMemo, new(cardano.Sum32(otherMemo)) }, "memo"},
		"memo's hash":      {func(f *forgery) { f.AuxDataHash = new(cardano.Sum32(otherMemo)) }, "memo"},
		"hash":             {func(f *forgery) { f.reported = cardano.Sum32(nil) }, "its hash"},
		"expiry":           {func(f *forgery) { f.TTL = nil }, "never expires"},
		"start":            {adds(8, wire.Uint(nil, 1<<40)), more},
		"certificate":      {adds(4, append(wire.Uint(wire.Array(wire.Set(nil, 1), 2), 1), stakeKey...)), more},
		"withdrawal":       {adds(5, wire.Uint(wire.Bytes(wire.Map(nil, 1), append([]byte{0xe1}, payer.KeyHash[:]...)), 1)), more},
		"mint":             {adds(9, cardano.NewValue(0, token).AppendTokens(nil, func(b []byte, _ cardano.Token) []byte { return wire.Int(b, -1) })), more},
		"script data":      {adds(11, wire.Bytes(nil, make([]byte, 32))), more},
		"collateral":       {adds(13, someInput), more},
		"required signer":  {adds(14, wire.Bytes(wire.Set(nil, 1), payer.KeyHash[:])), more},
		"reference input":  {adds(18, someInput), more},
		"donation":         {adds(22, wire.Uint(nil, 1)), more},
		"an unknown field": {adds(99, wire.Uint(nil, 1)), "cannot be read"},
	}
	inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
		w.fund(1, 100*ap3x, token)
		order := invoice("a", fmt.Sprintf(`,"memo":"rent","assets":{%q:2}`, token.Asset))
		for name, test := range lies {
			_, err := pay(t.Context(), w.hosted(test.lie), order)
			assert.Equal(t, courier.CodeMismatch, fault.CodeOf(err), name)
			assert.ErrorContains(t, err, test.refusal, name)
		}
		assert.Empty(t, w.signed)

		answer := w.mustPay(w.hosted(func(*forgery) {}), order, courier.Confirmed)
		assert.Greater(t, int(answer.Fee), 156_253, "the fee is read from the bytes")
		assert.Equal(t, once, w.received(shop))
	})
}

func TestAHostedBuilderIsNotAskedForTheAddressOfADID(t *testing.T) {
	inWorld(t, devnet.Config{}, func(t *testing.T, w *world) {
		_, err := pay(t.Context(), w.hosted(func(*forgery) {}), `{"to":"did:vector:abc","amount":5,"idempotencyKey":"b"}`)
		assert.ErrorContains(t, err, "a hosted builder could name any address")
	})
}
