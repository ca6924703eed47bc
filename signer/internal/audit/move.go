package audit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/privatefile"
)

// Move copies the log to a new file, calls rebind, and only then removes the old one. So a
// crash leaves the wallet bound to a whole log.
func (l *Log) Move(to string, rebind func() error) error {
	err := l.locked(func(*anchor) error {
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return err
		}
		for _, suffix := range []string{"", ".lock"} {
			if _, err := os.Lstat(to + suffix); !errors.Is(err, fs.ErrNotExist) {
				return fault.New(fault.InvalidArgument, "%s is in the way, and is never overwritten. Choose another path.", to+suffix)
			}
		}
		err := withDatabase(l.path, false, func(bolt *bbolt.Tx) error { return writeCopy(bolt, to) })
		if err == nil {
			err = rebind()
		}
		if err != nil {
			_ = os.Remove(to) // it may never have been made
			return fault.New(Unavailable, "the audit log was not moved to %s: %v", to, err)
		}
		return os.Remove(l.path)
	})
	if err != nil {
		return err
	}
	_ = os.Remove(l.pendingFolder()) // there is none, or it is empty
	return os.Remove(l.lockFile())
}

func writeCopy(bolt *bbolt.Tx, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = bolt.WriteTo(file)
	return errors.Join(err, file.Sync(), file.Close(), privatefile.SyncDirectory(filepath.Dir(path)))
}
