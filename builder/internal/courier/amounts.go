package courier

import (
	"errors"
	"regexp"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/amount"
)

// Spreadsheets write 1234.5 as 1,234.5, 1.234,5, 1 234,5 or 1'234.5, by their locale.
var (
	spellings = map[byte]*regexp.Regexp{
		'.': regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[, '’\x{a0}\x{202f}]\d{3})+)(?:\.(\d+))?$`),
		',': regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[. '’\x{a0}\x{202f}]\d{3})+)(?:,(\d+))?$`),
	}
	coinName  = regexp.MustCompile(`(?i)^ap3x[\s\x{a0}]*|[\s\x{a0}]*ap3x$`)
	nonDigits = regexp.MustCompile(`\D`)
)

func isDigits(text string) bool { return text != "" && !nonDigits.MatchString(text) }

// readings gives an amount in plain form for each decimal mark that it could have been
// written with, and "" for the other.
func readings(text string) (withPoint, withComma string) {
	text = coinName.ReplaceAllString(text, "")
	read := func(mark byte) string {
		parts := spellings[mark].FindStringSubmatch(text)
		if parts == nil || text == "" {
			return ""
		}
		return "0" + nonDigits.ReplaceAllString(parts[1], "") + "." + parts[2]
	}
	return read('.'), read(',')
}

// decimalMark gives the mark that a file's amounts show it to use, or 0. Without any that
// show it, a file separated by commas uses the point, as spreadsheets have it.
func decimalMark(amounts []string, separator rune) byte {
	var points, commas bool
	for _, text := range amounts {
		withPoint, withComma := readings(text)
		points, commas = points || withPoint != "" && withComma == "", commas || withComma != "" && withPoint == ""
	}
	switch {
	case commas && !points:
		return ','
	case !commas && (points || separator == ','):
		return '.'
	default:
		return 0
	}
}

// readAmount takes 1.234 for a little over one if the file's mark is the point. It never
// takes it for over a thousand, since that is the reading that loses money if wrong.
func readAmount(text string, mark byte) (amount.Lovelace, error) {
	withPoint, withComma := readings(text)
	plain := withPoint
	switch {
	case withPoint == "" && withComma == "":
		return 0, errors.New("must be a positive number of AP3X, in plain digits and with no exponent")
	case withPoint == "":
		plain = withComma
	case withComma == "" || withComma == withPoint:
	case mark == 0 || !strings.Contains(text, string(mark)):
		return 0, errors.New("is ambiguous: its mark could separate thousands or decimals. Leave out a thousands mark, or add a fourth decimal")
	case mark == ',':
		plain = withComma
	}
	var coin amount.AP3X
	if coin.UnmarshalText([]byte(plain)) != nil {
		return 0, errors.New("has more than 6 decimals, or is too large")
	}
	if coin == 0 {
		return 0, errors.New("is zero: remove the row")
	}
	return coin.Lovelace(), nil
}
