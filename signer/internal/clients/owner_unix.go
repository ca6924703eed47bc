//go:build unix

package clients

import (
	"os"
	"syscall"
)

// takeOwner gives file the owner of the one at path, if there is one. Under sudo
// the client could otherwise no longer read its own configuration.
func takeOwner(file *os.File, path string) error {
	if info, err := os.Stat(path); err == nil {
		if owner := info.Sys().(*syscall.Stat_t); int(owner.Uid) != os.Geteuid() {
			return file.Chown(int(owner.Uid), int(owner.Gid))
		}
	}
	return nil
}
