package txbuild

import (
	"cmp"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// Keys of the body and of the witness set, from the Conway CDDL.
const (
	bodyInputs           = 0
	bodyOutputs          = 1
	bodyFee              = 2
	bodyValidUntil       = 3
	bodyMetadataHash     = 7
	bodyValidFrom        = 8
	bodyMint             = 9
	bodyScriptDataHash   = 11
	bodyCollateral       = 13
	bodySigners          = 14
	bodyCollateralReturn = 16
	bodyTotalCollateral  = 17
	bodyReferences       = 18

	witnessNative    = 1
	witnessPlutusV1  = 3
	witnessDatums    = 4
	witnessRedeemers = 5
	witnessPlutusV2  = 6
	witnessPlutusV3  = 7
)

// record is a CBOR map of fewer than 24 small keys, counted as it is written.
type record []byte

func newRecord(capacity int) record { return wire.Map(make([]byte, 0, capacity), 0) }

func (r record) key(key uint64) []byte {
	r[0]++
	return wire.Uint(r, key)
}

// set adds the field unless it is empty, which the ledger forbids. A set's tag is
// optional, but a library that adds it would arrive at another hash and a higher fee.
func set[T any](r record, key uint64, items []T, appendItem func(T, []byte) []byte) record {
	if len(items) == 0 {
		return r
	}
	r = wire.Set(r.key(key), len(items))
	for _, item := range items {
		r = appendItem(item, r)
	}
	return r
}

func appendRef(utxo cardano.UTxO, b []byte) []byte { return utxo.Ref.AppendCBOR(b) }

func (d *draft) encode() *Tx {
	tx := &Tx{
		Fee: d.fee, Inputs: d.inputs, Collateral: d.collateral.inputs,
		Outputs: slices.Concat(d.Outputs, d.change), ValidUntil: d.ValidUntil,
	}
	for _, r := range d.scripts.redeemers {
		tx.Units = tx.Units.Plus(r.budget)
	}
	witnesses, scriptDataHash := d.encodeWitnesses()
	tx.Body = d.encodeBody(tx.Outputs, scriptDataHash)
	tx.Hash = cardano.Sum32(tx.Body)
	metadata := d.Metadata
	if metadata == nil {
		metadata = []byte{wire.Null}
	}
	tx.CBOR = slices.Concat(wire.Array(nil, 4), tx.Body, witnesses, []byte{wire.True}, metadata)
	return tx
}

func (d *draft) encodeBody(outputs []cardano.Output, scriptDataHash cardano.Hash32) []byte {
	body := set(newRecord(512), bodyInputs, d.inputs, appendRef)
	body = wire.Array(body.key(bodyOutputs), len(outputs))
	for _, output := range outputs {
		body = output.AppendCBOR(body)
	}
	body = wire.Uint(body.key(bodyFee), uint64(d.fee))
	body = wire.Uint(body.key(bodyValidUntil), d.ValidUntil)
	if d.Metadata != nil {
		hash := cardano.Sum32(d.Metadata)
		body = wire.Bytes(body.key(bodyMetadataHash), hash[:])
	}
	if d.ValidFrom > 0 {
		body = wire.Uint(body.key(bodyValidFrom), d.ValidFrom)
	}
	if len(d.Mints) > 0 {
		body = appendMints(body.key(bodyMint), d.Mints)
	}
	if d.scripts.run() {
		body = wire.Bytes(body.key(bodyScriptDataHash), scriptDataHash[:])
	}
	body = set(body, bodyCollateral, d.collateral.inputs, appendRef)
	body = set(body, bodySigners, d.Signers, func(key cardano.Hash28, b []byte) []byte { return wire.Bytes(b, key[:]) })
	if d.collateral.refund != nil {
		body = d.collateral.refund.AppendCBOR(body.key(bodyCollateralReturn))
	}
	if d.scripts.run() {
		body = wire.Uint(body.key(bodyTotalCollateral), uint64(d.collateral.total))
	}
	return set(body, bodyReferences, d.References, appendRef)
}

func appendMints(b []byte, mints []Mint) []byte {
	var tokens []cardano.Token
	signed := make(map[cardano.Asset]int64, len(mints))
	for _, mint := range mints {
		tokens = append(tokens, mint.Magnitude().Tokens...)
		signed[mint.Asset] = mint.Quantity
	}
	return cardano.NewValue(0, tokens...).AppendTokens(b, func(b []byte, t cardano.Token) []byte { return wire.Int(b, signed[t.Asset]) })
}

func (d *draft) encodeWitnesses() (witnesses record, scriptDataHash cardano.Hash32) {
	witnesses = set(newRecord(1), witnessNative, d.attachedNatives(), cardano.Script.AppendCBOR)
	if !d.scripts.run() {
		return witnesses, scriptDataHash
	}
	attach := func(key uint64, language cardano.Language) {
		others := func(script cardano.Script) bool { return script.Language != language }
		witnesses = set(witnesses, key, slices.DeleteFunc(slices.Clone(d.scripts.attached), others), cardano.Script.AppendCBOR)
	}
	attach(witnessPlutusV1, cardano.PlutusV1)
	var datums []byte
	if len(d.scripts.datums) > 0 {
		datums = slices.Concat(wire.Set(nil, len(d.scripts.datums)), slices.Concat(d.scripts.datums...))
		witnesses = append(witnesses.key(witnessDatums), datums...)
	}
	redeemers := d.encodeRedeemers()
	witnesses = append(witnesses.key(witnessRedeemers), redeemers...)
	attach(witnessPlutusV2, cardano.PlutusV2)
	attach(witnessPlutusV3, cardano.PlutusV3)
	return witnesses, cardano.Sum32(slices.Concat(redeemers, datums, d.scripts.views))
}

func (d *draft) encodeRedeemers() []byte {
	redeemers := d.scripts.redeemers
	for i, r := range redeemers {
		if r.pointer.Purpose == ledger.Spend {
			index, _ := slices.BinarySearchFunc(d.inputs, cardano.UTxO{Ref: r.spends}, byRef)
			redeemers[i].pointer.Index = uint32(index)
		}
	}
	slices.SortFunc(redeemers, func(a, b redeemer) int {
		return cmp.Or(cmp.Compare(a.pointer.Purpose, b.pointer.Purpose), cmp.Compare(a.pointer.Index, b.pointer.Index))
	})
	b := wire.Map(nil, len(redeemers))
	for _, r := range redeemers {
		b = wire.Uint(wire.Uint(wire.Array(b, 2), uint64(r.pointer.Purpose)), uint64(r.pointer.Index))
		b = append(wire.Array(b, 2), r.data...)
		b = wire.Uint(wire.Uint(wire.Array(b, 2), r.budget.Memory), r.budget.CPU)
	}
	return b
}
