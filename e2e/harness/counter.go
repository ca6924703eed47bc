package harness

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// CounterBlueprint describes a PlutusV3 validator with one parameter, step. Increment needs
// the first output to go to a script, with step added to its count. Close needs the owner
// as the first signer.
func CounterBlueprint(t T) string {
	t.Helper()
	const equal = "[(builtin equalsData) %s %s]"
	choose := func(condition, yes, no string) string {
		return fmt.Sprintf("(force [(force (builtin ifThenElse)) %s (delay %s) (delay %s)])", condition, yes, no)
	}
	require := func(condition, then string) string { return choose(condition, then, "(error)") }
	is := func(constructor int, of string) string {
		return fmt.Sprintf("[(builtin equalsInteger) (con integer %d) [(force (force (builtin fstPair))) [(builtin unConstrData) %s]]]", constructor, of)
	}
	first := func(list string) string { return "[(force (builtin headList)) [(builtin unListData) " + list + "]]" }

	info, datum := field(0, "context"), field(0, field(1, field(2, "context")))
	output := first(field(2, info))
	next := field(0, field(2, output))
	sum := fmt.Sprintf("[(builtin iData) [(builtin addInteger) [(builtin unIData) step] [(builtin unIData) %s]]]", field(1, datum))
	increment := require(is(1, field(0, field(0, output))),
		require(fmt.Sprintf(equal, field(0, next), field(0, datum)), require(fmt.Sprintf(equal, field(1, next), sum), "(con unit ())")))
	closing := require(fmt.Sprintf(equal, first(field(8, info)), field(0, datum)), "(con unit ())")
	script := compile(t, cardano.PlutusV3, "(program 1.1.0 (lam step (lam context "+choose(is(0, field(1, "context")), increment, closing)+")))")

	return fmt.Sprintf(`{
  "preamble": {"title": "example/counter", "description": "A counter, for a café", "plutusVersion": "v3"},
  "validators": [{
    "title": "counter.counter.spend",
    "parameters": [{"title": "step", "schema": {"$ref": "#/definitions/Int"}}],
    "datum": {"schema": {"$ref": "#/definitions/counter~1State"}},
    "redeemer": {"schema": {"anyOf": [
      {"title": "Increment", "dataType": "constructor", "index": 0, "fields": []},
      {"title": "Close", "dataType": "constructor", "index": 1, "fields": []}
    ]}},
    "compiledCode": "%x",
    "hash": "%s"
  }],
  "definitions": {
    "Int": {"dataType": "integer"},
    "counter/State": {"title": "State", "dataType": "constructor", "index": 0, "fields": [
      {"title": "owner", "dataType": "bytes"},
      {"title": "count", "$ref": "#/definitions/Int"}
    ]}
  }
}`, script.Bytes, script.Hash())
}
