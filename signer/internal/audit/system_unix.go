//go:build unix

package audit

import (
	"os"
	"syscall"
)

// abandon frees a database that bbolt panicked in opening. Its mapping outlives
// the descriptor, and would keep bbolt's lock from every other process.
func abandon(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	file.Close()
}
