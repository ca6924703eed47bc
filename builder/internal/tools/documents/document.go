// Package documents keeps the documents that proposals and critiques point to: in a
// transaction's metadata, or as JSON on IPFS through Filebase. It also reads them.
package documents

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Limits on a document as it is given.
const (
	MaxBytes = 256 << 10
	MaxDepth = 64
)

// Document is exactly the bytes that are stored and hashed.
type Document []byte

// Hash is what a datum records.
func (d Document) Hash() cardano.Hash32 { return cardano.Sum32(d) }

// Parse gives JSON the form that JavaScript's JSON.stringify(JSON.parse(text))
// does, so that other builders reach the same hash. Where that would lose
// something it differs: long numbers keep their digits, and a repeated name is refused.
func Parse(text string) (Document, error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("is %d bytes; the most is %d", len(text), MaxBytes)
	}
	decoder := jsontext.NewDecoder(strings.NewReader(strings.TrimPrefix(text, "\ufeff")))
	document, err := appendValue(nil, decoder)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return nil, fmt.Errorf("repeats a name within one object, at byte %d", syntax.ByteOffset)
		}
		return nil, fmt.Errorf("is not valid JSON: see byte %d", syntax.ByteOffset)
	} else if errors.Is(err, io.EOF) {
		return nil, errors.New("is empty")
	} else if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("must be one JSON value, with nothing after it")
	}
	return document, nil
}

func appendValue(out []byte, decoder *jsontext.Decoder) ([]byte, error) {
	if kind := decoder.PeekKind(); kind == '{' || kind == '[' {
		return appendContainer(out, decoder)
	}
	raw, err := decoder.ReadValue()
	if err != nil {
		return nil, err
	}
	shortest := raw.Clone()
	err = shortest.Canonicalize()
	if raw.Kind() == '0' && significantDigits(shortest) != significantDigits(raw) {
		shortest = raw
	}
	return append(out, shortest...), err
}

func significantDigits(number []byte) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(string(number)), "e")
	return strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
}

// member is an item of a list, or a name with its value.
type member struct {
	rank uint64
	text []byte
}

func appendContainer(out []byte, decoder *jsontext.Decoder) ([]byte, error) {
	open, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	if decoder.StackDepth() > MaxDepth {
		return nil, fmt.Errorf("nests more than %d levels deep", MaxDepth)
	}
	isObject := open.Kind() == '{'
	out = append(out, byte(open.Kind()))
	var members []member
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var next member
		if isObject {
			if next.text, err = appendValue(nil, decoder); err != nil {
				return nil, err
			}
			next.rank, next.text = rank(next.text), append(next.text, ':')
		}
		if next.text, err = appendValue(next.text, decoder); err != nil {
			return nil, err
		}
		members = append(members, next)
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.rank, b.rank) })
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, m.text...)
	}
	closing, err := decoder.ReadToken()
	return append(out, byte(closing.Kind())), err
}

// rank follows JavaScript, which puts names that could index an array first, in order.
func rank(quotedName []byte) uint64 {
	name := string(bytes.Trim(quotedName, `"`))
	if index, err := strconv.ParseUint(name, 10, 32); err == nil && strconv.FormatUint(index, 10) == name {
		return index
	}
	return math.MaxUint32
}
