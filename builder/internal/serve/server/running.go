package server

import (
	"context"
	"slices"
	"sync"
)

// running lets a client cancel its own call by notification. mcp-go goes by the
// JSON-RPC id alone when there is no session, so one caller could cancel another's.
type running struct {
	mu    sync.Mutex
	calls map[callKey][]*context.CancelFunc
}

type callKey struct{ caller, id string }

// add registers a call and returns the function that removes it.
func (r *running) add(key callKey, cancel context.CancelFunc) (remove func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.calls == nil {
		r.calls = map[callKey][]*context.CancelFunc{}
	}
	r.calls[key] = append(r.calls[key], &cancel)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.calls[key] = slices.DeleteFunc(r.calls[key], func(c *context.CancelFunc) bool { return c == &cancel })
		if len(r.calls[key]) == 0 {
			delete(r.calls, key)
		}
	}
}

// cancel does nothing if two clients of one caller use the id: it cannot know which is meant.
func (r *running) cancel(key callKey) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if calls := r.calls[key]; len(calls) == 1 {
		(*calls[0])()
	}
}
