package cardano_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

func TestANativeScriptHasOneHashInEveryForm(t *testing.T) {
	key := strings.Repeat("ab", 28)
	text := `{"type":"all","scripts":[{"type":"atLeast","required":1,"scripts":[{"type":"sig","keyHash":"` + key + `"}]},{"type":"any","scripts":[]},{"type":"after","slot":5},{"type":"before","slot":1000}]}`
	rule, err := cardano.ParseNativeJSON([]byte(strings.Replace(text, "1000", `"1000"`, 1)))
	require.NoError(t, err)
	assert.Equal(t, "820184"+"830301818200581c"+key+"820280"+"820405"+"82051903e8", cardano.Hex(rule.Script().Bytes).String())
	again, err := cardano.ParseNative(rule.Script().Bytes)
	require.NoError(t, err)
	assert.JSONEq(t, text, again.JSON())

	for _, wrong := range []string{`{}`, `{"type":"sig"}`, `{"type":"all"}`, `{"type":"atLeast","scripts":[]}`, `{"type":"after","slot":-1}`} {
		_, err := cardano.ParseNativeJSON([]byte(wrong))
		assert.Error(t, err, wrong)
	}
}

func TestANativeScriptSaysWhatItLacks(t *testing.T) {
	a, b, c, slot := cardano.Hash28{1}, cardano.Hash28{2}, cardano.Hash28{3}, uint64(10)
	recovery := cardano.NativeScript{Kind: cardano.AllOf, Clauses: []cardano.NativeScript{{Key: c}, {Kind: cardano.After, Slot: slot}}}
	rule := cardano.NativeScript{Kind: cardano.AnyOf, Clauses: []cardano.NativeScript{cardano.Multisig(2, b, a), recovery}}
	lacking := func(signed map[cardano.Hash28]bool, valid cardano.Interval) []cardano.Hash28 {
		keys, possible := rule.Lacking(signed, valid)
		require.True(t, possible)
		return keys
	}
	assert.Equal(t, []cardano.Hash28{a, b}, lacking(nil, cardano.Interval{}))
	assert.Equal(t, []cardano.Hash28{b}, lacking(map[cardano.Hash28]bool{a: true, c: true}, cardano.Interval{}))
	assert.Equal(t, []cardano.Hash28{c}, lacking(nil, cardano.Interval{From: &slot}))
	_, possible := cardano.WalletPolicy(a, 9).Lacking(nil, cardano.Interval{Until: &slot})
	assert.False(t, possible)
}

func FuzzNativeScript(f *testing.F) {
	rule := cardano.WalletPolicy(cardano.Hash28{1}, 7)
	f.Add(rule.Script().Bytes)
	f.Add([]byte(rule.JSON()))
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, parse := range []func([]byte) (cardano.NativeScript, error){cardano.ParseNative, cardano.ParseNativeJSON} {
			if parsed, err := parse(input); err == nil {
				again, err := cardano.ParseNativeJSON([]byte(parsed.JSON()))
				require.NoError(t, err)
				require.Equal(t, parsed.Script(), again.Script())
			}
		}
	})
}

func TestNamesFollowCIP67AndCIP14(t *testing.T) {
	// The vectors are the standards' own.
	for label, prefix := range map[int]string{0: "00000000", 1: "00001070", 100: "000643b0", 222: "000de140", 333: "0014df10", 65535: "0ffff240"} {
		asset := cardano.Must[cardano.Asset](fmt.Sprintf("%056d.(%d)USDX", 1, label))
		assert.Equal(t, prefix+"55534458", asset.NameHex())
		assert.Equal(t, fmt.Sprintf("(%d) USDX", label), asset.NameText())
	}
	patate := cardano.Must[cardano.Asset]("7eae28af2208be856f7a119668ae52a49b73725e326dc16579dcc373504154415445")
	assert.Equal(t, "asset13n25uv0yaf5kus35fm2k86cqy60z58d9xmde92", patate.Fingerprint())

	labelled, plain, imitation := cardano.Asset{Name: "\x00\x14\xdf\x10USDX"}, cardano.Asset{Name: "USDX"}, cardano.Asset{Name: "(333) USDX"}
	assert.Empty(t, imitation.NameText())
	assert.NotEqual(t, labelled.Label(), imitation.Label())
	assert.Empty(t, cardano.Asset{Name: "\x00\x14\xde\x10USDX"}.NameText(), "the checksum is wrong")
	assert.Equal(t, []cardano.Asset{plain}, cardano.Named("USDX", []cardano.Asset{labelled, plain}))
	assert.Len(t, cardano.Named("(333) USDX", []cardano.Asset{labelled, plain, imitation}), 2)
}
