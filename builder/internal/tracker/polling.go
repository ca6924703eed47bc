package tracker

import (
	"context"
	"slices"
	"time"
)

// pollTimeout bounds one round of questions to a source.
const pollTimeout = 8 * time.Second

// polling is the two loops, which run for as long as anything is awaited.
type polling struct {
	watches []*watch // guarded by Tracker.mu
	stop    context.CancelFunc
}

// A round asks one source about all the watches, and says how long to pause after it.
type round func(ctx context.Context, watches []*watch) time.Duration

// follow has the loops keep a watch's evidence fresh, until the returned function is called.
func (t *Tracker) follow(w *watch) (leave func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.polling == nil {
		// The loops serve every await, so they belong to no one caller's context.
		ctx, stop := context.WithCancel(context.Background())
		t.polling = &polling{stop: stop}
		go t.repeat(ctx, t.polling, t.askNode)
		go t.repeat(ctx, t.polling, t.askIndex)
	}
	p := t.polling
	p.watches = append(p.watches, w)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if p.watches = slices.DeleteFunc(p.watches, func(other *watch) bool { return other == w }); len(p.watches) == 0 {
			p.stop()
			t.polling = nil
		}
	}
}

func (t *Tracker) repeat(ctx context.Context, p *polling, ask round) {
	for ctx.Err() == nil {
		t.mu.Lock()
		watches := slices.Clone(p.watches)
		t.mu.Unlock()
		roundCtx, cancel := context.WithTimeout(ctx, pollTimeout)
		pause := ask(roundCtx, watches)
		cancel()
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}
