package blueprint_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/blueprint"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const definitions = `{
	"Int": {"dataType": "integer"}, "Bytes": {"dataType": "bytes"}, "Loop": {"$ref": "#/definitions/Loop"},
	"Bool": {"anyOf": [{"title": "False", "dataType": "constructor", "index": 0}, {"title": "True", "dataType": "constructor", "index": 1}]},
	"Maybe": {"anyOf": [{"title": "Some", "dataType": "constructor", "index": 0, "fields": [@Int]}, {"title": "None", "dataType": "constructor", "index": 1}]},
	"MaybeMaybe": {"anyOf": [{"title": "Some", "dataType": "constructor", "index": 0, "fields": [@Maybe]}, {"title": "None", "dataType": "constructor", "index": 1}]},
	"Tree": {"title": "Tree", "anyOf": [{"title": "Leaf", "dataType": "constructor", "index": 0}, {"title": "Node", "dataType": "constructor", "index": 200, "fields": [@Tree, @Tree]}]},
	"Forks": {"anyOf": [{"dataType": "list", "items": @Forks}, {"dataType": "list", "items": @Forks}]},
	"Credential": {"anyOf": [{"title": "Key", "dataType": "constructor", "index": 0, "fields": [@Bytes]}, {"title": "Script", "dataType": "constructor", "index": 1, "fields": [@Bytes]}]},
	"Address": {"title": "Address", "dataType": "constructor", "index": 0, "fields": [{"title": "payment_credential", "$ref": "#/definitions/Credential"}, {"title": "stake_credential"}]},
	"Ref": {"title": "OutputReference", "dataType": "constructor", "index": 0, "fields": [{"title": "id", "dataType": "bytes"}, {"title": "index", "dataType": "integer"}]},
	"Record": {"dataType": "constructor", "index": 0, "fields": [{"title": "a", "$ref": "#/definitions/Maybe"}, {"title": "b", "$ref": "#/definitions/Bool"}, {"title": "c"}]}
}`

var reference = regexp.MustCompile(`@(\w+)`)

func blueprintWith(validators string) []byte {
	text := `{"preamble": {"plutusVersion": "v3"}, "validators": [` + validators + `], "definitions": ` + definitions + `}`
	return []byte(reference.ReplaceAllString(text, `{"$$ref": "#/definitions/$1"}`))
}

func typeOf(t testing.TB, schema string) blueprint.Type {
	contracts, err := blueprint.Parse(blueprintWith(`{"title": "a.b.spend", "compiledCode": "450101002499", "datum": {"schema": ` + schema + `}}`))
	require.NoError(t, err)
	chosen, err := blueprint.Select(contracts, "")
	require.NoError(t, err)
	// A contract is used as it comes back from the store.
	stored, err := json.Marshal(chosen)
	require.NoError(t, err)
	var contract blueprint.Contract
	require.NoError(t, json.Unmarshal(stored, &contract))
	return contract.TypeOf(contract.DatumSchema)
}

func TestPlainJSONIsReadAndShownByItsSchema(t *testing.T) {
	key, hash := cardano.Hash28{1}, cardano.Hash32{2}
	address := cardano.BaseAddress(key, key).String()
	for _, c := range []struct{ schema, given, cbor, shown string }{
		{"@Record", `{"c":{"list":[]},"b":true,"a":null}`, "d8799fd87a80d87a8080ff", `{"a":null,"b":true,"c":{"list":[]}}`},
		{"@Record", `["2027-01-31T12:30Z",false,7]`, "d8799fd8799f1b000001a36bb94140ffd8798007ff", `{"a":1801398600000,"b":false,"c":{"int":7}}`},
		{"@Record", "d87983d87a80d8798000", "d87983d87a80d8798000", `{"a":null,"b":false,"c":{"int":0}}`},
		{"@Maybe", `{"constructor":0,"fields":[{"int":1}]}`, "d8799f01ff", `1`},
		{"@MaybeMaybe", `{"Some":null}`, "d8799fd87a80ff", `{"Some":null}`},
		{"@Tree", `{"Node":["Leaf","Leaf"]}`, "d8668218c89fd87980d87980ff", `{"Node":["Leaf","Leaf"]}`},
		{"@Tree", `Leaf`, "d87980", `"Leaf"`},
		{"@Int", `-18446744073709551617`, "c349010000000000000000", `"-18446744073709551617"`},
		{"@Bytes", `{"text":"é"}`, "42c3a9", `"c3a9"`},
		{"@Bytes", address, "581c" + key.String(), `"` + key.String() + `"`},
		{`{"dataType":"map","keys":@Int,"values":@Bytes}`, `{"2":"","1":"AB"}`, "a202400141ab", `[[2,""],[1,"ab"]]`},
		{`{"dataType":"#pair","left":@Int,"right":@Bool}`, `[9007199254740993,"True"]`, "9f1b0020000000000001d87a80ff", `["9007199254740993",true]`},
		{"@Address", address, fmt.Sprintf("d8799fd8799f581c%sffd8799fd8799fd8799f581c%[1]sffffffff", key), `"` + address + `"`},
		{"@Ref", hash.String() + "#3", "d8799f5820" + hash.String() + "03ff", `{"id":"` + hash.String() + `","index":3}`},
	} {
		expected := typeOf(t, c.schema)
		encoded, err := expected.Read(c.given)
		require.NoError(t, err, c.given)
		assert.Equal(t, c.cbor, cardano.Hex(encoded).String(), c.given)
		shown, err := expected.Show(encoded)
		require.NoError(t, err)
		assert.Equal(t, c.shown, shown)
	}
}

func TestWhatDoesNotFitIsRefusedWithItsPlace(t *testing.T) {
	for _, c := range []struct{ schema, given, cause string }{
		{"@Record", `{"a":1.5,"b":true,"c":1}`, "at a, a whole number"},
		{"@Record", `{"a":1,"b":true,"c":1,"d":1}`, `"d" is unknown`},
		{"@Record", `{"a":1,"a":2,"b":true,"c":1}`, "repeats a name"},
		{"@Record", `{"a":1}`, "Its type is {a: integer | null, b: boolean, c: data}"},
		{"@Record", "d87983d87a80d87b8000", "at b, a constructor of False, True"},
		{"@Tree", `{"Node":["Leaf","Twig"]}`, "at Node[1], one of Leaf, Node"},
		{"@Int", "10", "could be CBOR in hex or a plain value"},
		{`{"dataType":"list","items":{"title":"VerificationKeyHash","dataType":"bytes"}}`, `["abcd"]`, "28 bytes"},
		{`{"dataType":"list","items":@Bytes}`, `["hello"]`, `{"text":`},
		{`{"dataType":"list","items":@Int,"uniqueItems":true}`, `[1,1]`, "must differ"},
		{`{"dataType":"list","items":{"dataType":"integer","minimum":1}}`, `[0]`, "minimum"},
		{`{"dataType":"bytes","maxLength":1}`, `{"text":"ab"}`, "at most 1 bytes"},
		{`{"dataType":"#string"}`, "00", "not Plutus data"},
		{"@Absent", "00", "lacks the definition"},
		{"@Loop", "00", "too deeply"},
		{"@Forks", strings.Repeat("81", 60) + "00", "too many alternatives"},
	} {
		_, err := typeOf(t, c.schema).Read(c.given)
		assert.ErrorContains(t, err, c.cause, c.given)
	}
}

func TestAValidatorIsChosenCheckedAndApplied(t *testing.T) {
	const takesOne = `"compiledCode": "46010100224981", "parameters": [{"title": "n", "schema": @Int}]`
	contracts, err := blueprint.Parse(blueprintWith(`{"title": "m.first.spend", ` + takesOne + `}, {"title": "m.first.else", ` + takesOne + `}, {"title": "m.second.mint", ` + takesOne + `}`))
	require.NoError(t, err)
	_, err = blueprint.Select(contracts, "")
	require.ErrorContains(t, err, `2 validators: "m.first", "m.second"`)
	for _, name := range []string{"m.first.spend", "m.first", "first", "first.else"} {
		chosen, err := blueprint.Select(contracts, name)
		require.NoError(t, err)
		assert.False(t, chosen.OnlyForOtherPurposes())
	}
	assert.True(t, contracts[1].OnlyForOtherPurposes())

	applied, err := contracts[0].Apply(`{"n": 42}`)
	require.NoError(t, err)
	assert.Equal(t, "4d010100322499300102182a0001", applied.Code.String(), "as @lucid-evolution/utils applies it")
	for _, wrong := range []string{"", "[]", "[1,2]", `["x"]`, `{"m":1}`, "{"} {
		_, err := contracts[0].Apply(wrong)
		require.Error(t, err, wrong)
	}

	asV2 := cardano.Script{Language: cardano.PlutusV2, Bytes: contracts[0].Code}.Hash()
	for hash, cause := range map[cardano.Hash28]string{asV2: "PlutusV2 script, though the preamble says PlutusV3", {1}: "does not have its hash"} {
		_, err = blueprint.Parse(blueprintWith(fmt.Sprintf(`{"title": "a", "hash": "%s", %s}`, hash, takesOne)))
		assert.ErrorContains(t, err, cause)
	}
}

func FuzzBlueprint(f *testing.F) {
	for schema, value := range map[string]string{"@Record": `{"a":1,"b":true,"c":1}`, "@Tree": `{"Node":["Leaf","Leaf"]}`, "@Address": "d87982d879814040"} {
		f.Add(blueprintWith(`{"title":"a","compiledCode":"450101002499","parameters":[{"schema":`+schema+`}],"datum":{"schema":`+schema+`}}`), value)
	}
	f.Fuzz(func(t *testing.T, text []byte, value string) {
		contracts, _ := blueprint.Parse(text)
		for _, contract := range contracts {
			contract = contract.Among(contracts)
			_, _ = contract.Apply("[" + value + "]")
			_ = ledger.CheckSpendable(contract.Script())
			expected := contract.TypeOf(contract.DatumSchema)
			if encoded, err := expected.Read(value); err == nil {
				shown, err := expected.Show(encoded)
				require.NoError(t, err)
				require.True(t, jsontext.Value(shown).IsValid(), shown)
			}
		}
	})
}
