package devnet

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// columns are those by which rows can be ordered and, if they hold numbers, filtered.
type columns[Row any] map[string]column[Row]

type column[Row any] struct {
	compare func(a, b Row) int
	number  func(Row) int64
}

func numeric[Row any](number func(Row) int64) column[Row] {
	return column[Row]{func(a, b Row) int { return cmp.Compare(number(a), number(b)) }, number}
}

// operators gives the results of a comparison that each of PostgREST's filters keeps.
var operators = map[string][]int{"eq": {0}, "gt": {1}, "gte": {0, 1}, "lt": {-1}, "lte": {-1, 0}}

// arrange filters the rows, and orders them as far as the page reaches.
func (c columns[Row]) arrange(rows []Row, p paging) ([]Row, *koiosError) {
	for name, filters := range p.filters {
		for _, filter := range filters {
			operator, digits, _ := strings.Cut(filter, ".")
			bound, err := strconv.ParseInt(digits, 10, 64)
			number, kept := c[name].number, operators[operator]
			if err != nil || number == nil || kept == nil {
				return nil, refuseQuery(http.StatusBadRequest, "PGRST100", "the devnet cannot read %.40q", name+"="+filter)
			}
			rows = slices.DeleteFunc(rows, func(row Row) bool { return !slices.Contains(kept, cmp.Compare(number(row), bound)) })
		}
	}
	var terms []func(a, b Row) int
	for _, term := range p.order {
		name, direction, _ := strings.Cut(term, ".")
		compare := c[name].compare
		if compare == nil || !slices.Contains([]string{"", "asc", "desc"}, direction) {
			return nil, refuseQuery(http.StatusBadRequest, "42703", "the devnet cannot order these rows by %.40q", term)
		} else if direction == "desc" {
			compare = func(a, b Row) int { return c[name].compare(b, a) }
		}
		terms = append(terms, compare)
	}
	sortFirst(rows, min(p.offset, len(rows))+p.limit, terms)
	return rows, nil
}

// sortFirst puts the count first rows in place, by the first term and among equals by
// the rest. Like a database, it does not sort what the page will not show.
func sortFirst[Row any](rows []Row, count int, terms []func(a, b Row) int) {
	if len(terms) == 0 || count <= 0 {
		return
	}
	compare := terms[0]
	if len(rows) > 8*count {
		// The least of a sample give a bound that all wanted rows are within.
		bound := slices.SortedFunc(slices.Values(rows[:4*count+len(rows)/32]), compare)[count-1]
		within := 0
		for i, row := range rows {
			if compare(row, bound) <= 0 {
				rows[i], rows[within] = rows[within], row
				within++
			}
		}
		rows = rows[:within]
	}
	slices.SortFunc(rows, compare)
	for start, end := 0, 1; start < min(count, len(rows)); end++ {
		if end == len(rows) || compare(rows[start], rows[end]) != 0 {
			sortFirst(rows[start:end], count-start, terms[1:])
			start = end
		}
	}
}
