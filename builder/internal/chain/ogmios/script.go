package ogmios

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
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
		return new(s.JSON.native().Script()), nil
	default:
		return nil, fmt.Errorf("a script in the language %.20q cannot be read", s.Language)
	}
}

// scriptOf writes a native script as Ogmios does by default, in JSON alone.
func scriptOf(s cardano.Script) script {
	if s.Language != cardano.Native {
		return script{Language: LanguageOf(s.Language), CBOR: s.Bytes}
	}
	native, err := cardano.ParseNative(s.Bytes)
	if err != nil {
		native = unreadable
	}
	return script{Language: LanguageOf(s.Language), JSON: new(clauseOf(native, maxClauseDepth))}
}

// unreadable stands for a clause that cannot be read or written, and nothing satisfies it.
// Anyone can attach a script to an output, so such a clause must fail no query.
var unreadable = cardano.NativeScript{Kind: cardano.AnyOf}

// clauseNames are in the order of cardano.NativeKind.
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

func (c clause) native() cardano.NativeScript {
	native := cardano.NativeScript{Kind: cardano.NativeKind(slices.Index(clauseNames, c.Name))}
	switch kind := native.Kind; {
	case kind == cardano.SignedBy && c.From.key != nil:
		native.Key = *c.From.key
	case (kind == cardano.After || kind == cardano.Before) && c.Slot != nil:
		native.Slot = *c.Slot
	case kind == cardano.AtLeast && c.AtLeast != nil:
		native.Required = *c.AtLeast
	case kind != cardano.AllOf && kind != cardano.AnyOf:
		return unreadable
	}
	for _, inner := range c.From.clauses {
		native.Clauses = append(native.Clauses, inner.native())
	}
	return native
}

func clauseOf(native cardano.NativeScript, depth int) clause {
	if depth == 0 {
		native = unreadable
	}
	c := clause{Name: clauseNames[native.Kind]}
	switch native.Kind {
	case cardano.SignedBy:
		c.From.key = &native.Key
		return c
	case cardano.After, cardano.Before:
		c.Slot = &native.Slot
		return c
	case cardano.AtLeast:
		c.AtLeast = &native.Required
	default:
	}
	c.From.clauses = make([]clause, len(native.Clauses))
	for i, inner := range native.Clauses {
		c.From.clauses[i] = clauseOf(inner, depth-1)
	}
	return c
}
