package blueprint

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"slices"
	"strings"

	"github.com/blinklabs-io/plutigo/data"

	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

func (w *walk) readChoice(s *Schema, value jsontext.Value, at *place) (parsed data.PlutusData, err error) {
	choices, err := w.enterChoices(s, at)
	if err != nil {
		return nil, err
	}
	if !areConstructors(choices) {
		for _, choice := range choices {
			if parsed, err = w.read(choice, value, at.into("")); err == nil {
				break
			}
			w.work += wrongChoice
		}
		return parsed, err
	}
	name, content := textOf(value), jsontext.Value("[]")
	if members := membersOf(value); len(members) == 1 {
		name, content = members[0].name, members[0].value
	}
	switch {
	case isBool(choices) && (name == "true" || name == "false"):
		name = strings.ToUpper(name[:1]) + name[1:]
	case isOption(choices) && value.Kind() == 'n':
		name = "None"
	}
	named := slices.IndexFunc(choices, func(choice *Schema) bool { return choice.name() == name })
	switch {
	case named >= 0 && (len(choices) > 1 || choices[0].Title != "" && !slices.Contains(choices[0].fieldNames(), name)):
		return w.readFields(choices[named], content, at.field(name))
	case isOption(choices):
		return w.readFields(choices[0], value, at.into(""))
	case len(choices) > 1:
		return nil, at.errorf(`one of %s is expected, as "Name" or {"Name": its fields}`, namesOf(choices))
	}
	for _, form := range ledgerForms(textOf(value)) {
		if _, err := w.show(nil, s, form, at); err == nil {
			return form, nil
		}
	}
	return w.readFields(choices[0], value, at)
}

func namesOf(choices []*Schema) string {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = choice.name()
	}
	return untrusted.Clean(strings.Join(names, ", "), maxDescription)
}

// readFields takes a constructor's fields by name, as a list, or alone if there is one without a name.
func (w *walk) readFields(constructor *Schema, value jsontext.Value, at *place) (data.PlutusData, error) {
	names := constructor.fieldNames()
	switch {
	case names == nil && len(constructor.Fields) == 1:
		only, err := w.read(constructor.Fields[0], value, at.into(""))
		return data.NewConstr(constructor.Index, only), err
	case value.Kind() == '[' || names == nil && len(constructor.Fields) > 0:
		fields, err := w.readList(items{tuple: append([]*Schema{}, constructor.Fields...)}, value, at)
		return data.NewConstr(constructor.Index, fields...), err
	}
	written, err := byName(names, value, at)
	fields := make([]data.PlutusData, len(written))
	for i := 0; i < len(written) && err == nil; i++ {
		fields[i], err = w.read(constructor.Fields[i], written[i], at.field(names[i]))
	}
	return data.NewConstr(constructor.Index, fields...), err
}

// byName puts an object's members in the order of names, which must be exactly theirs.
func byName(names []string, object jsontext.Value, at *place) ([]jsontext.Value, error) {
	var members map[string]jsontext.Value
	if object.Kind() != '{' || json.Unmarshal(object, &members) != nil {
		return nil, at.errorf("an object is expected")
	}
	values := make([]jsontext.Value, len(names))
	for i, name := range names {
		if values[i] = members[name]; values[i] == nil {
			return nil, at.errorf("%s is missing", untrusted.Quote(name, maxShownName))
		}
		delete(members, name)
	}
	if len(members) > 0 {
		return nil, at.errorf("%s is unknown", untrusted.Quote(slices.Min(slices.Collect(maps.Keys(members))), maxShownName))
	}
	return values, nil
}
