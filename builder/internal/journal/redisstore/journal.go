package redisstore

import (
	"context"
	_ "embed" // For the script.
	"encoding/json/v2"
	"slices"

	"github.com/gomodule/redigo/redis"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

//go:embed journal.lua
var journalSource string

var journalScript = redis.NewScript(0, journalSource)

// store writes to Redis and to its own memory, and reads from both. Without
// Redis it misses other replicas' transactions. A build may then pick an input
// that one of them spends, which the node refuses: nothing is paid twice.
type store struct {
	client *Client
	own    *journal.Memory
}

// Journal returns the store of transactions that all replicas share.
func (c *Client) Journal() journal.Store { return store{client: c, own: journal.NewMemory()} }

func (s store) Add(ctx context.Context, build journal.NewBuild) error {
	after := ""
	if build.After != nil {
		after = build.After.String()
	}
	hash := build.Record.Hash
	refusal, err := s.client.run(ctx, journalScript, "add", hash.String(), encode(build.Record), journal.MaxBuilt,
		build.Caller, encode(journal.Build{Hash: hash, Uses: build.Uses}), after, journal.RecentBuilds, journal.MaxCallers)
	switch {
	case slices.Contains(refusal, "taken"):
		return journal.ErrHashTaken
	case slices.Contains(refusal, "overtaken"):
		return journal.ErrOvertaken
	case err == nil:
		build.After = nil // Redis has checked it, and knows other replicas' builds too.
	}
	return s.own.Add(ctx, build)
}

func (s store) Recent(ctx context.Context, caller string) ([]journal.Build, error) {
	if builds, err := read[journal.Build](ctx, s.client, "recent", caller); err == nil {
		return builds, nil
	}
	return s.own.Recent(ctx, caller)
}

func (s store) Save(ctx context.Context, record journal.Record) error {
	s.write(ctx, "save", record.Hash.String(), encode(record), journal.MaxBuilt, journal.MaxSubmitted)
	return s.own.Save(ctx, record)
}

// Get never calls a hash unknown without having asked Redis: another replica may
// have submitted it, and a caller who then built again would pay twice.
func (s store) Get(ctx context.Context, hash cardano.Hash32) (journal.Record, bool, error) {
	own, found, err := s.own.Get(ctx, hash)
	if err != nil || own.IsSubmitted() {
		return own, found, err
	}
	shared, err := read[journal.Record](ctx, s.client, "get", hash.String())
	switch {
	case len(shared) > 0:
		return shared[0], true, nil
	case err != nil && !found:
		return own, false, fault.New(Unavailable, "the builder's shared memory is down, so it cannot look this transaction up. "+
			"Do not build it again: retry in a few seconds, or sign its txCbor and submit signedTxCbor.").Because(err)
	}
	return own, found, nil
}

func (s store) Filed(ctx context.Context, keys []journal.Key) ([]journal.Record, error) {
	records, _ := read[journal.Record](ctx, s.client, "filed", encode(keys)) // The client logs an outage.
	shared := make(map[cardano.Hash32]bool, len(records))
	for _, record := range records {
		shared[record.Hash] = true
	}
	own, err := s.own.Filed(ctx, keys)
	return append(records, slices.DeleteFunc(own, func(r journal.Record) bool { return shared[r.Hash] })...), err
}

func (s store) Settle(ctx context.Context, records []journal.Record) error {
	hashes := make([]cardano.Hash32, len(records))
	for i, record := range records {
		hashes[i] = record.Hash
	}
	s.write(ctx, "settle", encode(hashes))
	return s.own.Settle(ctx, records)
}

func (s store) write(ctx context.Context, args ...any) {
	_, _ = s.client.run(ctx, journalScript, args...) // The client logs an outage, and s.own has the record.
}

func read[T any](ctx context.Context, client *Client, args ...any) ([]T, error) {
	texts, err := client.run(ctx, journalScript, args...)
	values := make([]T, len(texts))
	for i, text := range texts {
		if err := json.Unmarshal([]byte(text), &values[i]); err != nil {
			return nil, err
		}
	}
	return values, err
}

func encode[T any](value T) []byte {
	text, _ := json.Marshal(value) // Records hold only hashes, bytes, numbers and ASCII.
	return text
}
