package harness

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
)

// Main runs a program on the harness, and cleans up however it ends.
func Main(run func(T)) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	p := &program{ctx: ctx}
	status := make(chan int)
	go func() {
		code := 1
		defer func() { status <- code }()
		run(p)
		code = 0
	}()
	code := <-status
	for _, cleanup := range slices.Backward(p.cleanups) {
		cleanup()
	}
	stop()
	os.Exit(code)
}

type program struct {
	ctx      context.Context
	cleanups []func()
}

func (*program) Helper() {}

func (*program) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	runtime.Goexit()
}

func (p *program) Cleanup(cleanup func()) { p.cleanups = append(p.cleanups, cleanup) }

func (p *program) Context() context.Context { return p.ctx }

func (p *program) TempDir() string {
	dir, err := os.MkdirTemp("", "vector-mcp-")
	Check(p, err)
	p.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
