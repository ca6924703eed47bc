package courier

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/textfile"
)

const (
	maxPayoutBytes = 32 << 20
	// maxTitleLines is how far down the header may be.
	maxTitleLines = 30
	shownBadRows  = 10
)

// ReadPayouts reads a CSV with address and amount columns, and perhaps a memo column.
// An agent chooses the path, so no error repeats what the file holds.
func ReadPayouts(path string) ([]Payment, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not an ordinary file")
	}
	var text string
	if err == nil {
		text, err = textfile.Read(path, maxPayoutBytes)
	}
	if err != nil {
		return nil, fault.Invalid("file", "cannot be read: %v.", err)
	}
	payments, err := parsePayouts(text)
	if err != nil {
		return nil, fault.Invalid("file", "nothing was paid, because %v.", err)
	}
	return payments, nil
}

// header gives the places of the columns; -1 is none.
type header struct {
	line, width                     int
	separator                       rune
	address, amount, memo, currency int
}

func newRows(text string, separator rune) *csv.Reader {
	rows := csv.NewReader(strings.NewReader(text))
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = separator, -1, separator != '\t'
	return rows
}

// findHeader passes over a title, and returns the text below the header.
func findHeader(text string) (h header, rest string, err error) {
	for number := 1; number <= maxTitleLines && text != ""; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		for _, separator := range ",;\t|" {
			names, _ := newRows(line, separator).Read() // a title need not be CSV
			h, repeated := headerOf(names)
			if h.address < 0 || h.amount < 0 {
				continue
			}
			if repeated {
				return h, "", fmt.Errorf("line %d names the address, amount or memo column twice", number)
			}
			h.line, h.separator = number, separator
			return h, text, nil
		}
	}
	return h, "", fmt.Errorf("none of the first %d lines is a header with the columns address and amount. Amounts are in AP3X. Save a workbook as CSV first", maxTitleLines)
}

func headerOf(names []string) (h header, repeated bool) {
	h = header{width: len(names), address: -1, amount: -1, memo: -1, currency: -1}
	columns := map[string]*int{
		"address": &h.address, "amount": &h.amount, "amountap3x": &h.amount, "memo": &h.memo,
		"currency": &h.currency, "token": &h.currency, "asset": &h.currency, "unit": &h.currency,
	}
	for i, name := range names {
		words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if place := columns[strings.Join(words, "")]; place != nil {
			repeated, *place = repeated || *place >= 0, i
		}
	}
	return h, repeated
}

type payoutRow struct {
	line  int
	cells []string
}

func (r payoutRow) cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[column])
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (h header) rows(text string) (rows []payoutRow, err error) {
	for reader := newRows(text, h.separator); ; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("line %d has a quote that is misplaced or never closed", h.line+syntax.StartLine)
		}
		if line, _ := reader.FieldPos(0); slices.ContainsFunc(cells, isFilled) {
			rows = append(rows, payoutRow{h.line + line, cells})
		}
		if len(rows) > MaxPayments {
			return nil, fmt.Errorf("it has more than %d rows", MaxPayments)
		}
	}
}

func parsePayouts(text string) ([]Payment, error) {
	h, text, err := findHeader(text)
	if err != nil {
		return nil, err
	}
	rows, err := h.rows(text)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, errors.New("it has no rows below its header")
	}
	amounts := make([]string, len(rows))
	for i, row := range rows {
		amounts[i] = row.cell(h.amount)
	}
	mark := decimalMark(amounts, h.separator)
	var (
		payments []Payment
		bad      []string
	)
	for _, row := range rows {
		payment, err := h.payment(row, mark)
		if payments = append(payments, payment); err != nil {
			bad = append(bad, fmt.Sprintf("%s: %v", payment.Source, err))
		}
	}
	if len(bad) > 0 {
		return nil, fmt.Errorf("%d row(s) need mending:\n%s", len(bad), strings.Join(bad[:min(len(bad), shownBadRows)], ".\n"))
	}
	return payments, nil
}

func (h header) payment(row payoutRow, mark byte) (p Payment, err error) {
	p = Payment{Memo: row.cell(h.memo), Source: fmt.Sprintf("line %d", row.line)}
	if len(row.cells) > h.width && (slices.ContainsFunc(row.cells[h.width:], isFilled) || isDigits(row.cell(h.amount+1))) {
		return p, fmt.Errorf("it has more cells than the header. Put quotes around an amount or a memo that holds a %q", h.separator)
	}
	if row.cell(h.address) == "" {
		return p, errors.New("it has no address. Remove a row of totals or notes")
	}
	if err := p.To.UnmarshalText([]byte(row.cell(h.address))); err != nil {
		return p, fmt.Errorf("the address %w", err)
	}
	if currency := row.cell(h.currency); currency != "" && !strings.EqualFold(currency, "AP3X") {
		return p, errors.New("it names a currency or token, and a payout file pays only AP3X")
	}
	if p.Value.Coin, err = readAmount(row.cell(h.amount), mark); err != nil {
		return p, fmt.Errorf("the amount %w", err)
	}
	switch {
	case !utf8.ValidString(p.Memo):
		return p, errors.New("the memo is not UTF-8 text: save the file as CSV UTF-8")
	case slices.ContainsFunc(row.cells, func(cell string) bool { return strings.Contains(cell, "\naddr1") }):
		return p, errors.New("a quote in it runs on into the rows below")
	}
	return p, p.check()
}
