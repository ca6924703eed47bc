package server

import (
	"sync"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// gate bounds what is under way, overall and for each caller. It never queues.
type gate struct {
	what  string
	bound config.Bound

	mu       sync.Mutex
	total    int
	byCaller map[string]int
}

func newGate(what string, bound config.Bound) *gate {
	return &gate{what: what, bound: bound, byCaller: map[string]int{}}
}

// enter takes a place, which leave gives back, or returns the refusal.
func (g *gate) enter(caller string) *fault.Error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.byCaller[caller] >= g.bound.PerCaller:
		return fault.New(TooManyCalls, "you have %d %s, which is the most. Retry when one has finished.", g.bound.PerCaller, g.what)
	case g.total >= g.bound.Total:
		return fault.New(Busy, "the builder has %d %s, which is the most. Retry in a second.", g.bound.Total, g.what)
	}
	g.total++
	g.byCaller[caller]++
	return nil
}

func (g *gate) leave(caller string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.total--
	if g.byCaller[caller]--; g.byCaller[caller] == 0 {
		delete(g.byCaller, caller)
	}
}
