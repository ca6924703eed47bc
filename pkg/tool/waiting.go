package tool

import (
	"context"
	"sync"
	"time"
)

// ReportWaiting sends progress at once and then every second, until the returned
// function is called. Some clients restart their timeout on each report.
func ReportWaiting(ctx context.Context, limit time.Duration, message string) (stop func()) {
	if ctx.Value(progressKey{}) == nil {
		return func() {}
	}
	var reporting sync.WaitGroup
	start, done := time.Now(), make(chan struct{})
	reporting.Go(func() {
		for {
			Progress(ctx, int(time.Since(start).Milliseconds()), int(limit.Milliseconds()), message)
			select {
			case <-done:
				return
			case <-time.After(time.Second):
			}
		}
	})
	return func() {
		close(done)
		reporting.Wait()
	}
}
