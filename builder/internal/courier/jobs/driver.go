// Package jobs carries marketplace jobs from start to settlement through a courier. A Buyer
// hires, and a Supplier serves.
//
// Each job is a record in the journal, and its tasks read that record to see what is next.
// So any process can take a job up where another left it.
package jobs

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const (
	firstPause = 100 * time.Millisecond
	// lookAgain is how soon a caller notices what another process has done.
	lookAgain = 2 * time.Second
)

// record is a job as the journal keeps it.
type record interface {
	journal.Job
	// label names it in the log.
	label() string
}

// task is work that a job needs over and over while it is due. The pause between its rounds
// grows up to longestPause, and any change of the job ends the pause.
type task[T record] struct {
	isDue        func(T) bool
	round        func(ctx context.Context, key string, job T) error
	longestPause time.Duration
}

// driver runs the tasks of jobs in the background, each in a goroutine of its own.
type driver[T record] struct {
	journal.JobTable[T]
	tasks []task[T]
	log   *slog.Logger
	life  context.Context
	end   context.CancelFunc

	goroutines sync.WaitGroup
	mu         sync.Mutex
	active     map[string]*activity
}

// activity is a job that has a task running.
type activity struct {
	// changed is closed, and replaced, when the job may have changed.
	changed chan struct{}
	// running has the last round's failure, or nil, of each running task.
	running map[int]error
}

func newDriver[T record](file *journal.File, table string, log *slog.Logger, tasks ...task[T]) *driver[T] {
	d := &driver[T]{JobTable: journal.NewJobTable[T](file, table), tasks: tasks, log: log, active: map[string]*activity{}}
	d.life, d.end = context.WithCancel(context.Background())
	return d
}

// close stops the tasks, and waits for them.
func (d *driver[T]) close() {
	d.mu.Lock()
	d.end()
	d.mu.Unlock()
	d.goroutines.Wait()
}

// update edits a job, and wakes its tasks if that changed it.
func (d *driver[T]) update(ctx context.Context, key string, edit func(*T)) error {
	_, changed, err := d.Change(ctx, key, edit)
	if changed {
		d.wake(key)
	}
	return err
}

// wake has every task of a job look at it now.
func (d *driver[T]) wake(key string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.life.Err() != nil {
		return
	}
	a := d.active[key]
	if a == nil {
		a = &activity{running: map[int]error{}}
		d.active[key] = a
	} else {
		close(a.changed)
	}
	a.changed = make(chan struct{})
	for i := range d.tasks {
		if _, running := a.running[i]; !running {
			a.running[i] = nil
			d.goroutines.Go(func() { d.repeat(key, i) })
		}
	}
}

func (d *driver[T]) repeat(key string, i int) {
	var logged fault.Code
	for pause := firstPause; d.life.Err() == nil; {
		changed, _ := d.watch(key)
		job, err := d.Get(d.life, key)
		isDue := err != nil || d.tasks[i].isDue(job)
		if err == nil && isDue {
			err = d.tasks[i].round(d.life, key, job)
		}
		if err != nil && d.life.Err() == nil && fault.CodeOf(err) != logged {
			d.log.Warn("a job is delayed", "job", job.label(), "error", err)
			logged = fault.CodeOf(err)
		}
		if d.finishRound(key, i, err, isDue, changed) {
			return
		}
		select {
		case <-changed:
			pause = firstPause
		case <-time.After(pause):
			pause = min(pause*3/2, d.tasks[i].longestPause)
		case <-d.life.Done():
		}
	}
}

// finishRound reports whether the task is over. It is not if the job changed after it was read.
func (d *driver[T]) finishRound(key string, i int, trouble error, isDue bool, seen <-chan struct{}) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	a := d.active[key]
	if a.running[i] = trouble; isDue || a.changed != seen {
		return false
	}
	if delete(a.running, i); len(a.running) == 0 {
		close(a.changed)
		delete(d.active, key)
	}
	return true
}

// watch gives a channel that a job's next change closes, and what delays the job. The
// channel is nil if no task is running.
func (d *driver[T]) watch(key string) (changed <-chan struct{}, trouble error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	a := d.active[key]
	if a == nil {
		return nil, nil
	}
	for i := range d.tasks {
		trouble = cmp.Or(trouble, a.running[i])
	}
	return a.changed, trouble
}

// await gives a job once it is ready, or as it stands at the deadline or the end of ctx.
func (d *driver[T]) await(ctx context.Context, key string, deadline time.Time, isReady func(T) bool) (T, error) {
	for {
		changed, _ := d.watch(key)
		job, err := d.Get(context.WithoutCancel(ctx), key)
		if err != nil || isReady(job) || ctx.Err() != nil || !time.Now().Before(deadline) {
			return job, err
		}
		select {
		case <-changed:
		case <-time.After(min(lookAgain, time.Until(deadline))):
		case <-ctx.Done():
		}
	}
}

// resume takes up the open jobs of the signer's wallet, and gives their keys. The signer
// is not asked for its wallet unless some job is open.
func (d *driver[T]) resume(ctx context.Context, c client) (keys []string, err error) {
	open, err := d.Open(ctx)
	if err != nil || len(open) == 0 {
		return nil, err
	}
	prefix, err := c.keyOf(ctx, "")
	if err != nil {
		return nil, err
	}
	for key := range open {
		if strings.HasPrefix(key, prefix) {
			if changed, _ := d.watch(key); changed == nil {
				d.wake(key)
			}
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// awaitClosed returns once none of the jobs is open, or at the deadline.
func (d *driver[T]) awaitClosed(ctx context.Context, keys []string, deadline time.Time) error {
	for _, key := range keys {
		if _, err := d.await(ctx, key, deadline, func(job T) bool { return !job.IsOpen() }); err != nil {
			return err
		}
	}
	return nil
}
