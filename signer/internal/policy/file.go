package policy

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const maxShown = 40

// Parse reads the text of a policy file. Its errors start with the line. It walks
// the syntax tree, which keeps each value's line and exact digits.
func Parse(text string) (Policy, error) {
	if err := toml.Unmarshal([]byte(text), new(map[string]any)); err != nil {
		return Policy{}, syntaxError(text, err)
	}
	f := file{policy: Default(), lines: map[string]int{}}
	f.parser.Reset([]byte(text))
	for f.parser.NextExpression() {
		if err := f.read(f.parser.Expression()); err != nil {
			return Policy{}, err
		}
	}
	if err := errors.Join(f.parser.Error(), f.endTable()); err != nil {
		return Policy{}, err
	}
	if f.policy.MaxLifetime != 0 && f.policy.Network.Name == "" {
		return Policy{}, atLine(f.lines[keyMaxLifetime], `%s needs the network that turns slots into time: add network = "testnet" or "mainnet"`, keyMaxLifetime)
	}
	return f.policy, nil
}

var (
	dressedNumber = regexp.MustCompile(`^[^#=]+=\s*\d[\d_.]*([,'\pZ]+\d|\s*\pL)`)
	// A word where a value starts: after the = or, in a list of several lines, alone.
	unquotedText = regexp.MustCompile(`^[^#="']+=[\s\[]*\pL|^\s*addr1\w+[\s,\]]*(#|$)`)
)

func syntaxError(text string, err error) error {
	failure, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return errors.New(untrusted.Clean(err.Error(), 200))
	}
	line, _ := failure.Position()
	cause := untrusted.Clean(strings.TrimPrefix(failure.Error(), "toml: "), 200)
	switch lines := strings.Split(text, "\n"); {
	case line < 1 || line > len(lines):
	case strings.ContainsAny(lines[line-1], "“”‘’\u00a0"):
		cause = "it has curly quotes or a no-break space: retype it in a plain text editor"
	case dressedNumber.MatchString(lines[line-1]):
		cause = `a number takes no comma, space or unit: write 1000 or 2.5, and put a length of time in quotes, as in "3h"`
	case unquotedText.MatchString(lines[line-1]):
		cause = `put an address or any other text in quotes, as in payees = ["addr1…"]`
	}
	return atLine(line, "not valid TOML: %s", cause)
}

func atLine(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}

// file is a policy while it is being read.
type file struct {
	parser unstable.Parser
	policy Policy
	// lines says where each key was met; a table's keys have its name and a dot before them.
	lines map[string]int
	table *table

	offset, newlines int
}

// lineOf must be given nodes in the order of the text, which it counts through once.
func (f *file) lineOf(node *unstable.Node) int {
	if offset := int(node.Raw.Offset); offset > f.offset {
		f.newlines += strings.Count(string(f.parser.Data()[f.offset:offset]), "\n")
		f.offset = offset
	}
	return f.newlines + 1
}

func (f *file) read(expression *unstable.Node) error {
	var parts []string
	var line int
	for part := expression.Key(); part.Next(); {
		parts, line = append(parts, strings.ToLower(string(part.Node().Data))), f.lineOf(part.Node())
	}
	key := strings.Join(parts, ".")
	if expression.Kind == unstable.KeyValue {
		return f.assign(key, line, expression.Value())
	}
	next := newTable(key, line)
	if next == nil || expression.Kind != unstable.ArrayTable {
		return atLine(line, "unknown table %s: the only ones are [[token]] and [[payee]], in double brackets", untrusted.Quote(key, maxShown))
	}
	err := f.endTable()
	f.table = next
	return err
}

func (f *file) assign(key string, line int, value *unstable.Node) error {
	settings, prefix := topSettings, ""
	if f.table != nil {
		settings, prefix = f.table.settings, f.table.name+"."
	}
	found, known := settings.find(key)
	if _, misplaced := topSettings.find(key); !known && misplaced {
		return atLine(line, "%s must come before the first [[token]] or [[payee]]", key)
	} else if !known {
		return atLine(line, "unknown key %s: the keys here are %s", untrusted.Quote(key, maxShown), settings.names())
	}
	if earlier := f.lines[prefix+key]; earlier != 0 {
		return atLine(line, "%s was already given on line %d", key, earlier)
	}
	f.lines[prefix+key] = line
	if found.start != nil {
		found.start(&f.policy)
	}
	if !found.list || value.Kind != unstable.Array {
		return f.set(found, value)
	}
	for item := value.Children(); item.Next(); {
		if err := f.set(found, item.Node()); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) set(s setting, value *unstable.Node) error {
	text := strings.TrimSpace(string(value.Data))
	switch value.Kind {
	case unstable.Integer, unstable.Float:
		text = strings.TrimPrefix(strings.ReplaceAll(text, "_", ""), "+")
	case unstable.String, unstable.LocalDate, unstable.LocalDateTime, unstable.DateTime:
	default:
		return atLine(f.lineOf(value), "%s: must be a number or quoted text", s.key)
	}
	if err := s.set(f, text); err != nil {
		return atLine(f.lineOf(value), "%s: %v", s.key, err)
	}
	return nil
}

func (f *file) endTable() error {
	t := f.table
	if t == nil {
		return nil
	}
	for _, s := range t.settings {
		key := t.name + "." + s.key
		if s.required && f.lines[key] == 0 {
			return atLine(t.line, "this [[%s]] lacks %s", t.name, s.key)
		}
		delete(f.lines, key)
	}
	if err := t.end(&f.policy); err != nil {
		return atLine(t.line, "%v", err)
	}
	return nil
}
