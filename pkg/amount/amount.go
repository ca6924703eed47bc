// Package amount reads and writes money exactly. Nothing here uses a float.
package amount

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// PerAP3X is the number of lovelace in one AP3X.
const PerAP3X = 1_000_000

const (
	ap3xDecimals = 6
	maxLength    = 80
)

// Lovelace is an amount of the coin. In JSON it is a decimal string of lovelace.
type Lovelace uint64

// String gives the amount in AP3X, as in "1.500000 AP3X".
func (l Lovelace) String() string {
	return fmt.Sprintf("%d.%06d AP3X", uint64(l/PerAP3X), uint64(l%PerAP3X))
}

// MarshalText writes the number of lovelace.
func (l Lovelace) MarshalText() ([]byte, error) { return Quantity(l).MarshalText() }

// UnmarshalText reads a whole number of lovelace.
func (l *Lovelace) UnmarshalText(text []byte) error { return (*Quantity)(l).UnmarshalText(text) }

// Numeric marks the type as a number in input schemas.
func (Lovelace) Numeric() {}

// AP3X is an amount that people write in whole coins, with up to six decimals.
// It holds lovelace.
type AP3X uint64

// Lovelace converts without rounding.
func (a AP3X) Lovelace() Lovelace { return Lovelace(a) }

// Decimal gives the shortest exact form without a unit, as in "1.5".
func (a AP3X) Decimal() string {
	return strings.TrimSuffix(strings.TrimRight(strings.TrimSuffix(Lovelace(a).String(), " AP3X"), "0"), ".")
}

// UnmarshalText reads a decimal number of AP3X.
func (a *AP3X) UnmarshalText(text []byte) error {
	n, err := parse(string(text), ap3xDecimals)
	*a = AP3X(n)
	return err
}

// Numeric marks the type as a number in input schemas.
func (AP3X) Numeric() {}

// Quantity is a number of token units. In JSON it is a decimal string.
type Quantity uint64

// MarshalText writes the number.
func (q Quantity) MarshalText() ([]byte, error) { return strconv.AppendUint(nil, uint64(q), 10), nil }

// UnmarshalText reads a whole number up to 2^64-1.
func (q *Quantity) UnmarshalText(text []byte) error {
	n, err := parse(string(text), 0)
	*q = Quantity(n)
	return err
}

// FormatBig gives a signed or oversized sum of lovelace in AP3X.
func FormatBig(lovelace *big.Int) string {
	return new(big.Rat).SetFrac(lovelace, big.NewInt(PerAP3X)).FloatString(ap3xDecimals) + " AP3X"
}

// Clients write small numbers as 1e-06, so exponents are part of the syntax.
var decimal = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?$`)

// parse returns text x 10^decimals if that is a whole number of 64 bits.
func parse(text string, decimals int64) (uint64, error) {
	text = strings.TrimSpace(text)
	if n, err := strconv.ParseUint(text, 10, 64); err == nil && decimals == 0 {
		return n, nil
	}
	switch {
	case strings.HasPrefix(text, "-"):
		return 0, errors.New("must not be negative")
	case strings.Contains(text, ","):
		return 0, errors.New("a comma is ambiguous: write plain digits, with a point before any decimals")
	case len(text) > maxLength || !decimal.MatchString(text):
		return 0, errors.New("must be a plain decimal number, without a unit")
	}
	value, _ := new(big.Rat).SetString(text)
	value.Mul(value, new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(decimals), nil)))
	switch {
	case !value.IsInt() && decimals == 0:
		return 0, fmt.Errorf("%s is not a whole number", text)
	case !value.IsInt():
		return 0, fmt.Errorf("%s has more than %d decimals", text, decimals)
	case !value.Num().IsUint64():
		return 0, fmt.Errorf("%s is too large: the most is 18446744073709551615 of the smallest unit", text)
	}
	return value.Num().Uint64(), nil
}
