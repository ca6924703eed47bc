package policy

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/textfile"
	"github.com/vectormcp/vector-mcp/signer/internal/config"
)

// maxFileSize leaves room for some thirty thousand payees.
const maxFileSize = 4 << 20

// Source gives the policy in force, so that an edit needs no restart.
type Source struct {
	config config.Config

	mu     sync.Mutex
	text   string
	parsed Policy
}

// NewSource reads nothing yet.
func NewSource(c config.Config) *Source { return &Source{config: c} }

// Current reads the file again. A bad file is an error, never an earlier policy or
// the default, either of which may be looser than the owner now intends.
func (s *Source) Current() (Policy, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := s.config.PolicyFile
	text, err := textfile.Read(path, maxFileSize)
	switch {
	case err != nil && s.absent():
		return FromText(s.config, "", "")
	case errors.Is(err, fs.ErrNotExist) && s.text != "":
		return Policy{}, config.Errorf("the policy file %s has gone. Put it back or, for the default policy, write `version = 1` in its place.", path)
	case err != nil:
		return Policy{}, config.Errorf("the policy file cannot be read: %v.", err)
	case strings.TrimSpace(text) == "":
		// An editor that is saving leaves the file empty for a moment.
		return Policy{}, config.Errorf("the policy file %s is empty. For the default policy, write `version = 1` in it.", path)
	case text == s.text:
		return s.parsed, nil
	}
	p, err := FromText(s.config, path, text)
	if err == nil {
		s.text, s.parsed = text, p
	}
	return p, err
}

// FromText gives the policy of a file's text under c's variables. No text means no file.
func FromText(c config.Config, path, text string) (Policy, error) {
	if text == "" {
		p := Default()
		p.PerTx, p.Daily = *cmp.Or(c.PerTx, &p.PerTx), *cmp.Or(c.Daily, &p.Daily)
		return p, nil
	}
	p, err := Parse(text)
	if err != nil {
		return Policy{}, config.Errorf("the policy file %s, %v.", path, err)
	}
	if named := c.Network; named != "" && p.Network.Name != "" && named != p.Network.Name {
		return Policy{}, config.Errorf("the policy file %s names the %s, but %s is %s. Make them agree.", path, p.Network.Name, config.EnvNetwork, named)
	}
	p.PerTx, p.Daily = min(p.PerTx, *cmp.Or(c.PerTx, &p.PerTx)), min(p.Daily, *cmp.Or(c.Daily, &p.Daily))
	p.File, p.Text, p.Digest = path, text, cardano.Sum32([]byte(text))
	return p, nil
}

// absent reports that the owner has no policy file, as opposed to a lost one or a broken link.
func (s *Source) absent() bool {
	_, err := os.Lstat(s.config.PolicyFile)
	return errors.Is(err, fs.ErrNotExist) && !s.config.PolicyNamed && s.text == ""
}
