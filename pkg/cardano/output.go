package cardano

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// OutRef names an output of a transaction.
type OutRef struct {
	TxHash Hash32
	Index  uint32
}

// Compare orders references as the ledger orders inputs: by hash, then by number.
func (r OutRef) Compare(other OutRef) int {
	return cmp.Or(bytes.Compare(r.TxHash[:], other.TxHash[:]), cmp.Compare(r.Index, other.Index))
}

func (r OutRef) String() string {
	return r.TxHash.String() + "#" + strconv.FormatUint(uint64(r.Index), 10)
}

// MarshalText writes <hash>#<index>.
func (r OutRef) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads <hash>#<index>.
func (r *OutRef) UnmarshalText(text []byte) error {
	hash, digits, _ := bytes.Cut(text, []byte("#"))
	index, err := strconv.ParseUint(string(bytes.TrimSpace(digits)), 10, 16)
	if err != nil {
		return errors.New("must be <transaction hash>#<output index from 0 to 65535>")
	}
	if err := r.TxHash.UnmarshalText(hash); err != nil {
		return fmt.Errorf("the transaction hash %w", err)
	}
	r.Index = uint32(index)
	return nil
}

// AppendCBOR appends the reference as a transaction input.
func (r OutRef) AppendCBOR(b []byte) []byte {
	return wire.Uint(wire.Bytes(wire.Array(b, 2), r.TxHash[:]), uint64(r.Index))
}

// Output is a value at an address. It has at most one of Datum and DatumHash.
type Output struct {
	Address   Address
	Value     Value
	Datum     []byte // inline, as CBOR
	DatumHash Hash32
	Script    *Script // a reference script
}

// UTxO is an output with the reference that spends it.
type UTxO struct {
	Ref OutRef
	Output
}

// SortUTxOs orders by reference. UTxOs come as a few sorted runs, which a stable sort
// merges in far fewer moves.
func SortUTxOs(utxos []UTxO) {
	slices.SortStableFunc(utxos, func(a, b UTxO) int { return a.Ref.Compare(b.Ref) })
}

// SearchUTxOs finds a reference among sorted UTxOs.
func SearchUTxOs(sorted []UTxO, ref OutRef) (int, bool) {
	return slices.BinarySearchFunc(sorted, ref, func(utxo UTxO, ref OutRef) int { return utxo.Ref.Compare(ref) })
}

// AppendCBOR appends the output in the shortest form that can hold it.
func (o Output) AppendCBOR(b []byte) []byte {
	hashed := !o.DatumHash.IsZero()
	if o.Datum == nil && o.Script == nil {
		b = o.Value.AppendCBOR(wire.Bytes(wire.Array(b, 2+count(hashed)), o.Address.raw))
		if hashed {
			b = wire.Bytes(b, o.DatumHash[:])
		}
		return b
	}
	b = wire.Map(b, 2+count(hashed || o.Datum != nil)+count(o.Script != nil))
	b = wire.Bytes(wire.Uint(b, 0), o.Address.raw)
	b = o.Value.AppendCBOR(wire.Uint(b, 1))
	if o.Datum != nil {
		b = wire.Embedded(wire.Uint(wire.Array(wire.Uint(b, 2), 2), 1), o.Datum)
	} else if hashed {
		b = wire.Bytes(wire.Uint(wire.Array(wire.Uint(b, 2), 2), 0), o.DatumHash[:])
	}
	if o.Script != nil {
		reference := o.Script.AppendCBOR(wire.Uint(wire.Array(nil, 2), uint64(o.Script.Language)))
		b = wire.Embedded(wire.Uint(b, 3), reference)
	}
	return b
}

func count(present bool) int {
	if present {
		return 1
	}
	return 0
}
