package txbuild

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// Metadata labels that wallets know.
const (
	MessageLabel = 674 // CIP-20
	TokenLabel   = 721 // CIP-25
)

const (
	maxMetadataString = 64 // bytes, by the ledger's rule
	maxMetadataDepth  = 16
	maxMetadataJSON   = 64 << 10
)

// MetadataFromJSON encodes a transaction's metadata. An object whose keys are all
// numbers gives a value for each of those labels; anything else goes under MessageLabel.
func MetadataFromJSON(text []byte) ([]byte, error) {
	if err := checkJSON(text); err != nil {
		return nil, err
	}
	values, err := byLabel(text)
	if err != nil {
		return nil, err
	}
	encoded := wire.Map(nil, len(values))
	for _, label := range slices.Sorted(maps.Keys(values)) {
		reader := metadataReader{Decoder: jsontext.NewDecoder(bytes.NewBuffer(values[label])), isMessage: label == MessageLabel}
		if encoded, err = reader.appendValue(wire.Uint(encoded, label)); err != nil {
			return nil, err
		}
	}
	return encoded, nil
}

// Metadatum encodes one JSON value, for a caller that lays out a label's value itself.
func Metadatum(text []byte) ([]byte, error) {
	if err := checkJSON(text); err != nil {
		return nil, err
	}
	return metadataReader{Decoder: jsontext.NewDecoder(bytes.NewBuffer(text))}.appendValue(nil)
}

// HasLabels reports whether the JSON has its values under labels already.
func HasLabels(text []byte) bool {
	values, err := byLabel(text)
	return err != nil || !bytes.Equal(values[MessageLabel], text)
}

func checkJSON(text []byte) error {
	if len(text) > maxMetadataJSON {
		return fmt.Errorf("is %d bytes, far more than a transaction can hold", len(text))
	}
	if !jsontext.Value(text).IsValid() {
		return errors.New(`must be valid JSON without repeated keys, such as {"msg": ["thanks"]}`)
	}
	return nil
}

func byLabel(text []byte) (map[uint64]jsontext.Value, error) {
	var members map[string]jsontext.Value
	_ = json.Unmarshal(text, &members) // what is not an object has no labels
	values := map[uint64]jsontext.Value{}
	for key, value := range members {
		if label, err := strconv.ParseUint(key, 10, 64); err == nil && strconv.FormatUint(label, 10) == key {
			values[label] = value
		}
	}
	switch {
	case len(values) > 0 && len(values) == len(members):
		return values, nil
	case values[MessageLabel] != nil || values[TokenLabel] != nil:
		return nil, errors.New(`mixes labels with other keys: put each value under its label, as in {"674": {"msg": ["thanks"]}, "721": {…}}`)
	default:
		return map[uint64]jsontext.Value{MessageLabel: text}, nil
	}
}

// metadataReader turns valid JSON into a metadatum. A string over the ledger's limit
// becomes a list of pieces, cut between characters.
type metadataReader struct {
	*jsontext.Decoder
	isMessage bool
}

func (r metadataReader) appendValue(b []byte) ([]byte, error) {
	token, err := r.ReadToken()
	if err != nil {
		return nil, err
	}
	// Wallets show a CIP-20 message only if it is one flat list of strings.
	isMessage := r.isMessage && r.StackPointer() == "/msg"
	switch token.Kind() {
	case '"':
		pieces, count, err := appendPieces(nil, token.String())
		if count > 1 || isMessage {
			b = wire.Array(b, count)
		}
		return append(b, pieces...), err
	case '{', '[':
		return r.appendContainer(b, token.Kind() == '{', isMessage)
	}
	digits, negative := strings.CutPrefix(token.String(), "-")
	magnitude, err := strconv.ParseUint(digits, 10, 64)
	switch {
	case err != nil:
		return nil, fmt.Errorf("has %s at %s, but the ledger stores only strings, whole numbers of 64 bits, lists and objects: put it in quotes",
			untrusted.Clean(token.String(), 30), untrusted.Quote(string(r.StackPointer()), 100))
	case negative && magnitude > 0:
		return wire.Negative(b, magnitude), nil
	default:
		return wire.Uint(b, magnitude), nil
	}
}

func (r metadataReader) appendContainer(b []byte, isObject, flat bool) ([]byte, error) {
	if r.StackDepth() > maxMetadataDepth {
		return nil, fmt.Errorf("is nested more than %d deep", maxMetadataDepth)
	}
	var items []byte
	count := 0
	for r.PeekKind() != '}' && r.PeekKind() != ']' {
		var err error
		added := 1
		switch {
		case isObject:
			if items, err = r.appendKey(items); err == nil {
				items, err = r.appendValue(items)
			}
		case flat && r.PeekKind() == '"':
			line, _ := r.ReadToken() // the text is valid
			items, added, err = appendPieces(items, line.String())
		default:
			items, err = r.appendValue(items)
		}
		if err != nil {
			return nil, err
		}
		count += added
	}
	head := wire.Array
	if isObject {
		head = wire.Map
	}
	_, err := r.ReadToken()
	return append(head(b, count), items...), err
}

func (r metadataReader) appendKey(b []byte) ([]byte, error) {
	token, err := r.ReadToken()
	if err != nil {
		return nil, err
	}
	key := token.String()
	if len(key) > maxMetadataString {
		return nil, fmt.Errorf("has the key %s of %d bytes; the most is %d", untrusted.Quote(key, 30), len(key), maxMetadataString)
	}
	return wire.Text(b, key), checkIndexable(key)
}

func appendPieces(b []byte, text string) (extended []byte, count int, err error) {
	for rest := text; rest != "" || count == 0; count++ {
		end := min(len(rest), maxMetadataString)
		for end < len(rest) && !utf8.RuneStart(rest[end]) {
			end--
		}
		b, rest = wire.Text(b, rest[:end]), rest[end:]
	}
	return b, count, checkIndexable(text)
}

// checkIndexable refuses what would make db-sync, and so Koios and explorers, drop the
// whole value: it looks for \u000 in the value's JSON.
func checkIndexable(text string) error {
	const consequence = "indexers drop such metadata, so nobody would see it"
	if i := strings.IndexFunc(text, func(r rune) bool { return r < 0x10 && r != '\t' && r != '\n' && r != '\r' }); i >= 0 {
		return fmt.Errorf("holds the control character %U: %s", text[i], consequence)
	}
	if strings.Contains(text, `\u000`) {
		return fmt.Errorf(`holds the characters \u000: %s`, consequence)
	}
	return nil
}
