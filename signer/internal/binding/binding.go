// Package binding ties each wallet to its one log, so that no variable and no working
// directory gives it a second budget. A binding is a small file in the configuration
// directory. It is written once, and changed only by the owner's `log move`.
package binding

import (
	"encoding/json/v2"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
	"github.com/vectormcp/vector-mcp/signer/internal/privatefile"
)

const formatVersion = 1

type file struct {
	Version int    `json:"version"`
	Log     string `json:"log"`
}

// Wallet names a wallet in a file's name: the start of its payment key's hash.
type Wallet string

// Of gives the name of the wallet with this address.
func Of(address cardano.Address) Wallet {
	key, _ := address.PaymentKey()
	return Wallet(key.String()[:16])
}

func (w Wallet) path(dir string) string { return filepath.Join(dir, "wallet-"+string(w)+".json") }

// markerPath is where the first release kept a binding, as a bare path.
func (w Wallet) markerPath(dir string) string {
	return filepath.Join(dir, "budget-"+string(w)+".marker")
}

// Log gives the path to which the wallet is bound, or nothing.
func (w Wallet) Log(dir string) (string, error) {
	content, err := os.ReadFile(w.path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		if content, err = os.ReadFile(w.markerPath(dir)); errors.Is(err, fs.ErrNotExist) {
			return "", nil
		} else if err == nil {
			return strings.TrimSpace(string(content)), nil
		}
	}
	var bound file
	switch {
	case err != nil:
		return "", config.Errorf("where the wallet's log is cannot be told: %v.", err)
	case json.Unmarshal(content, &bound) != nil || !filepath.IsAbs(bound.Log) && bound.Version <= formatVersion:
		return "", config.Errorf(`%s is damaged. It should read {"version": 1, "log": "/path/of/audit.db"}.`, w.path(dir))
	case bound.Version != formatVersion:
		return "", config.Errorf("%s has format %d, and this program reads format %d. Upgrade vector-signer.", w.path(dir), bound.Version, formatVersion)
	}
	return bound.Log, nil
}

// Bind writes the wallet's binding, unless it has one.
func (w Wallet) Bind(dir, log string) error {
	if _, err := os.Lstat(w.path(dir)); err == nil {
		return nil
	}
	if err := w.write(dir, log, privatefile.Create); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Rebind replaces the wallet's binding.
func (w Wallet) Rebind(dir, log string) error { return w.write(dir, log, privatefile.Replace) }

func (w Wallet) write(dir, log string, write func(string, []byte) error) error {
	content, err := json.Marshal(file{formatVersion, log})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := write(w.path(dir), append(content, '\n')); err != nil {
		return err
	}
	// The binding takes the place of the first release's markers, where there are any.
	for _, name := range names(dir) {
		if name := filepath.Join(dir, name); strings.HasPrefix(name, w.markerPath(dir)) || logMarker.MatchString(filepath.Base(name)) {
			_ = os.Remove(name)
		}
	}
	return nil
}

var (
	bindingName = regexp.MustCompile(`^(?:wallet|budget)-([0-9a-f]{16})\.(?:json|marker)$`)
	logMarker   = regexp.MustCompile(`^audit(-[0-9a-f]{16})?\.marker$`)
)

// All gives the log of each wallet whose binding in dir can be read.
func All(dir string) map[Wallet]string {
	all := map[Wallet]string{}
	for _, name := range names(dir) {
		if match := bindingName.FindStringSubmatch(name); match != nil {
			if log, _ := Wallet(match[1]).Log(dir); log != "" {
				all[Wallet(match[1])] = log
			}
		}
	}
	return all
}

func names(dir string) (all []string) {
	entries, _ := os.ReadDir(dir) // without the directory there are none
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}

// SameLog reports whether two paths lead to one file.
func SameLog(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return a == b || firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
