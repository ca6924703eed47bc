// Package wire appends CBOR items to a buffer. Hashes and fees depend on exact
// bytes, so transactions are assembled from these rather than by reflection.
package wire

import "encoding/binary"

const (
	majorUint = iota << 5
	majorNegative
	majorBytes
	majorText
	majorArray
	majorMap
	majorTag
)

// Simple values and the tags that the ledger uses.
const (
	False = 0xf4
	True  = 0xf5
	Null  = 0xf6

	TagEmbedded = 24
	TagSet      = 258
)

// Uint appends an unsigned integer in its shortest form.
func Uint(b []byte, n uint64) []byte { return head(b, majorUint, n) }

// Negative appends the integer -magnitude, which must not be zero.
func Negative(b []byte, magnitude uint64) []byte { return head(b, majorNegative, magnitude-1) }

// Int appends a signed integer.
func Int(b []byte, n int64) []byte {
	if n < 0 {
		return head(b, majorNegative, uint64(^n))
	}
	return Uint(b, uint64(n))
}

// Bytes appends a byte string.
func Bytes[T ~string | ~[]byte](b []byte, content T) []byte {
	return append(head(b, majorBytes, uint64(len(content))), content...)
}

// Text appends a text string.
func Text(b []byte, s string) []byte { return append(head(b, majorText, uint64(len(s))), s...) }

// Array appends the head of a list of n items.
func Array(b []byte, n int) []byte { return head(b, majorArray, uint64(n)) }

// Map appends the head of a map of n pairs.
func Map(b []byte, n int) []byte { return head(b, majorMap, uint64(n)) }

// Set appends the head of a Conway set of n items.
func Set(b []byte, n int) []byte { return Array(Tag(b, TagSet), n) }

// Tag appends a tag that applies to the next item.
func Tag(b []byte, tag uint64) []byte { return head(b, majorTag, tag) }

// Embedded appends already encoded CBOR wrapped in a tagged byte string.
func Embedded(b, item []byte) []byte { return Bytes(Tag(b, TagEmbedded), item) }

// HeadSize is the encoded length of the integer n, or of a head that counts n.
func HeadSize(n uint64) int {
	var scratch [9]byte
	return len(Uint(scratch[:0], n))
}

func head(b []byte, major byte, n uint64) []byte {
	switch {
	case n < 24:
		return append(b, major|byte(n))
	case n < 1<<8:
		return append(b, major|24, byte(n))
	case n < 1<<16:
		return binary.BigEndian.AppendUint16(append(b, major|25), uint16(n))
	case n < 1<<32:
		return binary.BigEndian.AppendUint32(append(b, major|26), uint32(n))
	default:
		return binary.BigEndian.AppendUint64(append(b, major|27), n)
	}
}
