package blueprint

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/blinklabs-io/plutigo/data"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const (
	maxShownCause = 200
	// maxDigits is far more than any amount or key needs, and keeps conversion quick.
	maxDigits = 5000
)

// Read gives the CBOR of a value that fits the type. The text is plain JSON, cardano-cli's
// JSON or CBOR in hex. Hex is kept byte for byte, since a datum's hash depends on its encoding.
func (t Type) Read(text string) ([]byte, error) {
	general, generalErr := readGeneral(text)
	if t.schema == nil {
		return general, generalErr
	}
	isGeneral := generalErr == nil
	if isGeneral {
		_, generalErr = t.Show(general)
	}
	plain, plainErr := t.readPlain(text)
	switch {
	case generalErr == nil && plainErr == nil && !bytes.Equal(general, plain) && text[0] != '{':
		return nil, errors.New(`could be CBOR in hex or a plain value: write it as {"int":…} or {"bytes":"…"}`)
	case plainErr == nil:
		return plain, nil
	case generalErr == nil:
		return general, nil
	case isGeneral:
		plainErr = generalErr
	}
	return nil, fmt.Errorf("does not fit the blueprint: %w. Its type is %s", plainErr, t)
}

func readGeneral(text string) (encoded cardano.Hex, err error) {
	if strings.HasPrefix(text, "{") {
		var parsed data.PlutusData
		if parsed, err = data.DecodeJSON([]byte(text)); err == nil {
			encoded, err = data.Encode(parsed)
		}
	} else {
		err = encoded.UnmarshalText([]byte(text))
	}
	if err == nil {
		_, err = data.Decode(encoded) // JSON can say what the ledger cannot, such as a negative constructor
	}
	if err == nil {
		err = tx.CheckWitnessData(encoded)
	}
	if err != nil {
		return nil, fmt.Errorf(`must be Plutus data, as CBOR hex or as JSON like {"constructor":0,"fields":[{"int":1}]}; names of fields need a blueprint: %s`, untrusted.Clean(err.Error(), maxShownCause))
	}
	return encoded, nil
}

func (t Type) readPlain(text string) ([]byte, error) {
	value := jsontext.Value(text)
	if kind := value.Kind(); kind != '{' && kind != '[' && (kind == '0' || !value.IsValid()) {
		value, _ = jsontext.AppendQuote(nil, text) // an argument's own quotes are gone by now
	}
	return t.encode(value)
}

func (t Type) encode(value jsontext.Value) ([]byte, error) {
	if !value.IsValid() {
		return nil, errors.New("it is not valid JSON, or repeats a name")
	}
	parsed, err := (&walk{definitions: t.definitions}).read(t.schema, value, new(place))
	if err != nil {
		return nil, err
	}
	encoded, err := data.Encode(parsed)
	if err == nil {
		err = tx.CheckWitnessData(encoded)
	}
	if err == nil {
		_, err = t.Show(encoded) // which checks the schema's bounds
	}
	return encoded, err
}

func (w *walk) read(s *Schema, value jsontext.Value, at *place) (data.PlutusData, error) {
	w.work += len(value) / bytesPerStep
	s, err := w.enter(s, at)
	switch {
	case err != nil:
		return nil, err
	case len(s.choices()) > 0:
		return w.readChoice(s, value, at)
	case s.DataType == "integer":
		return readInteger(value, at)
	case s.DataType == "bytes":
		return readBytes(s, value, at)
	case s.DataType == "list":
		list, err := w.readList(s.Items, value, at)
		return data.NewList(list...), err
	case s.DataType == "map":
		return w.readMap(s, value, at)
	case len(s.AllOf) > 0:
		return w.read(s.AllOf[0], value, at.into(""))
	case value.Kind() == '0':
		return readInteger(value, at)
	}
	parsed, err := data.DecodeJSON(value)
	if err != nil {
		return nil, at.errorf(`any data is allowed, in cardano-cli's form, such as {"int":1} or {"bytes":"ab"}`)
	}
	return parsed, nil
}

