package records

import (
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// The CBOR of Plutus data.
const (
	tagFirstConstructor   = 121 // numbers 0 to 6
	tagEighthConstructor  = 1280
	tagGeneralConstructor = 102
	compactConstructors   = 7

	emptyList = 0x80
	openList  = 0x9f
	openBytes = 0x5f
	closeItem = 0xff

	maxChunk = 64
)

// writer is the codec that encodes.
type writer struct{ out []byte }

func (w *writer) constructor(index *int, _ int, fields func()) {
	tag := tagFirstConstructor + *index
	if *index >= compactConstructors {
		tag = tagEighthConstructor + *index - compactConstructors
	}
	w.out = wire.Tag(w.out, uint64(tag))
	w.sequence(fields)
}

func (w *writer) list(length int, item func(int)) {
	w.sequence(func() {
		for i := range length {
			item(i)
		}
	})
}

func (w *writer) sequence(items func()) {
	start := len(w.out)
	w.out = append(w.out, openList)
	if items(); len(w.out) == start+1 {
		w.out[start] = emptyList
		return
	}
	w.out = append(w.out, closeItem)
}

func (w *writer) integer(n *int64)  { w.out = wire.Int(w.out, *n) }
func (w *writer) natural(n *uint64) { w.out = wire.Uint(w.out, *n) }
func (w *writer) hash(h []byte)     { w.out = wire.Bytes(w.out, h) }
func (w *writer) data(item *[]byte) { w.out = append(w.out, *item...) }

func (w *writer) text(s *string) {
	if len(*s) <= maxChunk {
		w.out = wire.Bytes(w.out, *s)
		return
	}
	w.out = append(w.out, openBytes)
	for chunk := range slices.Chunk([]byte(*s), maxChunk) {
		w.out = wire.Bytes(w.out, chunk)
	}
	w.out = append(w.out, closeItem)
}
