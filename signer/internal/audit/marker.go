package audit

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/vectormcp/vector-mcp/signer/internal/config"
)

// A marker names a log from the configuration directory. It is a second witness that
// the log was made, for when its whole directory is deleted or is not mounted.

func readMarker(marker string) (logPath string, found bool) {
	content, err := os.ReadFile(marker)
	return strings.TrimSpace(string(content)), err == nil
}

// mark does without the marker if the configuration directory is read-only.
func (l *Log) mark() {
	marker := l.config.AuditMarker
	if path, _ := readMarker(marker); marker != "" && path != l.config.AuditLog && os.MkdirAll(filepath.Dir(marker), 0o700) == nil {
		_ = os.WriteFile(marker, []byte(l.config.AuditLog+"\n"), 0o600)
	}
}

// Others lists the logs that this user's signers have used, other than this one.
func (l *Log) Others() (paths []string) {
	entries, _ := os.ReadDir(l.config.Dir) // without the directory there are none
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != config.MarkerExtension {
			continue
		}
		path, _ := readMarker(filepath.Join(l.config.Dir, entry.Name()))
		if _, err := os.Stat(path); err == nil && path != l.config.AuditLog {
			paths = append(paths, path)
		}
	}
	return paths
}
