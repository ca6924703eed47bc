package records

import (
	"math"
	"strings"

	"github.com/fxamacker/cbor/v2"
)

const (
	majorUint     = 0
	majorNegative = 1
	majorBytes    = 2
	majorList     = 4
	majorTag      = 6

	tagBig         = 2
	tagNegativeBig = 3

	// openEnded is the number of items left in a list that ends with closeItem.
	openEnded = -1
)

// reader is the codec that decodes. After a failure it reads only zeros, so
// layouts need no error checks. Texts are slices of one copy of the input.
type reader struct {
	rest   string
	left   int // items left in the enclosing list
	failed bool
}

func (r *reader) require(ok bool) {
	if !ok {
		r.failed, r.rest = true, ""
	}
}

func (r *reader) take(n uint64) string {
	if r.require(n <= uint64(len(r.rest))); r.failed {
		return ""
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) skip(b byte) bool {
	found := r.rest != "" && r.rest[0] == b
	if found {
		r.rest = r.rest[1:]
	}
	return found
}

// head reads the major type and argument of an item of definite length.
func (r *reader) head() (major byte, n uint64) {
	first := r.take(1)
	if r.failed {
		return 0, 0
	}
	major, n = first[0]>>5, uint64(first[0]&31)
	if n < 24 {
		return major, n
	}
	r.require(n < 28)
	return major, bigEndian(r.take(1 << (n - 24)))
}

func bigEndian(digits string) (n uint64) {
	for i := range len(digits) {
		n = n<<8 | uint64(digits[i])
	}
	return n
}

func (r *reader) argument(major byte) uint64 {
	found, n := r.head()
	r.require(found == major)
	return n
}

// item counts one item of the enclosing list.
func (r *reader) item() {
	if r.require(r.left != 0); r.left > 0 {
		r.left--
	}
}

func (r *reader) sequence(items func()) {
	outer := r.left
	r.left = openEnded
	if !r.skip(openList) {
		length := r.argument(majorList)
		r.require(length <= uint64(len(r.rest)))
		r.left = int(min(length, math.MaxInt32))
	}
	items()
	r.require(r.left == 0 || r.left == openEnded && r.skip(closeItem))
	r.left = outer
}

func (r *reader) constructor(index *int, count int, fields func()) {
	r.item()
	alternative := func(number uint64) {
		if r.require(number < uint64(count)); !r.failed {
			*index = int(number)
			r.sequence(fields)
		}
	}
	switch tag := r.argument(majorTag); {
	case tag == tagGeneralConstructor:
		r.sequence(func() {
			r.item()
			number := r.argument(majorUint)
			r.item()
			alternative(number)
		})
	case tag >= tagEighthConstructor:
		alternative(tag - tagEighthConstructor + compactConstructors)
	default:
		r.require(tag >= tagFirstConstructor && tag < tagFirstConstructor+compactConstructors)
		alternative(tag - tagFirstConstructor)
	}
}

func (r *reader) list(_ int, item func(int)) {
	r.item()
	r.sequence(func() {
		for i := 0; r.left != 0 && r.rest != "" && r.rest[0] != closeItem; i++ {
			item(i)
		}
	})
}

// number reads n, or -1-n if negative.
func (r *reader) number() (n uint64, negative bool) {
	r.item()
	major, n := r.head()
	if major != majorTag {
		r.require(major <= majorNegative)
		return n, major == majorNegative
	}
	digits := strings.TrimLeft(r.bytes(), "\x00")
	r.require((n == tagBig || n == tagNegativeBig) && len(digits) <= 8)
	return bigEndian(digits), n == tagNegativeBig
}

func (r *reader) integer(into *int64) {
	n, negative := r.number()
	r.require(n <= math.MaxInt64)
	if *into = int64(n); negative {
		*into = ^*into
	}
}

func (r *reader) natural(into *uint64) {
	n, negative := r.number()
	r.require(!negative)
	*into = n
}

func (r *reader) bytes() string {
	if !r.skip(openBytes) {
		return r.take(r.argument(majorBytes))
	}
	var joined strings.Builder
	for !r.failed && !r.skip(closeItem) {
		joined.WriteString(r.take(r.argument(majorBytes)))
	}
	return joined.String()
}

func (r *reader) text(into *string) {
	r.item()
	*into = r.bytes()
}

func (r *reader) hash(into []byte) {
	r.item()
	content := r.bytes()
	r.require(len(content) == len(into))
	copy(into, content)
}

// data fails beyond the library's limit of 32 levels.
func (r *reader) data(into *[]byte) {
	r.item()
	rest, err := cbor.UnmarshalFirst([]byte(r.rest), new(cbor.RawMessage))
	if r.require(err == nil); !r.failed {
		*into = []byte(r.take(uint64(len(r.rest) - len(rest))))
	}
}
