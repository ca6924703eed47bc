// Package skiptest skips tests so that `make test` can list them at its end.
// `go test` itself names a skipped test only with -v, among all the others.
package skiptest

import (
	"errors"
	"fmt"
	"os"
	"testing"
)

// Because skips the test, and adds it to the file that VECTOR_TEST_SKIPS names.
func Because(t testing.TB, reason string) {
	t.Helper()
	if path := os.Getenv("VECTOR_TEST_SKIPS"); path != "" {
		list, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			t.Fatal(err)
		}
		_, err = fmt.Fprintf(list, "%s\t%s\n", reason, t.Name())
		if err := errors.Join(err, list.Close()); err != nil {
			t.Fatal(err)
		}
	}
	t.Skip(reason)
}

// Unless skips a test that needs what this computer lacks. Where CI is set, it fails the test.
func Unless(t testing.TB, present bool, needed string) {
	t.Helper()
	if present {
		return
	}
	if os.Getenv("CI") != "" {
		t.Fatal("CI needs " + needed)
	}
	Because(t, "needs "+needed)
}
