package tool_test

import (
	"context"
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type arguments struct {
	Amount amount.AP3X                       `json:"amount"`
	Kind   string                            `json:"kind" enum:"Spend,Lock" default:"Lock"`
	Tags   []string                          `json:"tags,omitzero" max:"2"`
	Assets map[cardano.Asset]amount.Quantity `json:"assets,omitzero"`
	Note   *string                           `json:"note,omitzero"`
	Extra  tool.JSON                         `json:"extra,omitzero"`
	Force  bool                              `json:"force,omitzero"`
	tool.Paging
}

var unit = strings.Repeat("ab", 28) + "6f6b"

func TestArgumentsAreReadAsClientsSendThem(t *testing.T) {
	want := arguments{
		Amount: 1_500_000, Kind: "Spend", Tags: []string{"a", "b"}, Note: new(""), Extra: `{"n":9007199254740993}`, Force: true,
		Assets: map[cardano.Asset]amount.Quantity{cardano.Must[cardano.Asset](unit): 9007199254740993},
		Paging: tool.Paging{Limit: 20, Offset: 5},
	}
	for _, sent := range []string{
		`{"amount":1.5,"kind":"Spend","tags":["a","b"],"assets":{"` + unit + `":9007199254740993},"note":"","extra":{"n":9007199254740993},"force":true,"offset":5}`,
		`{"amount":" 1.5","kind":"spend","tags":"[\"a\", \" b\"]","assets":"{\"` + strings.ToUpper(unit) + `\":\"9007199254740993\"}",
		  "note":"","extra":"{\"n\":9007199254740993}","force":"True","offset":"5.0","limit":null}`,
	} {
		var got arguments
		require.NoError(t, tool.Decode([]byte(sent), &got))
		assert.Equal(t, want, got)
	}
}

func TestAmbiguousArgumentsAreRefusedByName(t *testing.T) {
	for sent, cause := range map[string]string{
		`{}`:                                `amount: is required`,
		`{"amount":1,"amount":2}`:           `"amount" is given twice`,
		`{"amount":1,"amont":2}`:            `"amont" is unknown; the names are amount,`,
		`{"amount":[1]}`:                    `amount: must be a single value`,
		`{"amount":1,"limit":1.9}`:          `limit: 1.9 is not a whole number`,
		`{"amount":1,"offset":-1}`:          `offset: must be at least 0`,
		`{"amount":1,"kind":"burn"}`:        `kind: must be one of Spend, Lock`,
		`{"amount":1,"tags":"a,b"}`:         `tags: a string with commas`,
		`{"amount":1,"tags":["a","b","c"]}`: `tags: the number of items must be at most 2`,
		`{"amount":1,"assets":{"` + unit + `":1,"` + strings.ToUpper(unit) + `":2}}`: `is given twice`,
	} {
		err := tool.Decode([]byte(sent), new(arguments))
		assert.ErrorContains(t, err, cause, sent)
		assert.Equal(t, fault.InvalidArgument, fault.CodeOf(err))
	}
}

type reply struct {
	Fee amount.Lovelace `json:"fee"`
}

func (reply) Text() string { return "" }

func TestAnAmountIsANumberGoingInAndAStringComingOut(t *testing.T) {
	defined := tool.New(tool.Spec{}, func(_ context.Context, in reply) (reply, error) { return in, nil })
	for schema, kind := range map[*tool.Schema]string{defined.Input(): "number", defined.Output(): "string"} {
		encoded, err := json.Marshal(schema)
		require.NoError(t, err)
		assert.JSONEq(t, `{"type":"object","properties":{"fee":{"type":"`+kind+`"}},"required":["fee"]}`, string(encoded))
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"amount":"1.5","kind":"lock","tags":"[\"a\"]","assets":{"` + unit + `":1},"extra":[1],"limit":3}`)
	f.Fuzz(func(t *testing.T, sent string) {
		var got arguments
		if err := tool.Decode([]byte(sent), &got); err != nil {
			require.Equal(t, fault.InvalidArgument, fault.CodeOf(err))
			require.NotContains(t, err.Error(), "\n")
			return
		}
		require.Contains(t, []string{"Spend", "Lock"}, got.Kind)
		require.Positive(t, got.Limit)
		require.LessOrEqual(t, len(got.Tags), 2)
	})
}
