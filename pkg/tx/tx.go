// Package tx decodes Conway transactions strictly and adds signatures to them.
//
// Decode and DecodeBody account for every body field or refuse: an unknown or
// repeated key, a wrong type and a trailing byte are all errors. Nothing is ever
// encoded again, so a hash is that of the bytes as they were written.
package tx

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

const cborFalse = 0xf4

// Tx is a whole transaction. Only its Body is covered by signatures.
type Tx struct {
	Body      *Body
	Witnesses []Witness
	// NativeScripts are those in the witness set.
	NativeScripts []cardano.Script
	IsValid       bool
	AuxData       []byte // as CBOR; nil if there is none
	Raw           []byte

	witnessSet witnessSet
}

// Decode reads exactly one transaction. The result shares data.
func Decode(data []byte) (*Tx, error) {
	r := newReader(data, wholeSyntax)
	if r.next(majorMap) {
		r.fail("is a map, as a body alone is, and not a whole transaction")
	}
	t := &Tx{Raw: data}
	var body []byte
	r.tuple(
		func() { body = r.span(r.skip) },
		func() { r.within("witnesses", func() { t.readWitnessSet(r) }) },
		func() {
			if t.IsValid = r.accept(wire.True); !t.IsValid && !r.accept(cborFalse) {
				r.fail("the third item must be the validity flag")
			}
		},
		func() {
			if !r.accept(wire.Null) {
				t.AuxData = r.within("auxiliary data", r.auxData)
			}
		},
	)
	if r.err != nil {
		return nil, r.err
	}
	var err error
	if t.Body, err = DecodeBody(body); err != nil {
		return nil, fmt.Errorf("body: %w", err)
	}
	return t, nil
}

var auxDataKeys = []string{"metadata", "native scripts", "Plutus V1 scripts", "Plutus V2 scripts", "Plutus V3 scripts"}

func (r *reader) auxData() {
	const tagAuxData = 259
	switch {
	case r.next(majorTag):
		r.tag(tagAuxData)
		r.record(auxDataKeys, 0, func(key uint64) {
			if key == 0 {
				r.metadata()
			} else {
				r.set(r.skip)
			}
		})
	case r.next(majorArray):
		r.tuple(r.metadata, func() { r.set(r.skip) })
	default:
		r.metadata()
	}
}

func (r *reader) metadata() {
	labels := distinct[uint64]{}
	r.each(majorMap, func(int) {
		labels.add(r, r.uint(), "label")
		r.skipStrictly()
	})
}

// CheckWitnessData says why a transaction with this datum or redeemer would not decode.
func CheckWitnessData(data []byte) error {
	const enclosing = 3 // the witness set, its map of redeemers and one entry
	return syntax(MaxDepth - enclosing).Wellformed(data)
}
