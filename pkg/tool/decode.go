package tool

import (
	"bytes"
	"encoding"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// JSON is an argument that holds JSON text. Clients send it as a string, or parse
// it and send the value; either way it receives the text, digits intact.
type JSON string

// Verbatim is a string argument whose surrounding white space is content.
type Verbatim string

// Abbreviated is an object that callers also write as one string.
type Abbreviated interface{ Expand(text []byte) error }

// objectText is text that may be a JSON object, which some clients parse and send as one.
type objectText interface{ AcceptsObject() }

// Clearable is an optional argument for which null means "remove the value", not "absent".
type Clearable interface{ Clear() }

const maxShownName = 64

// Decode reads raw JSON arguments into a struct. Numbers never pass through a
// float. Padding and a number, boolean, list or object sent as a string are
// accepted; a repeated or unknown name is refused.
func Decode[T any](arguments []byte, into *T) error {
	raw := jsontext.Value(bytes.TrimSpace(arguments))
	if len(raw) == 0 || raw.Kind() == 'n' {
		raw = jsontext.Value("{}")
	}
	return decodeValue("", raw, reflect.ValueOf(into).Elem())
}

func decodeValue(path string, raw jsontext.Value, into reflect.Value) error {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		return decodeValue(path, raw, into.Elem())
	}
	text := []byte(raw)
	if raw.Kind() == '"' {
		var err error
		if text, err = jsontext.AppendUnquote(nil, raw); err != nil {
			return invalid(path, "is not valid Unicode text")
		}
	}
	switch target := into.Addr().Interface().(type) {
	case *JSON:
		if raw.Kind() == '0' {
			return invalid(path, "is a bare number, which could be hex or a value: send a string or an object")
		}
		*target = JSON(bytes.TrimSpace(text))
		return nil
	case Abbreviated:
		if short := bytes.TrimSpace(text); raw.Kind() == '"' && !bytes.HasPrefix(short, []byte("{")) {
			return blame(path, target.Expand(short))
		}
	case encoding.TextUnmarshaler:
		if _, accepts := target.(objectText); !accepts || raw.Kind() != '{' {
			if err := requireScalar(path, raw); err != nil {
				return err
			}
		}
		return blame(path, target.UnmarshalText(bytes.TrimSpace(text)))
	}
	switch into.Kind() {
	case reflect.Struct:
		return decodeStruct(path, text, into)
	case reflect.Map:
		return decodeMap(path, text, into)
	case reflect.Slice:
		return decodeList(path, raw, bytes.TrimSpace(text), into)
	default:
		if err := requireScalar(path, raw); err != nil {
			return err
		}
		return blame(path, decodeScalar(string(text), into))
	}
}

func requireScalar(path string, raw jsontext.Value) error {
	if kind := raw.Kind(); kind == '{' || kind == '[' || kind == 'n' {
		return invalid(path, "must be a single value, not an object, a list or null")
	}
	return nil
}

func decodeScalar(text string, into reflect.Value) error {
	if into.Type() != reflect.TypeFor[Verbatim]() {
		text = strings.TrimSpace(text)
	}
	switch {
	case into.Kind() == reflect.String:
		into.SetString(text)
	case into.Kind() == reflect.Bool:
		if !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") {
			return errors.New("must be true or false")
		}
		into.SetBool(strings.EqualFold(text, "true"))
	default:
		return decodeInteger(text, into)
	}
	return nil
}

func decodeInteger(text string, into reflect.Value) error {
	sign := int64(1)
	if digits, negative := strings.CutPrefix(text, "-"); negative && into.CanInt() {
		text, sign = digits, -1
	}
	var magnitude amount.Quantity
	if err := magnitude.UnmarshalText([]byte(text)); err != nil {
		return err
	}
	switch {
	case into.CanUint() && !into.OverflowUint(uint64(magnitude)):
		into.SetUint(uint64(magnitude))
	case into.CanInt() && magnitude <= math.MaxInt64 && !into.OverflowInt(sign*int64(magnitude)):
		into.SetInt(sign * int64(magnitude))
	default:
		return fmt.Errorf("%s is too large", text)
	}
	return nil
}

