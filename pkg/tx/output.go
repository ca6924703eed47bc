package tx

import (
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

var outputKeys = []string{"address", "value", "datum", "reference script"}

func (r *reader) output() (out cardano.Output) {
	field := func(key uint64) {
		switch key {
		case 0:
			if out.Address = r.address(); out.Address.Kind() == cardano.Reward {
				r.fail("a stake address cannot hold an output")
			}
		case 1:
			out.Value = r.value()
		case 2:
			out.Datum, out.DatumHash = r.datum()
		case 3:
			out.Script = r.referenceScript()
		}
	}
	if r.next(majorMap) {
		r.record(outputKeys, 2, field)
		return out
	}
	count := r.each(majorArray, func(i int) {
		if i < 2 {
			field(uint64(i))
		} else {
			out.DatumHash = r.hash32()
		}
	})
	if count != 2 && count != 3 {
		r.fail("an output has 2 or 3 items, not %d", count)
	}
	return out
}

func (r *reader) address() cardano.Address {
	address, err := cardano.AddressFromBytes(r.bytes())
	if err != nil {
		r.fail("the bytes are not an address")
	}
	return address
}

func (r *reader) value() cardano.Value {
	if !r.next(majorArray) {
		return cardano.Value{Coin: r.coin()}
	}
	var coin amount.Lovelace
	var tokens []cardano.Token
	r.tuple(func() { coin = r.coin() }, func() {
		r.assets(func(asset cardano.Asset) {
			tokens = append(tokens, cardano.Token{Asset: asset, Quantity: amount.Quantity(r.uint())})
		})
	})
	return cardano.NewValue(coin, tokens...)
}

// assets reads a map of policies to names; readQuantity consumes each quantity.
func (r *reader) assets(readQuantity func(cardano.Asset)) {
	policies, assets := distinct[cardano.Hash28]{}, distinct[cardano.Asset]{}
	r.each(majorMap, func(int) {
		policy := policies.add(r, r.hash28(), "policy")
		r.each(majorMap, func(int) {
			name := r.bytes()
			if len(name) > cardano.MaxAssetName {
				r.fail("an asset name is %d bytes; the most is %d", len(name), cardano.MaxAssetName)
			}
			readQuantity(assets.add(r, cardano.Asset{Policy: policy, Name: string(name)}, "asset name"))
		})
	})
}

func (r *reader) datum() (inline []byte, hash cardano.Hash32) {
	var isInline bool
	r.tuple(func() { isInline = r.atMost(1, "a kind of datum") == 1 }, func() {
		if isInline {
			inline = r.embedded((*reader).skip)
		} else {
			hash = r.hash32()
		}
	})
	return inline, hash
}

func (r *reader) referenceScript() *cardano.Script {
	var script cardano.Script
	r.embedded(func(r *reader) {
		r.tuple(func() { script.Language = cardano.Language(r.atMost(uint64(cardano.PlutusV3), "a language")) }, func() {
			if script.Language == cardano.Native {
				script.Bytes = r.span(r.skip)
			} else {
				script.Bytes = r.bytes()
			}
		})
	})
	return &script
}

// embedded reads the one item that a tagged byte string holds, and returns it.
func (r *reader) embedded(read func(*reader)) []byte {
	r.tag(wire.TagEmbedded)
	content := r.bytes()
	inner := newReader(content, partSyntax)
	if read(inner); inner.err != nil {
		r.fail("%v", inner.err)
	}
	return content
}
