package blueprint

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strconv"

	"github.com/blinklabs-io/plutigo/data"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// parameterList is the parameters as the fields of one constructor, so that they are
// read and described as any other value is.
func (c Contract) parameterList() *Schema {
	list := &Schema{DataType: "constructor"}
	for i, parameter := range c.Parameters {
		field := *cmp.Or(parameter.Schema, new(Schema))
		field.Title = cmp.Or(parameter.Title, strconv.Itoa(i))
		list.Fields = append(list.Fields, &field)
	}
	return list
}

// ParameterType describes the parameters that are yet to be applied.
func (c Contract) ParameterType() Type { return c.TypeOf(c.parameterList()) }

// Apply gives the contract with all of its parameters applied. They are JSON, by name or
// in order. A script without a blueprint takes a list in cardano-cli's form.
func (c Contract) Apply(text string) (Contract, error) {
	if text == "" && len(c.Parameters) == 0 {
		return c, nil
	} else if text == "" {
		return c, fmt.Errorf("are required: until they are applied the script has another address, where funds would be lost. Give %s", c.ParameterType())
	}
	if c.Language == cardano.Native {
		return c, errors.New("do not go with a native script")
	}
	if !jsontext.Value(text).IsValid() {
		return c, errors.New("must be a JSON object or list, without repeated names")
	}
	var listed []jsontext.Value
	if c.Title == "" && json.Unmarshal([]byte(text), &listed) == nil {
		c.Parameters = make([]Argument, len(listed))
	}
	values, err := c.readParameters(jsontext.Value(text))
	if err != nil {
		return c, fmt.Errorf("do not fit: %w. The validator takes %s", err, c.ParameterType())
	}
	if len(values) == 0 {
		return c, nil // encoding the script again could change its hash
	}
	applied, err := ledger.Apply(c.Script(), values...)
	c.Code, c.Parameters = applied.Bytes, nil
	return c, err
}

func (c Contract) readParameters(text jsontext.Value) ([]data.PlutusData, error) {
	list, w := c.parameterList(), walk{definitions: c.Definitions}
	values, err := w.readFields(list, text, new(place))
	if err == nil {
		_, err = w.show(nil, list, values, new(place))
	}
	if err != nil {
		return nil, err
	}
	return values.(*data.Constr).Fields(), nil
}
