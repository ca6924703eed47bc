package blueprint

import (
	"bytes"
	"encoding/json/jsontext"
	"math/big"
	"slices"
	"strings"

	"github.com/blinklabs-io/plutigo/data"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// maxExactBits is what JavaScript's numbers hold. A larger integer is shown as a string.
const maxExactBits = 53

// Show writes CBOR as the JSON that Read takes, or says where it does not fit the type.
func (t Type) Show(encoded []byte) (string, error) {
	value, err := data.Decode(encoded)
	if err != nil {
		return "", err
	}
	text, err := (&walk{definitions: t.definitions}).show(nil, t.schema, value, new(place))
	return string(text), err
}

func (w *walk) show(b []byte, s *Schema, value data.PlutusData, at *place) ([]byte, error) {
	s, err := w.enter(s, at)
	if err != nil {
		return nil, err
	}
	if s.Not != nil {
		if _, err := w.show(nil, s.Not, value, at.into("")); err == nil {
			return nil, at.errorf("the blueprint rules this value out")
		}
	}
	for _, also := range s.AllOf {
		if _, err := w.show(nil, also, value, at.into("")); err != nil {
			return nil, err
		}
	}
	switch {
	case len(s.choices()) > 0:
		return w.showChoice(b, s, value, at)
	case s.DataType != "":
		return w.showTyped(b, s, value, at)
	case len(s.AllOf) > 0:
		return w.show(b, s.AllOf[0], value, at.into(""))
	}
	general, err := data.EncodeJSON(value)
	w.work += len(general) / bytesPerStep
	return append(b, general...), err
}

func (w *walk) showTyped(b []byte, s *Schema, value data.PlutusData, at *place) ([]byte, error) {
	switch v := value.(type) {
	case *data.Integer:
		if s.DataType == "integer" {
			return showInteger(b, s, v.Inner, at)
		}
	case *data.ByteString:
		if s.DataType == "bytes" {
			w.work += len(v.Inner) / bytesPerStep
			return showBytes(b, s, v.Inner, at)
		}
	case *data.List:
		if s.DataType == "list" {
			if s.UniqueItems && w.hasRepeats(v.Items()) {
				return nil, at.errorf("the items must differ")
			}
			if err := checkCount(v.Len(), s.MinItems, s.MaxItems, "items", at); err != nil {
				return nil, err
			}
			return w.showList(b, s.Items, v.Items(), at)
		}
	case *data.Map:
		if s.DataType == "map" {
			if err := checkCount(v.Len(), s.MinItems, s.MaxItems, "entries", at); err != nil {
				return nil, err
			}
			return appendAll(b, "[]", v.Len(), func(b []byte, i int) ([]byte, error) {
				return w.showList(b, items{tuple: []*Schema{s.Keys, s.Values}}, v.Pairs()[i][:], at.item(i))
			})
		}
	}
	return nil, at.errorf("the type must be %s", s.DataType)
}

func showInteger(b []byte, s *Schema, n *big.Int, at *place) ([]byte, error) {
	switch {
	case s.Minimum != nil && n.Cmp(s.Minimum) < 0, s.Above != nil && n.Cmp(s.Above) <= 0:
		return nil, at.errorf("the number is below the blueprint's minimum")
	case s.Maximum != nil && n.Cmp(s.Maximum) > 0, s.Below != nil && n.Cmp(s.Below) >= 0:
		return nil, at.errorf("the number is above the blueprint's maximum")
	case s.MultipleOf != nil && s.MultipleOf.Sign() > 0 && new(big.Int).Mod(n, s.MultipleOf).Sign() != 0:
		return nil, at.errorf("the number is not a multiple that the blueprint allows")
	case n.BitLen() > maxExactBits:
		return jsontext.AppendQuote(b, n.String())
	default:
		return n.Append(b, 10), nil
	}
}

func showBytes(b []byte, s *Schema, content cardano.Hex, at *place) ([]byte, error) {
	if s.Enum != nil && !slices.ContainsFunc(s.Enum, func(allowed cardano.Hex) bool { return bytes.Equal(allowed, content) }) {
		return nil, at.errorf("the bytes are none of those that the blueprint lists")
	}
	return append(b, `"`+content.String()+`"`...), checkCount(len(content), s.MinLength, s.MaxLength, "bytes", at)
}

func checkCount(count, least int, most *int, of string, at *place) error {
	switch {
	case count < least:
		return at.errorf("at least %d %s are expected, not %d", least, of, count)
	case most != nil && count > *most:
		return at.errorf("at most %d %s are expected, not %d", *most, of, count)
	default:
		return nil
	}
}

func (w *walk) hasRepeats(list []data.PlutusData) bool {
	seen := make(map[string]bool, len(list))
	for _, item := range list {
		text, _ := data.EncodeJSON(item) // which is the same however the item was encoded
		seen[string(text)], w.work = true, w.work+1+len(text)/bytesPerStep
	}
	return len(seen) < len(list)
}

func (w *walk) showList(b []byte, of items, list []data.PlutusData, at *place) ([]byte, error) {
	if of.tuple != nil && len(list) != len(of.tuple) {
		return nil, at.errorf("%d items are expected, not %d", len(of.tuple), len(list))
	}
	return appendAll(b, "[]", len(list), func(b []byte, i int) ([]byte, error) { return w.show(b, of.at(i), list[i], at.item(i)) })
}

// appendAll writes count items, with commas, between two brackets.
func appendAll(b []byte, brackets string, count int, appendItem func([]byte, int) ([]byte, error)) (_ []byte, err error) {
	b = append(b, brackets[0])
	for i := 0; i < count && err == nil; i++ {
		if i > 0 {
			b = append(b, ',')
		}
		b, err = appendItem(b, i)
	}
	return append(b, brackets[1]), err
}

func (w *walk) showChoice(b []byte, s *Schema, value data.PlutusData, at *place) (shown []byte, err error) {
	choices, err := w.enterChoices(s, at)
	if err != nil {
		return nil, err
	}
	if !areConstructors(choices) {
		for _, choice := range choices {
			if shown, err = w.show(b, choice, value, at.into("")); err == nil {
				break
			}
			w.work += wrongChoice
		}
		return shown, err
	}
	constr, isConstr := value.(*data.Constr)
	chosen := slices.IndexFunc(choices, func(choice *Schema) bool {
		return isConstr && constr.Tag.IsUint64() && constr.Tag.Uint64() == choice.Index
	})
	if chosen < 0 {
		return nil, at.errorf("a constructor of %s is expected", namesOf(choices))
	}
	constructor, fields := choices[chosen], constr.Fields()
	switch {
	case len(fields) != len(constructor.Fields):
		return nil, at.errorf("%s has %d field(s), not %d", namesOf(choices[chosen:chosen+1]), len(constructor.Fields), len(fields))
	case isBool(choices):
		return append(b, strings.ToLower(constructor.Title)...), nil
	case isOption(choices) && chosen == 1:
		return append(b, "null"...), nil
	case len(fields) == 0 && len(choices) > 1:
		return appendName(b, constructor.name()), nil
	case len(choices) == 1 || isOption(choices) && !w.isOption(constructor.Fields[0], at):
		shown, err = w.showFields(b, constructor, fields, at)
		if constructor.Title == "Address" && err == nil {
			if address, ok := addressOf(value); ok {
				return appendName(b, address.String()), nil
			}
		}
		return shown, err
	default:
		b, err = w.showFields(append(appendName(append(b, '{'), constructor.name()), ':'), constructor, fields, at.field(constructor.name()))
		return append(b, '}'), err
	}
}

// isOption finds an option within an option, where null alone would not say which is None.
func (w *walk) isOption(s *Schema, at *place) bool {
	s, err := w.enter(s, at)
	if err != nil {
		return false
	}
	choices, err := w.enterChoices(s, at)
	return err == nil && isOption(choices)
}

func (w *walk) showFields(b []byte, constructor *Schema, fields []data.PlutusData, at *place) ([]byte, error) {
	names := constructor.fieldNames()
	switch {
	case names == nil && len(fields) == 1:
		return w.show(b, constructor.Fields[0], fields[0], at.into(""))
	case names == nil && len(fields) > 0:
		return w.showList(b, items{tuple: constructor.Fields}, fields, at)
	}
	return appendAll(b, "{}", len(fields), func(b []byte, i int) ([]byte, error) {
		return w.show(append(appendName(b, names[i]), ':'), constructor.Fields[i], fields[i], at.field(names[i]))
	})
}

func appendName(b []byte, name string) []byte {
	const longerThanAnAddress = 128
	b, _ = jsontext.AppendQuote(b, untrusted.Clean(name, longerThanAnAddress)) // clean text is valid
	return b
}
