// Package harness starts the real binaries and talks to them as an MCP client does.
// The end-to-end tests, the demo and the benchmark share it. Every process gets an
// empty environment and a scratch home, and is stopped when its T ends.
package harness

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
)

// T is the part of testing.TB that the harness needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
	TempDir() string
	Context() context.Context
}

// Root is the repository's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

var build = sync.OnceValue(func() error {
	if output, err := exec.Command("make", "-C", Root(), "build").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
})

// Binary builds the programs once and returns the path of the named one.
func Binary(t T, name string) string {
	t.Helper()
	Check(t, build())
	return filepath.Join(Root(), "bin", name)
}

// Check stops t if err is not nil.
func Check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
