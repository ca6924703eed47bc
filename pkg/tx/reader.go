package tx

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// Bounds on what is decoded, well above what the ledger accepts or wallets make.
const (
	MaxSize  = 64 << 10
	MaxDepth = 256
)

// A part is nested one level deeper inside a transaction than it is alone.
var partSyntax, wholeSyntax = syntax(MaxDepth), syntax(MaxDepth + 1)

func syntax(depth int) cbor.DecMode {
	mode, _ := cbor.DecOptions{MaxNestedLevels: depth, MaxArrayElements: MaxSize, MaxMapPairs: MaxSize}.DecMode() // the options are constants
	return mode
}

type major byte

const (
	majorUint major = iota
	majorNegative
	majorBytes
	majorText
	majorArray
	majorMap
	majorTag
	majorSimple
)

var majorNames = [...]string{"an unsigned integer", "a negative integer", "a byte string", "text", "a list", "a map", "a tag", "a simple value"}

const (
	indefinite = 31
	breakCode  = 0xff
)

// reader walks CBOR that the library has found well formed. The library's own
// decoding is too forgiving for a signer: it reads null as zero and skips tags.
// After the first error every read gives a zero value.
type reader struct {
	rest  []byte
	place []string
	err   error
}

func newReader(data []byte, mode cbor.DecMode) *reader {
	r := &reader{rest: data}
	if len(data) > MaxSize {
		r.fail("is %d bytes; the most that is read is %d", len(data), MaxSize)
	} else if err := mode.Wellformed(data); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		r.fail("ends too soon: part of it is missing")
	} else if err != nil {
		r.fail("is not one CBOR item: %s", strings.TrimPrefix(err.Error(), "cbor: "))
	}
	return r
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = errors.New(strings.Join(append(r.place, fmt.Sprintf(format, args...)), ": "))
	}
	r.rest = nil
}

// within names the place for any error that read meets, and returns what it read.
func (r *reader) within(place string, read func()) []byte {
	r.place = append(r.place, place)
	raw := r.span(read)
	r.place = r.place[:len(r.place)-1]
	return raw
}

// span returns the bytes that read consumes.
func (r *reader) span(read func()) []byte {
	start := r.rest
	read()
	n := len(start) - len(r.rest)
	return start[:n:n]
}

func (r *reader) next(is major) bool { return len(r.rest) > 0 && major(r.rest[0]>>5) == is }

// accept consumes a one-byte item if it is next.
func (r *reader) accept(code byte) bool {
	found := len(r.rest) > 0 && r.rest[0] == code
	if found {
		r.rest = r.rest[1:]
	}
	return found
}

// head consumes an item's head and gives its number, or open for an indefinite length.
func (r *reader) head(want major) (n uint64, open bool) {
	if !r.next(want) {
		r.fail("expected %s", majorNames[want])
		return 0, false
	}
	info := r.take(1)[0] & 0x1f
	if info < 24 || info == indefinite {
		return uint64(info), info == indefinite
	}
	for _, b := range r.take(1 << (info - 24)) {
		n = n<<8 | uint64(b)
	}
	return n, false
}

func (r *reader) take(n uint64) []byte {
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) uint() uint64 {
	n, _ := r.head(majorUint)
	return n
}

func (r *reader) coin() amount.Lovelace { return amount.Lovelace(r.uint()) }

func (r *reader) bytes() []byte {
	n, open := r.head(majorBytes)
	if open {
		r.fail("a byte string is split into chunks")
		return nil
	}
	return r.take(n)
}

func (r *reader) fixed(into []byte) {
	if content := r.bytes(); len(content) == len(into) {
		copy(into, content)
	} else {
		r.fail("expected %d bytes, not %d", len(into), len(content))
	}
}

func (r *reader) hash28() (h cardano.Hash28) { r.fixed(h[:]); return h }
func (r *reader) hash32() (h cardano.Hash32) { r.fixed(h[:]); return h }

func (r *reader) tag(want uint64) {
	if got, _ := r.head(majorTag); got != want {
		r.fail("expected tag %d, not %d", want, got)
	}
}

// each calls read for every member of a list or pair of a map, and counts them.
func (r *reader) each(kind major, read func(i int)) (count int) {
	n, open := r.head(kind)
	for r.err == nil && (open && !r.accept(breakCode) || !open && uint64(count) < n) {
		read(count)
		count++
	}
	return count
}

// tuple reads a list with exactly one member for each of fields.
func (r *reader) tuple(fields ...func()) {
	count := r.each(majorArray, func(i int) {
		if i < len(fields) {
			fields[i]()
		} else {
			r.skip()
		}
	})
	if count != len(fields) {
		r.fail("expected a list of %d items, not %d", len(fields), count)
	}
}

// set reads a list that may carry the set tag.
func (r *reader) set(read func()) {
	if r.next(majorTag) {
		r.tag(wire.TagSet)
	}
	r.each(majorArray, func(int) { read() })
}

// record reads a map whose keys are the indexes of names, each at most once. An
// empty name is an unknown key; the first required keys must be present.
func (r *reader) record(names []string, required int, read func(key uint64)) {
	var seen uint64
	r.each(majorMap, func(int) {
		switch key := r.uint(); {
		case key >= uint64(len(names)) || names[key] == "":
			r.fail("unknown key %d", key)
		case seen&(1<<key) != 0:
			r.fail("duplicate key %d (%s)", key, names[key])
		default:
			seen |= 1 << key
			r.within(names[key], func() { read(key) })
		}
	})
	for key, name := range names[:required] {
		if seen&(1<<key) == 0 {
			r.fail("key %d (%s) is missing", key, name)
		}
	}
}

// skip passes over any one item.
func (r *reader) skip() { r.walk(false) }

// skipStrictly passes over any one item, refusing a map with a repeated key.
func (r *reader) skipStrictly() { r.walk(true) }

// walk passes over one item. If strict, it refuses repeated map keys and returns
// a digest that is the same however the item is encoded.
func (r *reader) walk(strict bool) (digest cardano.Hash32) {
	if r.err != nil {
		return digest
	}
	kind := major(r.rest[0] >> 5)
	content := []byte{byte(kind)}
	child := func() cardano.Hash32 {
		digest := r.walk(strict)
		if strict {
			content = append(content, digest[:]...)
		}
		return digest
	}
	switch kind {
	case majorBytes, majorText:
		content = r.appendString(content, kind)
	case majorArray:
		r.each(kind, func(int) { child() })
	case majorMap:
		keys := distinct[cardano.Hash32]{}
		r.each(kind, func(int) {
			if key := child(); strict {
				keys.add(r, key, "map key")
			}
			child()
		})
	default:
		n, _ := r.head(kind)
		if content = wire.Uint(content, n); kind == majorTag {
			child()
		}
	}
	if strict {
		digest = cardano.Sum32(content)
	}
	return digest
}

func (r *reader) appendString(b []byte, kind major) []byte {
	n, open := r.head(kind)
	if !open {
		return append(b, r.take(n)...)
	}
	for !r.accept(breakCode) {
		b = r.appendString(b, kind)
	}
	return b
}

// distinct refuses what it has seen before.
type distinct[T comparable] map[T]bool

func (d distinct[T]) add(r *reader, item T, what string) T {
	if d[item] {
		r.fail("duplicate %s", what)
	}
	d[item] = true
	return item
}

// readSet reads a set whose members must differ.
func readSet[T comparable](r *reader, what string, read func() T) (items []T) {
	seen := distinct[T]{}
	r.set(func() { items = append(items, seen.add(r, read(), what)) })
	return items
}
