package records

import (
	"slices"
	"strconv"
	"strings"
)

// Named is a number that a contract gives a meaning, with the name that people use.
type Named[T ~int64] struct {
	Value T
	Name  string
}

// Names lists the numbers of one kind.
type Names[T ~int64] []Named[T]

// Of names a number, or gives its digits if it has no name.
func (n Names[T]) Of(value T) string {
	if i := slices.IndexFunc(n, func(named Named[T]) bool { return named.Value == value }); i >= 0 {
		return n[i].Name
	}
	return strconv.FormatInt(int64(value), 10)
}

// In names each flag of a set.
func (n Names[T]) In(set T) []string {
	var names []string
	for _, named := range n {
		if set&named.Value != 0 {
			names = append(names, named.Name)
		}
	}
	return names
}

// Find reads a name, in any case, or the digits of a number that has one.
func (n Names[T]) Find(text string) (T, bool) {
	for _, named := range n {
		if strings.EqualFold(named.Name, text) || strconv.FormatInt(int64(named.Value), 10) == text {
			return named.Value, true
		}
	}
	return 0, false
}

func (n Names[T]) String() string {
	names := make([]string, len(n))
	for i, named := range n {
		names[i] = named.Name
	}
	return strings.Join(names, ", ")
}
