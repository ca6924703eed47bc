package tokens

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/textfile"
)

const (
	rereadAfter  = time.Second
	maxFileBytes = 1 << 20
)

// File holds a line "label:digest" for each token, and is read again as it is used.
type File struct {
	path string

	mu      sync.Mutex
	list    []Token
	readAt  time.Time
	problem string
}

// OpenFile reads the file, and refuses one that has any fault.
func OpenFile(path string) (*File, error) {
	list, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return &File{path: path, list: list, readAt: time.Now()}, nil
}

// tokens never keeps an older list: after a careless edit, a revoked token must
// still be out, and the sound lines still in.
func (f *File) tokens() []Token {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.readAt) < rereadAfter {
		return f.list
	}
	list, err := readFile(f.path)
	if err != nil && fmt.Sprint(err) != f.problem {
		slog.Error("the token file has a fault; what cannot be read admits nobody", "error", err)
	}
	f.list, f.readAt, f.problem = list, time.Now(), fmt.Sprint(err)
	return list
}

// readFile returns the sound lines, with an error for the others.
func readFile(path string) ([]Token, error) {
	text, err := textfile.Read(path, maxFileBytes)
	if missing, ok := errors.AsType[*fs.PathError](err); ok {
		// What was given as the path may be a token.
		return nil, fmt.Errorf("cannot be read: %w", missing.Err)
	} else if err != nil {
		return nil, err
	}
	var list []Token
	var faults []error
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		if strings.TrimSpace(line) == "" {
			continue
		}
		label, value := splitLabel(line)
		sum, err := hex.DecodeString(value)
		if err != nil || len(sum) != len(digest{}) {
			faults = append(faults, fmt.Errorf("line %d is not a label, a colon and the 64 hex digits of a token's SHA-256", i+1))
			continue
		}
		list = append(list, newToken(label, digest(sum)))
	}
	return list, errors.Join(faults...)
}
