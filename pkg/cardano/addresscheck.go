package cardano

import (
	"bytes"
	"errors"
	"hash/crc32"
	"maps"
	"math"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// check accepts only the shortest encoding of an address. Ledgers and libraries
// rewrite the others, so the address that was shown would not be the one paid.
func (a Address) check() error {
	const oneHash = 1 + len(Hash28{})
	kind := a.Kind()
	switch {
	case kind == Byron:
		if _, ok := byronNetwork(a.Bytes()); ok {
			return nil
		}
	case kind == "" || a.NetworkID() > NetworkID || len(a.raw) < oneHash:
	case kind == Pointer && !isPointer(a.raw[oneHash:]):
		return errors.New("has a stake pointer that is out of range or oddly written: ask the payee for a base or enterprise address")
	case kind == Pointer, kind == Base && len(a.raw) == oneHash+len(Hash28{}), kind != Base && len(a.raw) == oneHash:
		return nil
	}
	return errMalformedAddress
}

// isPointer reads a slot, a transaction's index and a certificate's. Each is written
// seven bits to a byte, with the top bit set on all bytes but its last.
func isPointer(rest string) bool {
	const more = 0x80
	for _, most := range []uint64{math.MaxUint32, math.MaxUint16, math.MaxUint16} {
		var n uint64
		for last := false; !last; rest = rest[1:] {
			if rest == "" || n == 0 && rest[0] == more {
				return false
			}
			if n, last = n<<7|uint64(rest[0]&^more), rest[0] < more; n > most {
				return false
			}
		}
	}
	return rest == ""
}

// byronNetwork reads a Byron address, which names its network only if that is a test network.
func byronNetwork(raw []byte) (network uint, ok bool) {
	const derivationPath, networkMagic, keyType, redeemType = 1, 2, 0, 2
	var outer struct {
		_        struct{} `cbor:",toarray"`
		Payload  []byte
		Checksum uint32
	}
	var inner struct {
		_          struct{} `cbor:",toarray"`
		Root       []byte
		Attributes map[uint8][]byte
		Type       uint64
	}
	if cbor.Unmarshal(raw, &outer) != nil || cbor.Unmarshal(outer.Payload, &inner) != nil ||
		len(inner.Root) != len(Hash28{}) || inner.Type != keyType && inner.Type != redeemType {
		return 0, false
	}
	network = NetworkID
	payload := wire.Map(wire.Bytes(wire.Array(nil, 3), inner.Root), len(inner.Attributes))
	for _, key := range slices.Sorted(maps.Keys(inner.Attributes)) {
		value := inner.Attributes[key]
		switch key {
		case derivationPath:
			var path []byte
			_ = cbor.Unmarshal(value, &path) // a failure shows when the bytes are compared
			value = wire.Bytes(nil, path)
		case networkMagic:
			var magic uint32
			_ = cbor.Unmarshal(value, &magic) // likewise
			value, network = wire.Uint(nil, uint64(magic)), 0
		}
		payload = wire.Bytes(wire.Uint(payload, uint64(key)), value)
	}
	payload = wire.Uint(payload, inner.Type)
	return network, bytes.Equal(raw, wire.Uint(wire.Embedded(wire.Array(nil, 2), payload), uint64(crc32.ChecksumIEEE(payload))))
}
