package txbuild

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// MessageLabel is the metadata label of CIP-20 messages.
const MessageLabel = 674

const (
	maxMetadataString = 64 // bytes, by the ledger's rule
	maxMetadataDepth  = 16
	maxMetadataJSON   = 64 << 10
)

// MetadataFromJSON places a JSON value under MessageLabel. A string over the ledger's
// limit becomes a list of pieces, cut between characters.
func MetadataFromJSON(text []byte) ([]byte, error) {
	if len(text) > maxMetadataJSON {
		return nil, fmt.Errorf("is %d bytes, far more than a transaction can hold", len(text))
	}
	if !jsontext.Value(text).IsValid() {
		return nil, errors.New(`must be valid JSON without repeated keys, such as {"msg": ["thanks"]}`)
	}
	return appendMetadatum(wire.Uint(wire.Map(nil, 1), MessageLabel), jsontext.NewDecoder(bytes.NewBuffer(text)))
}

func appendMetadatum(b []byte, decoder *jsontext.Decoder) ([]byte, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '"':
		return appendChunked(b, token.String()), nil
	case '{', '[':
		return appendContainer(b, decoder, token.Kind() == '{')
	}
	digits, negative := strings.CutPrefix(token.String(), "-")
	magnitude, err := strconv.ParseUint(digits, 10, 64)
	switch {
	case err != nil:
		return nil, fmt.Errorf("has %s at %s, but the ledger stores only strings, whole numbers of 64 bits, lists and objects: put it in quotes",
			untrusted.Clean(token.String(), 30), untrusted.Quote(string(decoder.StackPointer()), 100))
	case negative && magnitude > 0:
		return wire.Negative(b, magnitude), nil
	default:
		return wire.Uint(b, magnitude), nil
	}
}

func appendContainer(b []byte, decoder *jsontext.Decoder, isObject bool) ([]byte, error) {
	if decoder.StackDepth() > maxMetadataDepth {
		return nil, fmt.Errorf("is nested more than %d deep", maxMetadataDepth)
	}
	var items []byte
	count := 0
	for ; decoder.PeekKind() != '}' && decoder.PeekKind() != ']'; count++ {
		var err error
		if isObject {
			if items, err = appendKey(items, decoder); err != nil {
				return nil, err
			}
		}
		if items, err = appendMetadatum(items, decoder); err != nil {
			return nil, err
		}
	}
	head := wire.Array
	if isObject {
		head = wire.Map
	}
	_, err := decoder.ReadToken()
	return append(head(b, count), items...), err
}

func appendKey(b []byte, decoder *jsontext.Decoder) ([]byte, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	key := token.String()
	if len(key) > maxMetadataString {
		return nil, fmt.Errorf("has the key %s of %d bytes; the most is %d", untrusted.Quote(key, 30), len(key), maxMetadataString)
	}
	return wire.Text(b, key), nil
}

func appendChunked(b []byte, text string) []byte {
	if len(text) <= maxMetadataString {
		return wire.Text(b, text)
	}
	var pieces []byte
	count := 0
	for ; text != ""; count++ {
		end := min(len(text), maxMetadataString)
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		pieces, text = wire.Text(pieces, text[:end]), text[end:]
	}
	return append(wire.Array(b, count), pieces...)
}
