// Package receipt holds what a marketplace's buyer and supplier must compute alike:
// canonical JSON, the hashes that an escrow commits to, and a job's signed receipt.
package receipt

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// MaxDepth is how deep canonical JSON may nest.
const MaxDepth = 64

// Sum is the marketplace's hash, SHA-256.
func Sum(data []byte) cardano.Hash32 { return sha256.Sum256(data) }

// Marshal gives the canonical JSON of a value.
func Marshal[T any](value T) ([]byte, error) {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	return Canonical(text)
}

// SumJSON hashes the canonical JSON of a value.
func SumJSON[T any](value T) (cardano.Hash32, error) {
	text, err := Marshal(value)
	return Sum(text), err
}

// SpecHash is an escrow's request_spec_hash, from the terms of its advert.
func SpecHash(capability, model string, maxOutputTokens uint64) (cardano.Hash32, error) {
	return SumJSON(struct {
		Capability      string `json:"capability_id"`
		MaxOutputTokens uint64 `json:"max_output_tokens"`
		Model           string `json:"model"`
	}{capability, maxOutputTokens, model})
}

// Canonical rewrites JSON as the suppliers' JavaScript does: keys sorted, strings in
// NFC, then JSON.stringify. That is not RFC 8785, which orders numeric keys otherwise.
//
// Two kinds of text come out differently from JavaScript: half of a surrogate pair,
// and a run of over 30 combining marks. The result is stable in both languages, so
// a request that is sent in canonical form always has the hash that we gave it.
func Canonical(text []byte) ([]byte, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowInvalidUTF8(true))
	out, err := appendValue(make([]byte, 0, len(text)), decoder)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more after the JSON value")
	}
	return out, nil
}

func appendValue(out []byte, decoder *jsontext.Decoder) ([]byte, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	if decoder.StackDepth() > MaxDepth {
		return nil, fmt.Errorf("the JSON nests deeper than %d levels", MaxDepth)
	}
	switch token.Kind() {
	case '{':
		return appendObject(out, decoder)
	case '[':
		return appendList(out, decoder)
	case '"':
		return jsontext.AppendQuote(out, norm.NFC.String(token.String()))
	case '0':
		return appendNumber(out, token.String())
	default:
		return append(out, token.String()...), nil
	}
}

func appendNumber(out []byte, digits string) ([]byte, error) {
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return nil, errors.New("a number in the JSON is too large")
	}
	if number == 0 {
		return append(out, '0'), nil // JavaScript drops the sign of -0
	}
	return jsontext.AppendFloat(out, number, 64), nil
}

func appendList(out []byte, decoder *jsontext.Decoder) (_ []byte, err error) {
	out = append(out, '[')
	for first := true; decoder.PeekKind() != ']'; first = false {
		if !first {
			out = append(out, ',')
		}
		if out, err = appendValue(out, decoder); err != nil {
			return nil, err
		}
	}
	_, err = decoder.ReadToken()
	return append(out, ']'), err
}

type member struct {
	index uint64   // from arrayIndex
	units []uint16 // of the key as written: JavaScript sorts before it normalises
	text  []byte   // "key":value
}

func appendObject(out []byte, decoder *jsontext.Decoder) ([]byte, error) {
	var members []member
	seen := map[string]bool{}
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		written := token.String()
		key := norm.NFC.String(written)
		if seen[key] {
			return nil, errors.New("an object in the JSON has the same key in two spellings")
		}
		seen[key] = true
		text, err := jsontext.AppendQuote(nil, key)
		if err != nil {
			return nil, err
		}
		if text, err = appendValue(append(text, ':'), decoder); err != nil {
			return nil, err
		}
		members = append(members, member{arrayIndex(key), utf16.Encode([]rune(written)), text})
	}
	slices.SortFunc(members, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.index, b.index), slices.Compare(a.units, b.units))
	})
	out = append(out, '{')
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, m.text...)
	}
	_, err := decoder.ReadToken()
	return append(out, '}'), err
}

// arrayIndex gives the number of a key that could index an array, and a greater one
// for any other key. A JavaScript object lists such keys first, in numeric order.
func arrayIndex(key string) uint64 {
	n, err := strconv.ParseUint(key, 10, 32)
	if err != nil || strconv.FormatUint(n, 10) != key {
		return math.MaxUint32
	}
	return n
}
