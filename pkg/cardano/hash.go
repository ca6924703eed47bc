// Package cardano holds the ledger's plain values: hashes, addresses, assets and
// outputs. Identifiers are comparable, so they serve as map keys, and they read
// and write their usual text, so they serve as tool arguments and results.
package cardano

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"

	"golang.org/x/crypto/blake2b"
)

// Hash32 is a BLAKE2b-256 digest: of a transaction body, a datum or a document.
type Hash32 [32]byte

// Hash28 is a BLAKE2b-224 digest: of a key or a script. A policy id is one too.
type Hash28 [28]byte

// Sum32 hashes data with BLAKE2b-256.
func Sum32(data []byte) Hash32 { return blake2b.Sum256(data) }

// Sum28 hashes the concatenation of parts with BLAKE2b-224.
func Sum28(parts ...[]byte) Hash28 {
	digest, _ := blake2b.New(len(Hash28{}), nil) // fails only for a bad size or key
	for _, part := range parts {
		digest.Write(part)
	}
	return Hash28(digest.Sum(nil))
}

func (h Hash32) String() string { return hex.EncodeToString(h[:]) }
func (h Hash28) String() string { return hex.EncodeToString(h[:]) }

// Compare orders hashes by their bytes, as the ledger does.
func (h Hash32) Compare(other Hash32) int { return bytes.Compare(h[:], other[:]) }

// Compare orders hashes by their bytes, as the ledger does.
func (h Hash28) Compare(other Hash28) int { return bytes.Compare(h[:], other[:]) }

// IsZero reports whether the hash is absent.
func (h Hash32) IsZero() bool { return h == Hash32{} }

// IsZero reports whether the hash is absent.
func (h Hash28) IsZero() bool { return h == Hash28{} }

// MarshalText writes lower-case hex.
func (h Hash32) MarshalText() ([]byte, error) { return Hex(h[:]).MarshalText() }

// MarshalText writes lower-case hex.
func (h Hash28) MarshalText() ([]byte, error) { return Hex(h[:]).MarshalText() }

// UnmarshalText reads 64 hex digits.
func (h *Hash32) UnmarshalText(text []byte) error { return decodeFixed(h[:], text) }

// UnmarshalText reads 56 hex digits.
func (h *Hash28) UnmarshalText(text []byte) error { return decodeFixed(h[:], text) }

// Hex is a byte string whose text is hex.
type Hex []byte

func (h Hex) String() string { return hex.EncodeToString(h) }

// MarshalText writes lower-case hex.
func (h Hex) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h), nil }

// UnmarshalText reads hex in either case, ignoring white space and a 0x prefix.
func (h *Hex) UnmarshalText(text []byte) error {
	digits := bytes.TrimPrefix(bytes.Join(bytes.Fields(text), nil), []byte("0x"))
	decoded := make(Hex, len(digits)/2)
	if n, err := hex.Decode(decoded, digits); errors.Is(err, hex.ErrLength) {
		return fmt.Errorf("has an odd number of hex digits (%d): one was lost or added", len(digits))
	} else if err != nil {
		return notHex(n)
	}
	*h = decoded
	return nil
}

func decodeFixed(into, text []byte) error {
	text = bytes.TrimPrefix(bytes.TrimSpace(text), []byte("0x"))
	if len(text) != 2*len(into) {
		return fmt.Errorf("must be %d hex digits, not %d", 2*len(into), len(text))
	}
	if n, err := hex.Decode(into, text); err != nil {
		return notHex(n)
	}
	return nil
}

// notHex gives a position and never the text, which might be a misplaced secret.
func notHex(bytesRead int) error {
	return fmt.Errorf("is not hex: see character %d or %d", 2*bytesRead+1, 2*bytesRead+2)
}

// Must parses the text of a constant, such as Must[Hash28]("be1a…").
func Must[T any, P interface {
	*T
	UnmarshalText([]byte) error
}](text string) T {
	var value T
	if err := P(&value).UnmarshalText([]byte(text)); err != nil {
		panic(fmt.Sprintf("constant %q %v", text, err))
	}
	return value
}
