package ogmios

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"

	"github.com/blinklabs-io/gouroboros/cbor"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// Language is Ogmios's name for a script's kind.
type Language string

var languages = []Language{
	cardano.Native: "native", cardano.PlutusV1: "plutus:v1", cardano.PlutusV2: "plutus:v2", cardano.PlutusV3: "plutus:v3",
}

// LanguageOf names a language.
func LanguageOf(language cardano.Language) Language { return languages[language] }

// Parse is the reverse of LanguageOf.
func (l Language) Parse() (cardano.Language, bool) {
	i := slices.Index(languages, l)
	return cardano.Language(i), i >= 0
}

// script has the CBOR of a native script only if the operator has enabled that.
type script struct {
	Language Language    `json:"language"`
	JSON     *clause     `json:"json,omitzero"`
	CBOR     cardano.Hex `json:"cbor,omitzero"`
}

func (s script) parse() (*cardano.Script, error) {
	language, known := s.Language.Parse()
	switch {
	case known && s.CBOR != nil:
		return &cardano.Script{Language: language, Bytes: s.CBOR}, nil
	case language == cardano.Native && s.JSON != nil:
		return &cardano.Script{Bytes: s.JSON.appendCBOR(nil)}, nil
	default:
		return nil, fmt.Errorf("a script in the language %.20q cannot be read", s.Language)
	}
}

// scriptOf writes a native script as Ogmios does by default, in JSON alone.
func scriptOf(s cardano.Script) script {
	if s.Language == cardano.Native {
		return script{Language: LanguageOf(s.Language), JSON: new(clauseOf(s.Bytes, maxClauseDepth))}
	}
	return script{Language: LanguageOf(s.Language), CBOR: s.Bytes}
}

// The native script constructors, in the order of their CBOR tags.
const (
	signature = iota
	all
	anyOf
	some
	after
	before
)

var clauseNames = []string{"signature", "all", "any", "some", "after", "before"}

// maxClauseDepth keeps a script's JSON within what an encoder will write.
const maxClauseDepth = 500

type clause struct {
	Name    string  `json:"clause"`
	AtLeast *int64  `json:"atLeast,omitzero"`
	From    source  `json:"from,omitzero"`
	Slot    *uint64 `json:"slot,omitzero"`
}

// source is a key for a signature clause, and a list of clauses for the others.
type source struct {
	key     *cardano.Hash28
	clauses []clause
}

func (s *source) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '"' {
		return json.UnmarshalDecode(decoder, &s.key)
	}
	return json.UnmarshalDecode(decoder, &s.clauses)
}

func (s source) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if s.key != nil {
		return json.MarshalEncode(encoder, s.key)
	}
	return json.MarshalEncode(encoder, s.clauses)
}

// appendCBOR uses the shortest encoding, as wallets do. Anyone can attach a script
// to an output, so a clause that cannot be read fails no query: it becomes an
// empty "any", which nothing satisfies.
func (c clause) appendCBOR(b []byte) []byte {
	switch tag := slices.Index(clauseNames, c.Name); {
	case tag == signature && c.From.key != nil:
		return wire.Bytes(wire.Uint(wire.Array(b, 2), signature), c.From.key[:])
	case tag >= after && c.Slot != nil:
		return wire.Uint(wire.Uint(wire.Array(b, 2), uint64(tag)), *c.Slot)
	case tag == some && c.AtLeast != nil:
		b = wire.Int(wire.Uint(wire.Array(b, 3), some), *c.AtLeast)
	case tag == all:
		b = wire.Uint(wire.Array(b, 2), all)
	default:
		b = wire.Uint(wire.Array(b, 2), anyOf)
	}
	b = wire.Array(b, len(c.From.clauses))
	for _, inner := range c.From.clauses {
		b = inner.appendCBOR(b)
	}
	return b
}

// clauseOf is the reverse of appendCBOR, and as lenient.
func clauseOf(encoded []byte, depth int) clause {
	var (
		items, inner []cbor.RawMessage
		tag          int
	)
	read := func(item []byte, into any) bool {
		_, err := cbor.Decode(item, into)
		return err == nil
	}
	if depth == 0 || !read(encoded, &items) || len(items) < 2 || !read(items[0], &tag) || tag < 0 || tag > before {
		return clause{Name: clauseNames[anyOf], From: source{clauses: []clause{}}}
	}
	c := clause{Name: clauseNames[tag]}
	switch tag {
	case signature:
		read(items[1], &c.From.key)
		return c
	case after, before:
		read(items[1], &c.Slot)
		return c
	case some:
		read(items[1], &c.AtLeast)
	}
	read(items[len(items)-1], &inner)
	c.From.clauses = make([]clause, len(inner))
	for i, item := range inner {
		c.From.clauses[i] = clauseOf(item, depth-1)
	}
	return c
}
