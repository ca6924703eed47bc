package audit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// anchor is the lock file, which also holds the number of the last record. It shows
// up a database that has gone, or is an older copy, or that bbolt has silently
// taken back by one transaction because its newest header is damaged.
type anchor struct{ file *os.File }

const anchorDigits = 20

// anchored reports whether the anchor has ever been written. It goes by the size, since
// Windows lets nobody read a locked file but through the handle that locked it.
func (l *Log) anchored() (bool, error) {
	info, err := os.Stat(l.lockFile())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && info.Size() > 0, err
}

// read gives zero for a log that was never used.
func (a *anchor) read() (uint64, error) {
	var content [anchorDigits]byte
	n, err := a.file.ReadAt(content[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	text := strings.TrimSpace(string(content[:n]))
	seq, err := strconv.ParseUint(text, 10, 64)
	if err != nil && text != "" {
		return 0, damage("its lock file does not hold a record number")
	}
	return seq, nil
}

// write does not sync: after a power cut the anchor can only lag, which is harmless.
func (a *anchor) write(seq uint64) error {
	_, err := a.file.WriteAt(fmt.Appendf(nil, "%0*d\n", anchorDigits, seq), 0)
	return err
}
