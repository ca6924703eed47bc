// Package toolsets chooses which tools a builder offers. A model reads every offered
// tool's schema in every conversation, so the rarely used ones wait until asked for.
package toolsets

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// The names that VECTOR_TOOLSETS takes beside those of the sets.
const (
	// Default is every tool that is not Optional, of whatever set.
	Default = "default"
	All     = "all"
)

// Set is a family of tools.
type Set struct {
	Name string
	// About says in a few words what its Optional tools add.
	About string
	Tools []tool.Tool
}

// Selection is what some names chose.
type Selection struct {
	Tools []tool.Tool
	// Others tells the model which sets were left out; it is empty if none was.
	Others string
}

// Select gives the tools that the names choose. No name at all means Default.
func Select(sets []Set, names []string) (Selection, error) {
	known := []string{Default, All}
	for _, set := range sets {
		known = append(known, set.Name)
	}
	if len(names) == 0 {
		names = []string{Default}
	}
	for i, name := range names {
		if !slices.Contains(known, name) {
			return Selection{}, fmt.Errorf("VECTOR_TOOLSETS: entry %d must be one of %s", i+1, strings.Join(known, ", "))
		}
	}
	var (
		selection Selection
		others    []string
	)
	for _, set := range sets {
		whole := slices.Contains(names, All) || slices.Contains(names, set.Name)
		chosen := slices.DeleteFunc(slices.Clone(set.Tools), func(t tool.Tool) bool {
			return !whole && (t.Optional || !slices.Contains(names, Default))
		})
		selection.Tools = append(selection.Tools, chosen...)
		if len(chosen) < len(set.Tools) {
			others = append(others, fmt.Sprintf("%s (%s)", set.Name, set.About))
		}
	}
	if others != nil {
		selection.Others = fmt.Sprintf("\nMore toolsets exist: %s. To get one, the user restarts this server with VECTOR_TOOLSETS=%s,NAME.",
			strings.Join(others, ", "), strings.Join(names, ","))
	}
	return selection, nil
}