func decodeList(path string, raw jsontext.Value, text []byte, into reflect.Value) error {
	var items []jsontext.Value
	switch {
	case len(text) == 0:
	case text[0] == '[':
		if err := json.Unmarshal(text, &items); err != nil {
			return syntaxFault(path, "a list", err)
		}
	case !bytes.ContainsRune(text, '{') && bytes.ContainsRune(text, ','):
		return invalid(path, `a string with commas could be one item or several: send a list, as in ["a", "b"]`)
	default:
		items = []jsontext.Value{raw}
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if err := decodeValue(path+"["+strconv.Itoa(i)+"]", item, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(path string, text []byte, into reflect.Value) error {
	into.Set(reflect.MakeMap(into.Type()))
	return eachMember(path, text, func(name string, raw jsontext.Value) error {
		entry := path + "[" + untrusted.Quote(name, 2*maxShownName) + "]"
		key, value := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
		quoted, _ := jsontext.AppendQuote(nil, name) // the decoder has checked the text
		if err := decodeValue(entry, quoted, key); err != nil {
			return err
		}
		if into.MapIndex(key).IsValid() {
			return invalid(entry, "is given twice, in different spellings")
		}
		err := decodeValue(entry, raw, value)
		into.SetMapIndex(key, value)
		return err
	})
}

func decodeStruct(path string, text []byte, into reflect.Value) error {
	fields := fieldsOf(into.Type())
	if len(fields) == 0 {
		return nil // some clients invent an argument for a tool that has none
	}
	given := make([]jsontext.Value, len(fields))
	err := eachMember(path, text, func(name string, raw jsontext.Value) error {
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
		if i < 0 {
			return unknownArgument(path, name, fields)
		}
		given[i] = raw.Clone()
		return nil
	})
	for i := 0; err == nil && i < len(fields); i++ {
		err = fields[i].decode(strings.TrimPrefix(path+"."+fields[i].name, "."), given[i], into.FieldByIndex(fields[i].index))
	}
	return err
}

// unknownArgument refuses rather than ignores: a misspelt name would otherwise
// change a transaction silently.
func unknownArgument(path, name string, fields []field) error {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return invalid(path, "%s is unknown; the names are %s", untrusted.Quote(name, maxShownName), strings.Join(names, ", "))
}

func (f field) decode(path string, raw jsontext.Value, into reflect.Value) error {
	if target, ok := into.Addr().Interface().(Clearable); ok && strings.Trim(string(raw), `"`) == "null" {
		target.Clear()
		return nil
	}
	if f.isAbsent(raw) {
		switch {
		case !f.optional:
			return invalid(path, "is required")
		case f.fallback == "":
			return nil
		}
		raw = jsontext.Value(strconv.Quote(f.fallback))
	}
	if err := decodeValue(path, raw, into); err != nil {
		return err
	}
	return blame(path, f.constrain(reflect.Indirect(into)))
}

// isAbsent also takes "" and "null" for absent where they cannot be values, since
// models fill optional arguments that way.
func (f field) isAbsent(raw jsontext.Value) bool {
	if raw == nil || raw.Kind() == 'n' {
		return true
	}
	t := f.typ
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	isFreeText := t.Kind() == reflect.String && f.enum == nil && t != reflect.TypeFor[JSON]()
	return f.optional && !isFreeText && (string(raw) == `""` || bytes.EqualFold(raw, []byte(`"null"`)))
}

func (f field) constrain(value reflect.Value) error {
	if f.enum != nil {
		i := slices.IndexFunc(f.enum, func(option string) bool { return strings.EqualFold(option, value.String()) })
		if i < 0 {
			return fmt.Errorf("must be one of %s", strings.Join(f.enum, ", "))
		}
		value.SetString(f.enum[i])
	}
	var size int64
	measure := "must be"
	switch {
	case value.CanInt():
		size = value.Int()
	case value.CanUint():
		size = int64(min(value.Uint(), math.MaxInt64))
	case value.Kind() == reflect.Slice:
		size, measure = int64(value.Len()), "the number of items must be"
	}
	if f.min != nil && size < *f.min {
		return fmt.Errorf("%s at least %d, not %d", measure, *f.min, size)
	}
	if f.max != nil && size > *f.max {
		return fmt.Errorf("%s at most %d, not %d", measure, *f.max, size)
	}
	return nil
}

// eachMember visits an object's members in order. A value is valid only during
// its visit.
func eachMember(path string, text []byte, visit func(name string, raw jsontext.Value) error) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return invalid(path, "must be an object")
	}
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return syntaxFault(path, "an object", err)
		}
		name := token.String()
		raw, err := decoder.ReadValue()
		if err != nil {
			return syntaxFault(path, "an object", err)
		}
		if err := visit(name, raw); err != nil {
			return err
		}
	}
	if rest := bytes.TrimSpace(text[decoder.InputOffset():]); string(rest) != "}" {
		return invalid(path, "must be one object, with nothing after it")
	}
	return nil
}

func syntaxFault(path, expected string, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
		return invalid(path, "%s is given twice", untrusted.Quote(syntax.JSONPointer.LastToken(), 2*maxShownName))
	}
	return invalid(path, "must be %s in valid JSON", expected)
}

func blame(path string, err error) error {
	if err == nil {
		return nil
	}
	return invalid(path, "%v", err)
}

func invalid(path, format string, args ...any) error {
	if path == "" {
		path = "arguments"
	}
	return fault.Invalid(path, format+".", args...)
}
