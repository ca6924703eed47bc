// Package kit is what every tool family shares: its way to the chain, the path from
// an intent to a remembered build, and common arguments and results.
package kit

import (
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// Kit is a family's only way to the node, the index and submission.
type Kit struct {
	*view.Reader
	*tracker.Tracker
	journal journal.Store
	// turns let the builds of one caller and wallet follow one another.
	turns [256]sync.Mutex
	// collecting keeps witnesses that arrive together from overwriting one another.
	collecting sync.Mutex
	seen       seenScripts
	owned      []Owned
}

// New does no I/O.
func New(config view.Config) *Kit {
	reader := view.NewReader(config)
	return &Kit{Reader: reader, Tracker: tracker.New(config.Chain, config.Journal, reader), journal: config.Journal, seen: newSeenScripts()}
}

// Spec describes a tool that reads the chain and changes nothing on it.
func Spec(name, title, failure, description string) tool.Spec {
	return tool.Spec{Name: name, Title: title, Failure: failure, Description: description, Effect: tool.OpenWorld}
}

// BuildSpec describes a tool that makes an unsigned transaction.
func BuildSpec(name, title, failure, description string) tool.Spec {
	spec := Spec(name, title, failure, description)
	spec.Builds = true
	return spec
}

// Optional keeps tools out of the default toolset.
func Optional(tools ...tool.Tool) []tool.Tool {
	for i := range tools {
		tools[i].Optional = true
	}
	return tools
}

// NewCache keeps the entries that were used last.
func NewCache[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // fails only for a size below one
	return cache
}