// textOf gives a string's content, or any other value as it is written.
func textOf(value jsontext.Value) string {
	if text, err := jsontext.AppendUnquote(nil, value); err == nil {
		return strings.TrimSpace(string(text))
	}
	return string(bytes.TrimSpace(value))
}

func readInteger(value jsontext.Value, at *place) (data.PlutusData, error) {
	if text := textOf(value); len(text) <= maxDigits {
		if n, ok := new(big.Int).SetString(text, 10); ok {
			return data.NewInteger(n), nil
		}
		if moment := new(tool.Time); moment.UnmarshalText([]byte(text)) == nil {
			return data.NewInteger(big.NewInt(time.Time(*moment).UnixMilli())), nil
		}
	}
	return nil, at.errorf("a whole number is expected, or an ISO 8601 time for POSIX milliseconds")
}

func readBytes(s *Schema, value jsontext.Value, at *place) (data.PlutusData, error) {
	var (
		content cardano.Hex
		written struct {
			Text *string `json:"text"`
		}
	)
	if json.Unmarshal(value, &written, json.RejectUnknownMembers(true)) == nil && written.Text != nil {
		content = cardano.Hex(*written.Text)
	} else if hash, isAddress := credentialOf(textOf(value)); isAddress {
		content = hash[:]
	} else if value.Kind() != '"' || content.UnmarshalText([]byte(textOf(value))) != nil {
		return nil, at.errorf(`bytes are expected: a string of hex digits, {"text":"…"}, or an address for its key's hash`)
	}
	// The schema gives these no length, but no key or script has a hash of another.
	if (s.Title == "VerificationKeyHash" || s.Title == "ScriptHash") && len(content) > 0 && len(content) != len(cardano.Hash28{}) {
		return nil, at.errorf("a %s of 28 bytes is expected, not %d", s.Title, len(content))
	}
	return data.NewByteString(content), nil
}

func (w *walk) readList(of items, value jsontext.Value, at *place) ([]data.PlutusData, error) {
	var written []jsontext.Value
	if value.Kind() != '[' || json.Unmarshal(value, &written) != nil {
		return nil, at.errorf("a list is expected")
	}
	if of.tuple != nil && len(written) != len(of.tuple) {
		return nil, at.errorf("a list of %d items is expected, not %d", len(of.tuple), len(written))
	}
	list := make([]data.PlutusData, len(written))
	for i, item := range written {
		var err error
		if list[i], err = w.read(of.at(i), item, at.item(i)); err != nil {
			return nil, err
		}
	}
	return list, nil
}

type member struct {
	name  string
	value jsontext.Value
}

// membersOf keeps the order of a valid object's members, which in a map is part of the value.
func membersOf(object jsontext.Value) (members []member) {
	decoder := jsontext.NewDecoder(bytes.NewReader(object))
	if token, _ := decoder.ReadToken(); token.Kind() != '{' {
		return nil
	}
	for decoder.PeekKind() == '"' {
		token, _ := decoder.ReadToken()
		name := token.String()
		value, _ := decoder.ReadValue()
		members = append(members, member{name, value.Clone()})
	}
	return members
}

func (w *walk) readMap(s *Schema, value jsontext.Value, at *place) (data.PlutusData, error) {
	var written [][2]jsontext.Value
	if value.Kind() != '{' && (value.Kind() != '[' || json.Unmarshal(value, &written) != nil) {
		return nil, at.errorf("a map is expected, as an object or as a list of [key, value] pairs")
	}
	for _, m := range membersOf(value) {
		key, _ := jsontext.AppendQuote(nil, m.name)
		written = append(written, [2]jsontext.Value{key, m.value})
	}
	pairs := make([][2]data.PlutusData, len(written))
	for i, pair := range written {
		for side, of := range []*Schema{s.Keys, s.Values} {
			var err error
			if pairs[i][side], err = w.read(of, pair[side], at.item(i).item(side)); err != nil {
				return nil, err
			}
		}
	}
	return data.NewMap(pairs), nil
}
