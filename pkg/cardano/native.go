package cardano

import (
	"errors"
	"math"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// NativeKind is a kind of clause, numbered as in its CBOR.
type NativeKind uint8

// The clauses of a native script.
const (
	// SignedBy holds if Key signs.
	SignedBy NativeKind = iota
	AllOf
	AnyOf
	// AtLeast holds if Required of its Clauses do.
	AtLeast
	// After holds if the transaction's first valid slot is Slot or later.
	After
	// Before holds if the transaction's first invalid slot is Slot or earlier.
	Before
)

// NativeScript is a rule of keys and times, which the ledger checks without a redeemer.
type NativeScript struct {
	Kind     NativeKind
	Key      Hash28
	Required int64
	Slot     uint64
	Clauses  []NativeScript
}

// Multisig needs some of the keys to sign. It sorts them, so that every member
// arrives at the same script.
func Multisig(required int, keys ...Hash28) NativeScript {
	script := NativeScript{Kind: AtLeast, Required: int64(required)}
	for _, key := range slices.SortedFunc(slices.Values(keys), Hash28.Compare) {
		script.Clauses = append(script.Clauses, NativeScript{Kind: SignedBy, Key: key})
	}
	return script
}

// WalletPolicy is the policy under which a wallet issues its own tokens. It allows no mint
// or burn from the slot closes on, unless that is zero.
func WalletPolicy(key Hash28, closes uint64) NativeScript {
	signed := NativeScript{Kind: SignedBy, Key: key}
	if closes == 0 {
		return signed
	}
	return NativeScript{Kind: AllOf, Clauses: []NativeScript{signed, {Kind: Before, Slot: closes}}}
}

// Script encodes the rule in its shortest form, as wallets do.
func (n NativeScript) Script() Script { return Script{Language: Native, Bytes: n.appendCBOR(nil)} }

func (n NativeScript) appendCBOR(b []byte) []byte {
	b = wire.Uint(wire.Array(b, 2+count(n.Kind == AtLeast)), uint64(n.Kind))
	switch n.Kind {
	case SignedBy:
		return wire.Bytes(b, n.Key[:])
	case After, Before:
		return wire.Uint(b, n.Slot)
	case AtLeast:
		b = wire.Int(b, n.Required)
	default:
	}
	b = wire.Array(b, len(n.Clauses))
	for _, clause := range n.Clauses {
		b = clause.appendCBOR(b)
	}
	return b
}

var errNotNative = errors.New("is not a native script of the Conway era")

// ParseNative reads a native script's CBOR. Keep those bytes: the hash depends on them.
func ParseNative(encoded []byte) (NativeScript, error) {
	// The ledger bounds a script's depth only by its size. Decoding in one pass keeps the work linear.
	mode, _ := cbor.DecOptions{MaxNestedLevels: math.MaxUint16, TagsMd: cbor.TagsForbidden}.DecMode() // the options are constants
	var decoded any
	if mode.Unmarshal(encoded, &decoded) != nil {
		return NativeScript{}, errNotNative
	}
	return nativeOf(decoded)
}

func nativeOf(decoded any) (script NativeScript, err error) {
	fields, _ := decoded.([]any)
	if len(fields) < 2 {
		return script, errNotNative
	}
	kind, ok := fields[0].(uint64)
	script.Kind = NativeKind(kind)
	if !ok || kind > uint64(Before) || len(fields) != 2+count(script.Kind == AtLeast) {
		return script, errNotNative
	}
	var clauses []any
	switch last := fields[len(fields)-1]; script.Kind {
	case SignedBy:
		key, _ := last.([]byte)
		ok = len(key) == len(script.Key)
		copy(script.Key[:], key)
	case After, Before:
		script.Slot, ok = last.(uint64)
	default:
		clauses, ok = last.([]any)
	}
	if script.Kind == AtLeast {
		negative, isNegative := fields[1].(int64)
		required, isNatural := fields[1].(uint64)
		script.Required, ok = negative+int64(required), ok && (isNegative || isNatural && required <= math.MaxInt64)
	}
	if !ok {
		return script, errNotNative
	}
	for _, clause := range clauses {
		inner, err := nativeOf(clause)
		if err != nil {
			return script, err
		}
		script.Clauses = append(script.Clauses, inner)
	}
	return script, nil
}

// Find lists the clauses of one kind, at any depth.
func (n NativeScript) Find(kind NativeKind) []NativeScript { return n.appendFound(nil, kind) }

func (n NativeScript) appendFound(found []NativeScript, kind NativeKind) []NativeScript {
	if n.Kind == kind {
		found = append(found, n)
	}
	for _, clause := range n.Clauses {
		found = clause.appendFound(found, kind)
	}
	return found
}

// Interval is when a transaction is valid: From its first slot, Until the first in
// which it no longer is. Nil is no bound.
type Interval struct{ From, Until *uint64 }

// Lacking gives keys that, beside those that have signed, would satisfy the script.
// They are the fewest, unless the script names a key more than once. It reports false
// if no signatures would do within the interval.
func (n NativeScript) Lacking(signed map[Hash28]bool, valid Interval) (keys []Hash28, possible bool) {
	required := n.Required
	switch n.Kind {
	case SignedBy:
		if signed[n.Key] {
			return nil, true
		}
		return []Hash28{n.Key}, true
	case After:
		return nil, valid.From != nil && *valid.From >= n.Slot
	case Before:
		return nil, valid.Until != nil && *valid.Until <= n.Slot
	case AllOf:
		required = int64(len(n.Clauses))
	case AnyOf:
		required = 1
	case AtLeast:
	}
	var ways [][]Hash28
	for _, clause := range n.Clauses {
		if lacking, possible := clause.Lacking(signed, valid); possible {
			ways = append(ways, lacking)
		}
	}
	if int64(len(ways)) < required {
		return nil, false
	}
	slices.SortStableFunc(ways, func(a, b []Hash28) int { return len(a) - len(b) })
	keys = slices.Concat(ways[:max(required, 0)]...)
	slices.SortFunc(keys, Hash28.Compare)
	return slices.Compact(keys), true
}
