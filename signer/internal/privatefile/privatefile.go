// Package privatefile writes files that only their owner can open. A crash leaves what
// was there before or all of the new content, and so does a reader who comes meanwhile.
package privatefile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// Create makes a new file. If one is there, it fails with fs.ErrExist.
func Create(path string, content []byte) error { return write(path, content, os.Link) }

// Replace makes the file, or takes the place of the one that is there.
func Replace(path string, content []byte) error { return write(path, content, os.Rename) }

// DraftPrefix starts the name of a file that is still being written.
const DraftPrefix = ".draft-"

func write(path string, content []byte, putInPlace func(draft, path string) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), DraftPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := putInPlace(draft.Name(), path); err != nil {
		return err
	}
	return SyncDirectory(filepath.Dir(path))
}

// SyncDirectory makes a change of names durable.
func SyncDirectory(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a directory
	}
	directory, err := os.Open(path)
	if err != nil {
		return err
	}
	defer directory.Close()
	return directory.Sync()
}
