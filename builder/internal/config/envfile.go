package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/hashicorp/go-envparse"

	"github.com/vectormcp/vector-mcp/pkg/textfile"
)

const maxEnvFileBytes = 1 << 20

var (
	ownName      = regexp.MustCompile(`^(MCP_AUTH|VECTOR_|GOV_|FILEBASE_|AGENT_REGISTRY_|HOST$|PORT$)`)
	gluedComment = regexp.MustCompile(`^[^=]*=(\s*[^"'#]*[^\s"'#])?#`)
)

// WithFile is the process's environment, with a .env file for what it leaves unset.
func WithFile(path string) (Source, error) {
	text, err := textfile.Read(path, maxEnvFileBytes)
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		if err := assign(values, line); err != nil {
			return nil, fmt.Errorf("%s: line %d %w", path, i+1, err)
		}
	}
	return func(name string) string { return cmp.Or(os.Getenv(name), values[name]) }, nil
}

// assign refuses the slips that would change a setting unnoticed, and so could leave
// access open. Other programs' variables are not its concern.
func assign(values map[string]string, line string) error {
	pairs, err := envparse.Parse(strings.NewReader(line))
	if err != nil { // The parser's own message may quote part of a secret.
		return errors.New("is not NAME=value on one line of at most 64 KiB, with any quotes closed")
	}
	for key, value := range pairs {
		name := strings.ToUpper(key)
		switch {
		case !ownName.MatchString(name):
			continue
		case strings.HasPrefix(name, "MCP_AUTH") && name != "MCP_AUTH_TOKENS" && name != "MCP_AUTH_TOKENS_FILE":
			return errors.New("names neither MCP_AUTH_TOKENS nor MCP_AUTH_TOKENS_FILE")
		case gluedComment.MatchString(line):
			return fmt.Errorf("has a # that would cut %s short: put the value in quotes", name)
		case strings.IndexAny(value, "`“”‘’") == 0:
			return fmt.Errorf(`has %s in backticks or curly quotes: use " or '`, name)
		case value != "" && values[name] != "" && value != values[name]:
			return fmt.Errorf("sets %s a second time, to another value", name)
		}
		values[name] = cmp.Or(value, values[name])
	}
	return nil
}
