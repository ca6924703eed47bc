package blueprint

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// Schema is CIP-57's description of some Plutus data. One with no keyword allows any.
type Schema struct {
	Ref      string `json:"$ref,omitzero"`
	Title    string `json:"title,omitzero"`
	DataType string `json:"dataType,omitzero"`

	AnyOf []*Schema `json:"anyOf,omitzero"`
	OneOf []*Schema `json:"oneOf,omitzero"`
	AllOf []*Schema `json:"allOf,omitzero"`
	Not   *Schema   `json:"not,omitzero"`

	Index  uint64    `json:"index,omitzero"`
	Fields []*Schema `json:"fields,omitzero"`
	Items  items     `json:"items,omitzero"`
	Keys   *Schema   `json:"keys,omitzero"`
	Values *Schema   `json:"values,omitzero"`
	Left   *Schema   `json:"left,omitzero"`
	Right  *Schema   `json:"right,omitzero"`

	Enum        []cardano.Hex `json:"enum,omitzero"`
	MinLength   int           `json:"minLength,omitzero"`
	MaxLength   *int          `json:"maxLength,omitzero"`
	MinItems    int           `json:"minItems,omitzero"`
	MaxItems    *int          `json:"maxItems,omitzero"`
	UniqueItems bool          `json:"uniqueItems,omitzero"`
	Minimum     *big.Int      `json:"minimum,omitzero"`
	Maximum     *big.Int      `json:"maximum,omitzero"`
	Above       *big.Int      `json:"exclusiveMinimum,omitzero"`
	Below       *big.Int      `json:"exclusiveMaximum,omitzero"`
	MultipleOf  *big.Int      `json:"multipleOf,omitzero"`
}

// items is one schema for each item of a list, or one for each place of a tuple.
type items struct {
	each  *Schema
	tuple []*Schema
}

func (i *items) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '[' {
		return json.UnmarshalDecode(decoder, &i.tuple)
	}
	return json.UnmarshalDecode(decoder, &i.each)
}

func (i items) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if i.tuple != nil {
		return json.MarshalEncode(encoder, i.tuple)
	}
	return json.MarshalEncode(encoder, i.each)
}

func (i items) at(place int) *Schema {
	if i.tuple != nil {
		return i.tuple[place]
	}
	return i.each
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func (s *Schema) definition() string {
	return pointerEscapes.Replace(strings.TrimPrefix(s.Ref, "#/definitions/"))
}

func (s *Schema) parts() []*Schema {
	return slices.Concat(s.AnyOf, s.OneOf, s.AllOf, s.Fields, s.Items.tuple, []*Schema{s.Not, s.Items.each, s.Keys, s.Values, s.Left, s.Right})
}

// choices lists a schema's alternatives. A lone constructor is a choice of one.
func (s *Schema) choices() []*Schema {
	if s.DataType == "constructor" {
		return []*Schema{s}
	}
	return slices.Concat(s.AnyOf, s.OneOf)
}

// name is what a constructor is called in plain JSON.
func (s *Schema) name() string { return cmp.Or(s.Title, fmt.Sprint(s.Index)) }

// fieldNames is nil unless every field of a constructor has a name of its own.
func (s *Schema) fieldNames() []string {
	var names []string
	for _, field := range s.Fields {
		if field == nil || field.Title == "" {
			return nil
		}
		names = append(names, field.Title)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return nil
	}
	return names
}

func isOption(choices []*Schema) bool {
	return len(choices) == 2 && choices[0].Title == "Some" && len(choices[0].Fields) == 1 && choices[1].Title == "None" && len(choices[1].Fields) == 0
}

func isBool(choices []*Schema) bool {
	return len(choices) == 2 && choices[0].Title == "False" && choices[1].Title == "True" && len(choices[0].Fields)+len(choices[1].Fields) == 0
}

// Type is a schema with the definitions that it refers to. The zero Type allows any data.
type Type struct {
	schema      *Schema
	definitions map[string]*Schema
}

// A blueprint can refer to itself and offer choices within choices, so each walk has limits.
const (
	maxDepth = 1024
	maxWork  = 1 << 18
	maxHops  = 16 // from one reference to the next
	// wrongChoice prices an alternative that was tried in vain.
	wrongChoice = 32
	// bytesPerStep prices the reading of JSON, which each level of nesting repeats.
	bytesPerStep = 32
)

var errTooComplex = errors.New("is nested too deeply, or its type offers too many alternatives")

// walk is one pass over a value and its type.
type walk struct {
	definitions map[string]*Schema
	work        int
}

// place is where a walk is, for errors.
type place struct {
	parent *place
	step   string
	depth  int
}

func (p *place) into(step string) *place { return &place{p, step, p.depth + 1} }

func (p *place) field(name string) *place { return p.into("." + name) }

func (p *place) item(index int) *place { return p.into(fmt.Sprintf("[%d]", index)) }

func (p *place) errorf(format string, args ...any) error {
	const mostSteps = 12
	var steps []string
	for ; p.parent != nil && len(steps) < mostSteps; p = p.parent {
		steps = append(steps, untrusted.Clean(p.step, maxShownName))
	}
	if slices.Reverse(steps); len(steps) > 0 {
		format, args = "at %s, "+format, append([]any{strings.TrimPrefix(strings.Join(steps, ""), ".")}, args...)
	}
	return fmt.Errorf(format, args...)
}

// enter follows a schema's references, and counts the step against the limits.
func (w *walk) enter(s *Schema, at *place) (*Schema, error) {
	w.work++
	for hops := 0; s != nil && s.Ref != ""; hops++ {
		if hops == maxHops {
			return nil, errTooComplex
		}
		name := s.definition()
		if s = w.definitions[name]; s == nil {
			return nil, at.errorf("the blueprint lacks the definition %s", untrusted.Quote(name, maxShownName))
		}
	}
	switch {
	case w.work > maxWork || at.depth > maxDepth:
		w.work = maxWork
		return nil, errTooComplex
	case s == nil:
		return &Schema{}, nil
	case s.DataType == "#pair": // Aiken's Pair, which as data is a list of two
		return &Schema{DataType: "list", Items: items{tuple: []*Schema{s.Left, s.Right}}}, nil
	case !slices.Contains([]string{"", "integer", "bytes", "list", "map", "constructor"}, s.DataType):
		return nil, at.errorf("the blueprint's type %s is not Plutus data", untrusted.Quote(s.DataType, maxShownName))
	}
	return s, nil
}

func (w *walk) enterChoices(s *Schema, at *place) (choices []*Schema, err error) {
	choices = s.choices()
	for i := 0; i < len(choices) && err == nil; i++ {
		choices[i], err = w.enter(choices[i], at)
	}
	return choices, err
}

func areConstructors(choices []*Schema) bool {
	return !slices.ContainsFunc(choices, func(s *Schema) bool { return s.DataType != "constructor" })
}
