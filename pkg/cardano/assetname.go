package cardano

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/btcsuite/btcd/btcutil/bech32"
	"golang.org/x/crypto/blake2b"

	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// labelPrefix gives the four bytes that start a name under CIP-67: four zero bits,
// the label, its CRC-8, and four more zero bits.
func labelPrefix(label uint16) string {
	const polynomial = 0x07
	var checksum byte
	for _, b := range binary.BigEndian.AppendUint16(nil, label) {
		checksum ^= b
		for range 8 {
			checksum = checksum<<1 ^ checksum>>7*polynomial
		}
	}
	return string(binary.BigEndian.AppendUint32(nil, uint32(label)<<12|uint32(checksum)<<4))
}

// CutLabel splits a CIP-67 name into its label, such as 333 for a fungible token, and the rest.
func (a Asset) CutLabel() (label uint16, rest string, found bool) {
	if len(a.Name) >= 4 {
		label = uint16(binary.BigEndian.Uint32([]byte(a.Name[:4])) >> 12)
		if rest, found = strings.CutPrefix(a.Name, labelPrefix(label)); found {
			return label, rest, true
		}
	}
	return 0, a.Name, false
}

var writtenLabel = regexp.MustCompile(`^\((\d{1,5})\) ?(?:"(.*)"|(.*))$`)

// LabelledName gives the bytes of a CIP-67 name that is written as "(333) USDX".
func LabelledName(text string) (name string, ok bool) {
	parts := writtenLabel.FindStringSubmatch(text)
	if parts == nil {
		return "", false
	}
	label, err := strconv.ParseUint(parts[1], 10, 16)
	return labelPrefix(uint16(label)) + parts[2] + parts[3], err == nil
}

// NameText gives the name if it is plain text, after its CIP-67 label if it has one, as
// in "(333) USDX". It gives "" otherwise, and for text that only looks like a label.
func (a Asset) NameText() string {
	label, rest, labelled := a.CutLabel()
	switch {
	case !untrusted.IsPlain(rest):
		return ""
	case labelled:
		return fmt.Sprintf("(%d) %s", label, rest)
	case strings.HasPrefix(rest, "(") && writtenLabel.MatchString(rest):
		return ""
	default:
		return rest
	}
}

// Label gives a name that is safe to show: quoted text after any CIP-67 label, or 0x and hex.
func (a Asset) Label() string {
	label, rest, labelled := a.CutLabel()
	switch {
	case !untrusted.IsPlain(rest):
		return "0x" + a.NameHex()
	case labelled:
		return fmt.Sprintf("(%d) %s", label, untrusted.Quote(rest, MaxAssetName))
	default:
		return untrusted.Quote(rest, MaxAssetName)
	}
}

// Fingerprint gives the asset's CIP-14 name, asset1…, which stands for policy and name together.
func (a Asset) Fingerprint() string {
	digest, _ := blake2b.New(fingerprintSize, nil) // fails only for a bad size or key
	digest.Write(append(a.Policy[:], a.Name...))
	text, _ := bech32.EncodeFromBase256("asset", digest.Sum(nil)) // any bytes can be written
	return text
}

const fingerprintSize = 20

// ParseFingerprint gives a CIP-14 fingerprint as Asset.Fingerprint writes it.
func ParseFingerprint(text string) (fingerprint string, ok bool) {
	text = strings.TrimSpace(text)
	prefix, digest, err := bech32.DecodeToBase256(text)
	return strings.ToLower(text), err == nil && prefix == "asset" && len(digest) == fingerprintSize
}

// Named picks the assets that a name could mean: as text, as hex, as "(333) USDX" or as a
// fingerprint. Only if none fits does a CIP-67 name match without its label.
func Named(name string, assets []Asset) []Asset {
	pick := func(fits func(Asset) bool) []Asset {
		return slices.DeleteFunc(slices.Clone(assets), func(asset Asset) bool { return !fits(asset) })
	}
	if fingerprint, ok := ParseFingerprint(name); ok {
		return pick(func(asset Asset) bool { return asset.Fingerprint() == fingerprint })
	}
	trimmed := strings.TrimSpace(name)
	readings := []string{name, trimmed}
	var decoded Hex
	if decoded.UnmarshalText([]byte(name)) == nil {
		readings = append(readings, string(decoded))
	}
	if labelled, ok := LabelledName(trimmed); ok {
		readings = append(readings, labelled)
	}
	if exact := pick(func(asset Asset) bool { return slices.Contains(readings, asset.Name) }); len(exact) > 0 {
		return exact
	}
	return pick(func(asset Asset) bool { _, rest, _ := asset.CutLabel(); return rest == trimmed })
}
