package ogmios

import (
	"bytes"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// UnmarshalJSONFrom reads the list in one pass.
func (u *UTxOs) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	r := utxoReader{decoder: decoder, addresses: map[string]cardano.Address{}}
	// Counting one byte is far quicker than growing the list.
	const leastBraces, leastBytes = 4, 150 // of one UTxO
	text := decoder.UnreadBuffer()
	*u = slices.Grow((*u)[:0], min(bytes.Count(text, []byte("{"))/leastBraces, len(text)/leastBytes))
	for r.open('['); r.more(']'); {
		*u = append(*u, r.utxo())
	}
	return r.err
}

// utxoReader keeps the first error and reads nothing after it.
type utxoReader struct {
	decoder   *jsontext.Decoder
	err       error
	addresses map[string]cardano.Address // bech32 costs more than all the rest of a UTxO
	tokens    []cardano.Token            // scratch
}

func (r *utxoReader) utxo() (utxo cardano.UTxO) {
	var hasIndex, hasValue bool
	for r.open('{'); r.more('}'); {
		switch string(r.text()) {
		case "transaction":
			utxo.Ref.TxHash = r.txID()
		case "index":
			utxo.Ref.Index, hasIndex = uint32(r.number(math.MaxUint32)), true
		case "address":
			utxo.Address = r.address()
		case "value":
			utxo.Value, hasValue = r.value()
		case "datum":
			utxo.Datum = r.hex(nil, r.text())
		case "datumHash":
			r.hash(utxo.DatumHash[:], r.text())
		case "script":
			utxo.Script = r.script()
		default:
			r.next()
		}
	}
	if !hasIndex || !hasValue || utxo.Ref.TxHash.IsZero() || utxo.Address.IsZero() {
		r.fail(errors.New("a UTxO lacks its transaction, index, address or value"))
	}
	if utxo.Datum != nil {
		utxo.DatumHash = cardano.Hash32{}
	}
	return utxo
}

func (r *utxoReader) txID() (id cardano.Hash32) {
	for r.open('{'); r.more('}'); {
		if string(r.text()) == "id" {
			r.hash(id[:], r.text())
		} else {
			r.next()
		}
	}
	return id
}

func (r *utxoReader) address() cardano.Address {
	text := r.text()
	address, seen := r.addresses[string(text)]
	if !seen {
		var err error
		if address, err = cardano.ParseAddress(string(text)); err != nil {
			r.fail(fmt.Errorf("an address %w", err))
		}
		r.addresses[string(text)] = address
	}
	return address
}

func (r *utxoReader) value() (value cardano.Value, hasCoin bool) {
	r.tokens = r.tokens[:0]
	for r.open('{'); r.more('}'); {
		if name := r.text(); string(name) == "ada" {
			value.Coin, hasCoin = r.coin()
		} else {
			r.policy(name)
		}
	}
	if len(r.tokens) > 0 {
		value = cardano.NewValue(value.Coin, slices.Clone(r.tokens)...)
	}
	return value, hasCoin
}

func (r *utxoReader) coin() (coin amount.Lovelace, found bool) {
	for r.open('{'); r.more('}'); {
		if string(r.text()) == "lovelace" {
			coin, found = amount.Lovelace(r.number(math.MaxUint64)), true
		} else {
			r.next()
		}
	}
	return coin, found
}

func (r *utxoReader) policy(id []byte) {
	var (
		asset cardano.Asset
		name  [cardano.MaxAssetName]byte
	)
	r.hash(asset.Policy[:], id)
	for r.open('{'); r.more('}'); {
		asset.Name = string(r.hex(name[:0], r.text()))
		r.tokens = append(r.tokens, cardano.Token{Asset: asset, Quantity: amount.Quantity(r.number(math.MaxUint64))})
	}
}

func (r *utxoReader) script() *cardano.Script {
	var written script
	r.fail(json.UnmarshalDecode(r.decoder, &written))
	parsed, err := written.parse()
	r.fail(err)
	return parsed
}

func (r *utxoReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *utxoReader) open(kind jsontext.Kind) {
	if r.err != nil {
		return
	}
	if token, err := r.decoder.ReadToken(); err != nil {
		r.err = err
	} else if token.Kind() != kind {
		r.err = fmt.Errorf("found %s in place of %s", token.Kind(), kind)
	}
}

// more reports whether another element follows, and otherwise consumes the end.
func (r *utxoReader) more(end jsontext.Kind) bool {
	if r.err == nil && r.decoder.PeekKind() != end {
		return true
	}
	r.open(end)
	return false
}

// next returns a whole value, which is good until the next read.
func (r *utxoReader) next() (value jsontext.Value) {
	if r.err == nil {
		value, r.err = r.decoder.ReadValue()
	}
	return value
}

// text returns a string as written: names, hex and addresses need no escapes.
func (r *utxoReader) text() []byte {
	value := r.next()
	if len(value) == 0 || value[0] != '"' {
		r.fail(errors.New("a string is missing"))
		return nil
	}
	return value[1 : len(value)-1]
}

func (r *utxoReader) number(most uint64) uint64 {
	n, err := strconv.ParseUint(string(r.next()), 10, 64)
	if err != nil || n > most {
		r.fail(errors.New("a whole number is missing or out of range"))
	}
	return n
}

func (r *utxoReader) hex(into, digits []byte) []byte {
	decoded, err := hex.AppendDecode(into, digits)
	r.fail(err)
	return decoded
}

func (r *utxoReader) hash(into, digits []byte) {
	if len(r.hex(into[:0:len(into)], digits)) != len(into) {
		r.fail(errors.New("a hash has the wrong length"))
	}
}
