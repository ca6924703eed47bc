package tool

import (
	"encoding"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"reflect"
	"strconv"
)

// Numeric marks a text type that callers write as a JSON number.
type Numeric interface{ Numeric() }

// Schema is the part of JSON Schema that tools use.
type Schema struct {
	Type        string         `json:"type"`
	Description string         `json:"description,omitempty"`
	Enum        []string       `json:"enum,omitempty"`
	Default     jsontext.Value `json:"default,omitzero"`
	Minimum     *int64         `json:"minimum,omitzero"`
	Maximum     *int64         `json:"maximum,omitzero"`
	MinItems    *int64         `json:"minItems,omitzero"`
	MaxItems    *int64         `json:"maxItems,omitzero"`
	Items       *Schema        `json:"items,omitzero"`
	Properties  Properties     `json:"properties,omitzero"`
	Values      *Schema        `json:"additionalProperties,omitzero"`
	Required    []string       `json:"required,omitempty"`
}

// Property is one named member of an object.
type Property struct {
	Name   string
	Schema *Schema
}

// Properties keep the order of the struct's fields.
type Properties []Property

// MarshalJSONTo writes the properties as one object.
func (p Properties) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, property := range p {
		if err := encoder.WriteToken(jsontext.String(property.Name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(encoder, property.Schema); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndObject)
}

func (s *Schema) encoded() []byte {
	encoded, err := json.Marshal(s)
	if err != nil {
		panic("a default tag is not JSON: " + err.Error())
	}
	return encoded
}

type direction bool

const (
	forInput  direction = true
	forOutput direction = false
)

var (
	numericType     = reflect.TypeFor[Numeric]()
	marshalerType   = reflect.TypeFor[encoding.TextMarshaler]()
	unmarshalerType = reflect.TypeFor[encoding.TextUnmarshaler]()
)

func schemaOf(t reflect.Type, use direction) *Schema {
	switch pointer := reflect.PointerTo(t); {
	case t.Kind() == reflect.Pointer:
		return schemaOf(t.Elem(), use)
	case use == forInput && t.Implements(numericType):
		return &Schema{Type: "number"}
	case use == forInput && pointer.Implements(unmarshalerType),
		use == forOutput && pointer.Implements(marshalerType),
		t.Kind() == reflect.String:
		return &Schema{Type: "string"}
	case t.Kind() == reflect.Bool:
		return &Schema{Type: "boolean"}
	case t.Kind() >= reflect.Int && t.Kind() <= reflect.Uint64:
		return &Schema{Type: "integer"}
	case t.Kind() == reflect.Slice:
		return &Schema{Type: "array", Items: schemaOf(t.Elem(), use)}
	case t.Kind() == reflect.Map:
		return &Schema{Type: "object", Values: schemaOf(t.Elem(), use)}
	case t.Kind() == reflect.Struct:
		return objectSchema(t, use)
	default:
		panic("no schema for " + t.String())
	}
}

func objectSchema(t reflect.Type, use direction) *Schema {
	object := &Schema{Type: "object", Properties: Properties{}}
	for _, f := range fieldsOf(t) {
		schema := schemaOf(f.typ, use)
		schema.Description, schema.Enum = f.doc, f.enum
		if schema.Type == "array" {
			schema.MinItems, schema.MaxItems = f.min, f.max
		} else {
			schema.Minimum, schema.Maximum = f.min, f.max
		}
		if f.fallback != "" && use == forInput {
			schema.Default = jsontext.Value(f.fallback)
			if schema.Type == "string" {
				schema.Default = jsontext.Value(strconv.Quote(f.fallback))
			}
		}
		object.Properties = append(object.Properties, Property{f.name, schema})
		if !f.optional {
			object.Required = append(object.Required, f.name)
		}
	}
	return object
}
