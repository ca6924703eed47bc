package clients

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// asJavaScript reads JSON as the clients do: of two members with one name the
// last counts, and a string may hold half a surrogate pair.
var asJavaScript = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

const whitespace = " \t\r\n"

// document is a configuration file, edited by splicing so that all other bytes stay.
type document struct {
	before, root, after []byte
	// newline and indent are empty in a file that is all on one line.
	newline, indent string
}

func parse(content []byte) (*document, error) {
	// The clients' own parsers stop at a byte order mark, so it is not kept.
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
	if len(bytes.Trim(content, whitespace)) == 0 {
		content = []byte("{}\n")
	}
	var root jsontext.Value
	if err := json.Unmarshal(content, &root, asJavaScript); err != nil {
		return nil, syntaxError(content, err)
	}
	if root.Kind() != '{' {
		return nil, errors.New("it does not hold a JSON object")
	}
	before, after, _ := bytes.Cut(content, root)
	doc := &document{before: before, root: root, after: after, newline: "\n", indent: "  "}
	if bytes.Contains(content, []byte("\r\n")) {
		doc.newline = "\r\n"
	}
	if inside := root[1:]; len(members(root)) > 0 {
		lead := inside[:bytes.IndexByte(inside, '"')]
		doc.indent = string(lead[bytes.LastIndexByte(lead, '\n')+1:])
		if !bytes.Contains(lead, []byte("\n")) {
			doc.newline, doc.indent = "", ""
		}
	}
	return doc, nil
}

func syntaxError(content []byte, err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	line := 1 + bytes.Count(content[:min(int(syntax.ByteOffset), len(content))], []byte("\n"))
	return fmt.Errorf("line %d: %w; it must be JSON in UTF-8, without comments or trailing commas", line, syntax.Err)
}

func (d *document) bytes() []byte { return slices.Concat(d.before, d.root, d.after) }

// servers returns the mcpServers object, which is empty if the file has none.
func (d *document) servers() (jsontext.Value, error) {
	switch servers := get(d.root, "mcpServers"); servers.Kind() {
	case '{':
		return servers, nil
	case 0, 'n':
		return jsontext.Value("{}"), nil
	default:
		return nil, errors.New("mcpServers is not a JSON object")
	}
}

// entry returns the named server, which is empty if the file has none.
func (d *document) entry(name string) (entry server, err error) {
	servers, err := d.servers()
	if err != nil {
		return server{}, err
	}
	if name == BuilderName && get(servers, name) == nil {
		name = BuilderProgram
	}
	if raw := get(servers, name); raw != nil {
		entry.name = name
		if err := json.Unmarshal(raw, &entry, asJavaScript); err != nil {
			return server{}, fmt.Errorf("its entry %s is malformed: %w", name, err)
		}
	}
	return entry, nil
}

// register adds or updates one entry and returns it as it now stands.
func (d *document) register(name string, wanted server) (server, error) {
	earlier, err := d.entry(name)
	if err != nil {
		return server{}, err
	}
	servers, _ := d.servers() // entry has read them
	entry := wanted.over(earlier)
	was, errWas := d.encode(earlier)
	now, errNow := d.encode(entry)
	if err := errors.Join(errWas, errNow); err != nil {
		return entry, err
	}
	edited := []byte(servers)
	if earlier.name != name || !bytes.Equal(was, now) {
		edited = d.set(edited, 1, name, now)
	}
	if name == BuilderName {
		edited = without(edited, BuilderProgram)
	}
	if !bytes.Equal(edited, servers) {
		d.root = d.set(d.root, 0, "mcpServers", edited)
	}
	return entry, nil
}

// without removes every member of that name from an object that has others too.
func without(object []byte, name string) []byte {
	all := members(object)
	switch i := slices.IndexFunc(all, func(m member) bool { return m.name == name }); {
	case i < 0:
		return object
	case i > 0:
		return without(slices.Concat(object[:all[i-1].end], object[all[i].end:]), name)
	default:
		_, rest, _ := bytes.Cut(object[all[0].end:], []byte(","))
		return without(slices.Concat([]byte("{"), rest), name)
	}
}

func (d *document) encode(entry server) ([]byte, error) {
	options := []json.Options{asJavaScript, json.Deterministic(true)}
	if d.newline != "" {
		options = append(options, jsontext.WithIndent(d.indent))
	}
	encoded, err := json.Marshal(entry, options...)
	return bytes.ReplaceAll(encoded, []byte("\n"), []byte(d.lineAt(2))), err
}

func (d *document) lineAt(depth int) string { return d.newline + strings.Repeat(d.indent, depth) }

// set replaces or appends a member of an object that is nested depth deep.
func (d *document) set(object []byte, depth int, name string, value []byte) []byte {
	all := members(object)
	if old, found := last(all, name); found {
		return slices.Concat(object[:old.start], value, object[old.end:])
	}
	added := fmt.Appendf(nil, "%s%q: %s", d.lineAt(depth+1), name, value)
	if len(all) == 0 {
		return fmt.Appendf(nil, "{%s%s}", added, d.lineAt(depth))
	}
	end := all[len(all)-1].end
	return slices.Concat(object[:end], []byte(","), added, object[end:])
}

// member says where in its object a value lies.
type member struct {
	name       string
	start, end int
}

// members lists a value that parse has found to be valid. Only an object has any.
func members(object []byte) (all []member) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object), asJavaScript)
	if opening, _ := decoder.ReadToken(); opening.Kind() != '{' {
		return nil
	}
	for decoder.PeekKind() == '"' {
		token, _ := decoder.ReadToken()
		name := token.String()
		value, _ := decoder.ReadValue()
		end := int(decoder.InputOffset())
		all = append(all, member{name: name, start: end - len(value), end: end})
	}
	return all
}

func last(all []member, name string) (member, bool) {
	for _, m := range slices.Backward(all) {
		if m.name == name {
			return m, true
		}
	}
	return member{}, false
}

func get(object []byte, name string) jsontext.Value {
	if m, found := last(members(object), name); found {
		return object[m.start:m.end]
	}
	return nil
}
