package audit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
)

// A marker names a log from the configuration directory. It is a second witness that
// the log was made, for when its whole directory is deleted or is not mounted.

func readMarker(marker string) (logPath string, found bool) {
	content, err := os.ReadFile(marker)
	return strings.TrimSpace(string(content)), err == nil
}

func (l *Log) mark() { l.writeMarker(l.config.AuditMarker) }

// writeMarker does without the marker if the configuration directory is read-only.
func (l *Log) writeMarker(marker string) {
	if path, _ := readMarker(marker); marker != "" && path != l.config.AuditLog && os.MkdirAll(filepath.Dir(marker), 0o700) == nil {
		_ = os.WriteFile(marker, []byte(l.config.AuditLog+"\n"), 0o600)
	}
}

// PrepareFor is Prepare for a wallet's signer. Each wallet has a marker too, which
// ties it to its log, so that a missing variable or another working directory does
// not give it a second budget. A whole path is no such accident, and moves the tie.
func (l *Log) PrepareFor(wallet cardano.Hash28) error {
	if l.config.AuditMarker == "" {
		return l.Prepare()
	}
	marker := filepath.Join(filepath.Dir(l.config.AuditMarker), "budget-"+wallet.String()[:16]+config.MarkerExtension)
	_ = os.MkdirAll(filepath.Dir(marker), 0o700) // it may be read-only
	if unlock, err := lockedfile.MutexAt(marker + ".lock").Lock(); err == nil {
		defer unlock()
	}
	path, _ := readMarker(marker)
	if path != "" && !l.isAt(path) && !l.config.AuditPinned {
		l.barred = fault.New(Unavailable, "this wallet's budget is kept in %s, so it may not have another in %s. Set %s and start again. "+
			"To use this log instead, the owner deletes %s.", path, l.path, config.LogAssignment(path), marker)
		return l.barred
	}
	err := l.Prepare()
	if _, made := readMarker(l.config.AuditMarker); made && !l.isAt(path) {
		l.writeMarker(marker)
	}
	return err
}

func (l *Log) isAt(path string) bool {
	own, ownErr := os.Stat(l.config.AuditLog)
	other, otherErr := os.Stat(path)
	return path == l.config.AuditLog || ownErr == nil && otherErr == nil && os.SameFile(own, other)
}

// Others lists the logs that this user's signers have used, other than this one.
func (l *Log) Others() (paths []string) {
	entries, _ := os.ReadDir(l.config.Dir) // without the directory there are none
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != config.MarkerExtension {
			continue
		}
		path, _ := readMarker(filepath.Join(l.config.Dir, entry.Name()))
		if _, err := os.Stat(path); err == nil && !l.isAt(path) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}
