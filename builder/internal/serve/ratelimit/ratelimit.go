// Package ratelimit admits a number of calls from each caller in any one minute.
package ratelimit

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Window is the span over which calls are counted. It slides.
const Window = time.Minute

// MaxCallers is how many callers Memory tracks; the one idle for longest is forgotten.
const MaxCallers = 16_384

// Limiter counts calls.
type Limiter interface {
	// Take counts a call and returns zero, or returns how long the caller must
	// wait. A refused call is not counted.
	Take(ctx context.Context, caller string) time.Duration
}

// Memory is a Limiter for one process.
type Memory struct {
	limit int
	start time.Time

	mu sync.Mutex
	// calls holds each caller's admitted calls as times since start, oldest first.
	calls *simplelru.LRU[string, []time.Duration]
}

// NewMemory admits limit calls in a Window. The limit is at least 1.
func NewMemory(limit int) *Memory {
	calls, _ := simplelru.NewLRU[string, []time.Duration](MaxCallers, nil) // Fails only for a size under 1.
	return &Memory{limit: limit, start: time.Now(), calls: calls}
}

// Take implements Limiter.
func (m *Memory) Take(_ context.Context, caller string) time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Since(m.start)
	calls, _ := m.calls.Get(caller)
	expired, _ := slices.BinarySearch(calls, now-Window+1)
	calls = calls[expired:]
	if len(calls) >= m.limit {
		return calls[0] + Window - now
	}
	m.calls.Add(caller, append(calls, now))
	return 0
}
