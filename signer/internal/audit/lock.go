package audit

import (
	"errors"
	"os"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// lockPatience is thousands of times what a signature takes.
const lockPatience = 8 * time.Second

func (l *Log) lockFile() string { return l.path + ".lock" }

// locked runs under the lock that all processes share, or gives up on one that keeps it.
func (l *Log) locked(run func(*anchor) error) error {
	type attempt struct {
		file *lockedfile.File
		err  error
	}
	attempts := make(chan attempt, 1)
	release := func(a attempt) {
		if a.err == nil {
			a.file.Close()
		}
		<-l.turn
	}
	timeout := time.After(lockPatience)
	select {
	case l.turn <- struct{}{}:
	case <-timeout:
		return l.busy()
	}
	go func() {
		file, err := lockedfile.OpenFile(l.lockFile(), os.O_RDWR|os.O_CREATE, 0o600)
		attempts <- attempt{file, err}
	}()
	select {
	case a := <-attempts:
		defer release(a)
		if a.err != nil {
			return l.explain(a.err)
		}
		return l.explain(run(&anchor{a.file.File}))
	case <-timeout:
		// The wait cannot be cancelled, so the lock is given back whenever it comes.
		go func() { release(<-attempts) }()
		return l.busy()
	}
}

var errBusy = errors.New("the lock is held")

func (l *Log) busy() error {
	return fault.New(Unavailable, "another process has held the lock %s for %s. It may be a suspended signer: let it go on, or end it, and try again.",
		l.lockFile(), lockPatience).Because(errBusy)
}
