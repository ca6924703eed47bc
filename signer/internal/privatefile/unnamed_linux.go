package privatefile

import (
	"os"

	"golang.org/x/sys/unix"
)

// Unnamed makes a file that no other process can open, and that ends with this one.
func Unnamed() (*os.File, error) {
	fd, err := unix.MemfdCreate("vector-signer", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "unnamed"), nil
}
