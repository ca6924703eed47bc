// Package sharedtest reads other projects' public test data, which is kept beside
// the repository in ../shared.
package sharedtest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/vectormcp/vector-mcp/pkg/skiptest"
)

// Read returns a file of that folder. Without the folder it skips the test, except in CI.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	folder := filepath.Join(filepath.Dir(source), "..", "..", "..", "shared")
	_, err := os.Stat(folder)
	skiptest.Unless(t, err == nil, "other projects' public test data, in ../shared")
	content, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}
