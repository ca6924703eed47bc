package blueprint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const maxDescription = 1200

// String sketches the plain JSON that the type takes, as in {owner: bytes, until: integer}.
func (t Type) String() string {
	d := describer{walk: walk{definitions: t.definitions}}
	d.describe(t.schema, nil)
	return untrusted.Clean(d.String(), maxDescription)
}

type describer struct {
	walk
	strings.Builder
}

// describe names a type that is within itself instead of opening it again.
func (d *describer) describe(s *Schema, within []*Schema) {
	if d.Len() > maxDescription {
		return
	}
	at := &place{depth: len(within)}
	s, err := d.enter(s, at)
	var choices []*Schema
	if err == nil {
		choices, err = d.enterChoices(s, at)
	}
	if err != nil {
		d.WriteString("(" + err.Error() + ")")
		return
	}
	isRepeat, within := slices.Contains(within, s), append(within, s)
	switch {
	case isRepeat:
		d.WriteString(cmp.Or(s.Title, "…"))
	case len(choices) > 0:
		d.describeChoices(choices, within)
	case s.DataType == "list" && s.Items.tuple != nil:
		d.describeAll("[", s.Items.tuple, nil, "]", within)
	case s.DataType == "list":
		d.describeAll("[", []*Schema{s.Items.each}, nil, ", …]", within)
	case s.DataType == "map":
		d.describeAll("[[", []*Schema{s.Keys, s.Values}, nil, "], …]", within)
	case len(s.AllOf) > 0:
		d.describe(s.AllOf[0], within)
	default:
		d.WriteString(cmp.Or(s.DataType, "data"))
	}
}

func (d *describer) describeChoices(choices, within []*Schema) {
	switch only := choices[0]; {
	case isBool(choices):
		d.WriteString("boolean")
	case isOption(choices):
		d.describeAll("", only.Fields, nil, " | null", within)
	case len(choices) == 1 && only.Title == "Address" && slices.Equal(only.fieldNames(), []string{"payment_credential", "stake_credential"}):
		d.WriteString("address")
	case len(choices) == 1 && only.Title == "OutputReference":
		d.WriteString("hash#index")
	case len(choices) == 1 && only.DataType == "constructor":
		d.describeFields(only, within)
	default:
		for i, choice := range choices {
			if i > 0 {
				d.WriteString(" | ")
			}
			switch {
			case choice.DataType != "constructor":
				d.describe(choice, within)
			case len(choice.Fields) == 0:
				d.WriteString(`"` + choice.name() + `"`)
			default:
				d.WriteString("{" + choice.name() + ": ")
				d.describeFields(choice, within)
				d.WriteString("}")
			}
		}
	}
}

func (d *describer) describeFields(constructor *Schema, within []*Schema) {
	switch names := constructor.fieldNames(); {
	case names == nil && len(constructor.Fields) == 1:
		d.describe(constructor.Fields[0], within)
	case names == nil && len(constructor.Fields) > 0:
		d.describeAll("[", constructor.Fields, nil, "]", within)
	default:
		d.describeAll("{", constructor.Fields, names, "}", within)
	}
}

func (d *describer) describeAll(opening string, parts []*Schema, names []string, closing string, within []*Schema) {
	d.WriteString(opening)
	for i, part := range parts {
		if i > 0 {
			d.WriteString(", ")
		}
		if names != nil {
			d.WriteString(names[i] + ": ")
		}
		d.describe(part, within)
	}
	d.WriteString(closing)
}
