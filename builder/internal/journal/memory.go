package journal

import (
	"context"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Memory is the Store of a single process.
type Memory struct {
	mu        sync.Mutex
	built     *simplelru.LRU[cardano.Hash32, Record]
	submitted *simplelru.LRU[cardano.Hash32, Record]
	recent    *simplelru.LRU[string, []Build]
	filed     map[Key]map[cardano.Hash32]bool
}

// NewMemory returns an empty store.
func NewMemory() *Memory {
	m := &Memory{filed: map[Key]map[cardano.Hash32]bool{}}
	// NewLRU fails only for a size below one.
	m.built, _ = simplelru.NewLRU[cardano.Hash32, Record](MaxBuilt, nil)
	m.submitted, _ = simplelru.NewLRU(MaxSubmitted, func(_ cardano.Hash32, record Record) {
		m.unfile(record.Hash, slices.Concat(record.Keys, record.Claims))
	})
	m.recent, _ = simplelru.NewLRU[string, []Build](MaxCallers, nil)
	return m
}

// Add implements Store.
func (m *Memory) Add(_ context.Context, build NewBuild) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	hash := build.Record.Hash
	earlier, _ := m.recent.Get(build.Caller)
	recent, err := build.join(earlier, m.built.Contains(hash) || m.submitted.Contains(hash))
	if err == nil {
		m.built.Add(hash, build.Record)
		m.recent.Add(build.Caller, recent)
	}
	return err
}

// Recent implements Store.
func (m *Memory) Recent(_ context.Context, caller string) ([]Build, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	builds, _ := m.recent.Get(caller)
	return builds, nil
}

// Save implements Store.
func (m *Memory) Save(_ context.Context, record Record) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.built.Remove(record.Hash)
	m.submitted.Remove(record.Hash)
	if !record.IsSubmitted() {
		m.built.Add(record.Hash, record)
		return nil
	}
	m.submitted.Add(record.Hash, record)
	for _, key := range slices.Concat(record.Keys, record.Claims) {
		if m.filed[key] == nil {
			m.filed[key] = map[cardano.Hash32]bool{}
		}
		m.filed[key][record.Hash] = true
	}
	return nil
}

// Get implements Store.
func (m *Memory) Get(_ context.Context, hash cardano.Hash32) (Record, bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	record, found := m.submitted.Peek(hash)
	if !found {
		record, found = m.built.Peek(hash)
	}
	return record, found, nil
}

// Filed implements Store.
func (m *Memory) Filed(_ context.Context, keys []Key) ([]Record, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var records []Record
	seen := map[cardano.Hash32]bool{}
	for _, key := range keys {
		for hash := range m.filed[key] {
			if record, found := m.submitted.Peek(hash); found && !seen[hash] {
				records, seen[hash] = append(records, record), true
			}
		}
	}
	return records, nil
}

// Settle implements Store.
func (m *Memory) Settle(_ context.Context, records []Record) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, record := range records {
		m.unfile(record.Hash, record.Keys)
	}
	return nil
}

func (m *Memory) unfile(hash cardano.Hash32, keys []Key) {
	for _, key := range keys {
		if delete(m.filed[key], hash); len(m.filed[key]) == 0 {
			delete(m.filed, key)
		}
	}
}
