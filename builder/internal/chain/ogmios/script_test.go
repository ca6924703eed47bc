package ogmios

import (
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	unsatisfiedCBOR = "820280"
	unsatisfiedJSON = `{"clause":"any","from":[]}`
)

var (
	key = cardano.Sum28(nil).String()
	// clauses has a native script's JSON under its CBOR.
	clauses = map[string]string{
		"8200581c" + key:         `{"clause":"signature","from":"` + key + `"}`,
		"820400":                 `{"clause":"after","slot":0}`,
		"82051bffffffffffffffff": `{"clause":"before","slot":18446744073709551615}`,
		"820180":                 `{"clause":"all","from":[]}`,
		unsatisfiedCBOR:          unsatisfiedJSON,
		"83030080":               `{"clause":"some","atLeast":0,"from":[]}`,
		"83032082820180820405":   `{"clause":"some","atLeast":-1,"from":[{"clause":"all","from":[]},{"clause":"after","slot":5}]}`,
	}
)

func readClause(t *testing.T, text string) string {
	t.Helper()
	var written script
	require.NoError(t, json.Unmarshal([]byte(`{"language":"native","json":`+text+`}`), &written))
	parsed, err := written.parse()
	require.NoError(t, err)
	return cardano.Hex(parsed.Bytes).String()
}

func writeClause(t *testing.T, encoded string) string {
	t.Helper()
	text, err := json.Marshal(scriptOf(cardano.Script{Bytes: cardano.Must[cardano.Hex](encoded)}).JSON)
	require.NoError(t, err)
	return string(text)
}

func TestEveryClauseIsReadAndWritten(t *testing.T) {
	for encoded, text := range clauses {
		assert.Equal(t, encoded, readClause(t, text))
		assert.JSONEq(t, text, writeClause(t, encoded))
	}
}

func TestAStrangersClauseFailsNoQuery(t *testing.T) {
	for _, text := range []string{
		`null`, `{}`, `{"clause":"signature"}`, `{"clause":"after"}`, `{"clause":"guard","from":"` + key + `"}`,
		`{"clause":"unheard of","slot":1,"from":[{"clause":"all","from":[]}]}`, `{"clause":"some","from":[{"clause":"all","from":[]}]}`,
	} {
		assert.Equal(t, "820181"+unsatisfiedCBOR, readClause(t, `{"clause":"all","from":[`+text+`]}`), text)
	}
	for _, encoded := range []string{"00", "820600", "820041ff"} {
		assert.JSONEq(t, unsatisfiedJSON, writeClause(t, encoded), encoded)
	}
	const depth = 5000 // about what a transaction can hold
	cut := strings.Repeat(`{"clause":"all","from":[`, maxClauseDepth) + unsatisfiedJSON + strings.Repeat("]}", maxClauseDepth)
	assert.JSONEq(t, cut, writeClause(t, strings.Repeat("820181", depth)+"820180"))
}

func FuzzClause(f *testing.F) {
	for _, text := range clauses {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var c clause
		if json.Unmarshal([]byte(text), &c) == nil {
			_, err := cardano.ParseNative(c.native().Script().Bytes)
			assert.NoError(t, err)
		}
	})
}
