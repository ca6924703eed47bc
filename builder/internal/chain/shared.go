package chain

import (
	"context"
	"sync"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// maxEqualReads is how many equal reads run side by side, so that a few callers of one
// wallet do not wait for each other.
const maxEqualReads = 3

// sharedReads makes one request for all the equal reads that find maxEqualReads under
// way. None joins a request that has been sent, whose answer may be older than its call.
type sharedReads struct {
	mu    sync.Mutex
	byKey map[string]*equalReads
}

type equalReads struct {
	senders int
	places  chan struct{}
	next    *sharedRead // waiting for a place
}

type sharedRead struct {
	done      chan struct{}
	utxos     []cardano.UTxO
	err       error
	abandoned bool // its first caller left, which says nothing to the others
}

func (s *sharedReads) do(ctx context.Context, key string, read func() ([]cardano.UTxO, error)) ([]cardano.UTxO, error) {
	for {
		s.mu.Lock()
		equal := s.byKey[key]
		if equal == nil {
			equal = &equalReads{places: make(chan struct{}, maxEqualReads)}
			s.byKey[key] = equal
		}
		isFirst := equal.next == nil
		if isFirst {
			equal.next = &sharedRead{done: make(chan struct{})}
			equal.senders++
		}
		shared := equal.next
		s.mu.Unlock()
		if isFirst {
			s.send(ctx, key, equal, shared, read)
			return shared.utxos, shared.err
		}
		select {
		case <-ctx.Done():
			return nil, gaveUp(ctx, Ogmios)
		case <-shared.done:
			if !shared.abandoned {
				return shared.utxos, shared.err
			}
		}
	}
}

func (s *sharedReads) send(ctx context.Context, key string, equal *equalReads, shared *sharedRead, read func() ([]cardano.UTxO, error)) {
	defer close(shared.done)
	select {
	case equal.places <- struct{}{}:
	case <-ctx.Done():
		shared.err = gaveUp(ctx, Ogmios)
	}
	s.mu.Lock()
	equal.next = nil
	s.mu.Unlock()
	if shared.err == nil {
		shared.utxos, shared.err = read()
		<-equal.places
	}
	shared.abandoned = shared.err != nil && ctx.Err() != nil
	s.mu.Lock()
	defer s.mu.Unlock()
	if equal.senders--; equal.senders == 0 {
		delete(s.byKey, key)
	}
}
