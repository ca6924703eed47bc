package cardano

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

// MaxAssetName is the ledger's limit in bytes.
const MaxAssetName = 32

// Asset identifies a token. Name holds raw bytes, which need not be text.
type Asset struct {
	Policy Hash28
	Name   string
}

// Compare orders assets by policy, then name, as the ledger does.
func (a Asset) Compare(b Asset) int {
	return cmp.Or(bytes.Compare(a.Policy[:], b.Policy[:]), strings.Compare(a.Name, b.Name))
}

// String gives the unit: the policy id and the name in hex, joined.
func (a Asset) String() string { return a.Policy.String() + a.NameHex() }

// NameHex gives the name in hex.
func (a Asset) NameHex() string { return hex.EncodeToString([]byte(a.Name)) }

// MarshalText writes the unit.
func (a Asset) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads a unit, with or without a dot after the policy id. The name
// is in hex, or has a CIP-67 label, as in <policy id>.(333)USDX.
func (a *Asset) UnmarshalText(text []byte) error {
	const policyDigits = 2 * len(Hash28{})
	text = bytes.TrimSpace(text)
	if len(text) < policyDigits || a.Policy.UnmarshalText(text[:policyDigits]) != nil {
		return errors.New("must be a policy id of 56 hex digits followed by the asset name in hex")
	}
	text = bytes.TrimPrefix(text[policyDigits:], []byte("."))
	var name Hex
	if labelled, ok := LabelledName(string(text)); ok {
		name = Hex(labelled)
	} else if err := name.UnmarshalText(text); err != nil {
		return fmt.Errorf("the asset name after the policy id %w", err)
	}
	if len(name) > MaxAssetName {
		return fmt.Errorf("the asset name is %d bytes; the most is %d", len(name), MaxAssetName)
	}
	a.Name = string(name)
	return nil
}
