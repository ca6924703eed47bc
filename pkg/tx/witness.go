package tx

import (
	"crypto/ed25519"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// Witness is one key's signature of a transaction's hash.
type Witness struct {
	PublicKey [ed25519.PublicKeySize]byte
	Signature [ed25519.SignatureSize]byte
}

// Verify reports whether the witness signs hash.
func (w Witness) Verify(hash cardano.Hash32) bool {
	return ed25519.Verify(w.PublicKey[:], hash[:], w.Signature[:])
}

// KeyHash gives the credential that the witness speaks for.
func (w Witness) KeyHash() cardano.Hash28 { return cardano.Sum28(w.PublicKey[:]) }

func (w Witness) String() string {
	return cardano.Hex(slices.Concat(w.PublicKey[:], w.Signature[:])).String()
}

// MarshalText writes the public key, then the signature, in hex.
func (w Witness) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

// UnmarshalText reads 192 hex digits.
func (w *Witness) UnmarshalText(text []byte) error {
	var raw cardano.Hex
	if err := raw.UnmarshalText(text); err != nil {
		return err
	}
	if want := len(w.PublicKey) + len(w.Signature); len(raw) != want {
		return fmt.Errorf("must be %d hex digits (a public key, then a signature), not %d", 2*want, 2*len(raw))
	}
	copy(w.Signature[:], raw[copy(w.PublicKey[:], raw):])
	return nil
}

// witnessSet keeps what is needed to write the set again with other key witnesses.
type witnessSet struct {
	start, end int // within the transaction
	tagged     bool
	others     [][]byte // each entry but the key witnesses: its key, then its value as written
}

const (
	keyWitnessesKey  = 0
	nativeScriptsKey = 1
	redeemersKey     = 5
)

var witnessKeys = []string{
	"key witnesses", "native scripts", "bootstrap witnesses", "Plutus V1 scripts",
	"datums", "redeemers", "Plutus V2 scripts", "Plutus V3 scripts",
}

func (t *Tx) readWitnessSet(r *reader) {
	set := &t.witnessSet
	set.start = len(t.Raw) - len(r.rest)
	r.record(witnessKeys, 0, func(key uint64) {
		read := func() { r.set(r.skip) }
		switch key {
		case keyWitnessesKey:
			set.tagged = r.next(majorTag)
			r.set(func() { t.Witnesses = append(t.Witnesses, r.witness()) })
			return
		case nativeScriptsKey:
			read = func() {
				r.set(func() {
					t.NativeScripts = append(t.NativeScripts, cardano.Script{Language: cardano.Native, Bytes: r.span(r.skip)})
				})
			}
		case redeemersKey:
			read = r.redeemers
		}
		set.others = append(set.others, append(wire.Uint(nil, key), r.span(read)...))
	})
	set.end = len(t.Raw) - len(r.rest)
}

func (r *reader) witness() (w Witness) {
	r.tuple(func() { r.fixed(w.PublicKey[:]) }, func() { r.fixed(w.Signature[:]) })
	return w
}

func (r *reader) redeemers() {
	var pointer [2]uint64
	seen := distinct[[2]uint64]{}
	purpose := func() { pointer[0] = r.uint() }
	index := func() { pointer[1] = r.uint(); seen.add(r, pointer, "redeemer") }
	if r.next(majorMap) {
		r.each(majorMap, func(int) { r.tuple(purpose, index); r.tuple(r.skip, r.skip) })
	} else {
		r.each(majorArray, func(int) { r.tuple(purpose, index, r.skip, r.skip) })
	}
}

// WithWitnesses returns the transaction with the witnesses added, one for each
// key: a later one replaces an earlier. The body, scripts, datums, redeemers and
// auxiliary data keep their bytes.
func (t *Tx) WithWitnesses(added ...Witness) []byte {
	var witnesses []Witness
	position := map[[ed25519.PublicKeySize]byte]int{}
	for _, w := range slices.Concat(t.Witnesses, added) {
		if i, known := position[w.PublicKey]; known {
			witnesses[i] = w
		} else {
			position[w.PublicKey] = len(witnesses)
			witnesses = append(witnesses, w)
		}
	}
	if len(witnesses) == 0 {
		return slices.Clone(t.Raw)
	}
	set := t.witnessSet
	keys := wire.Uint(wire.Map(nil, 1+len(set.others)), keyWitnessesKey)
	if set.tagged {
		keys = wire.Tag(keys, wire.TagSet)
	}
	keys = wire.Array(keys, len(witnesses))
	for _, w := range witnesses {
		keys = wire.Bytes(wire.Bytes(wire.Array(keys, 2), w.PublicKey[:]), w.Signature[:])
	}
	return slices.Concat(t.Raw[:set.start], keys, slices.Concat(set.others...), t.Raw[set.end:])
}
