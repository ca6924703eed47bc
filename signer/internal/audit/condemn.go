package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Signing reads only the end of the log, so it learns of older damage from a file
// that Verify leaves. That is beside the database, which may not bear a write.

func (l *Log) condemnation() string { return l.path + ".unsound" }

func (l *Log) condemn(found damage) error {
	if err := os.WriteFile(l.condemnation(), []byte(found), 0o600); err != nil {
		return fmt.Errorf("the damage could not be recorded, so signers may not notice it: %w", err)
	}
	return syncDirectory(filepath.Dir(l.path))
}

func (l *Log) acquit() error {
	if err := os.Remove(l.condemnation()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (l *Log) unlessCondemned(run func(*Tx) error) func(*Tx) error {
	return func(t *Tx) error {
		switch found, err := os.ReadFile(l.condemnation()); {
		case errors.Is(err, fs.ErrNotExist):
			return run(t)
		case err != nil:
			return err
		default:
			return damage("when it was last verified, " + string(found))
		}
	}
}
