package txbuild_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

func TestMetadataIsLaidOutAsWalletsReadIt(t *testing.T) {
	const message = "a11902a2a1636d7367"
	text := func(s string) string { return cardano.Hex(wire.Text(nil, s)).String() }
	long := strings.Repeat("x", 70)
	pieces := text(long[:64]) + text(long[64:])
	for given, expected := range map[string]string{
		`{"msg":["` + long + `","two"]}`:     message + "83" + pieces + text("two"),
		`{"msg":"rent"}`:                     message + "81" + text("rent"),
		`{"674":{"msg":"` + long + `"}}`:     message + "82" + pieces,
		`{"721":{"msg":"a"},"5":[-1]}`:       "a2" + "058120" + "1902d1a1636d7367" + text("a"),
		`{"2027":"a","to":["` + long + `"]}`: "a11902a2a2" + text("2027") + text("a") + text("to") + "8182" + pieces,
		`{"msg":"\t\r\n"}`:                   message + "81" + text("\t\r\n"),
	} {
		encoded, err := txbuild.MetadataFromJSON([]byte(given))
		require.NoError(t, err)
		assert.Equal(t, expected, cardano.Hex(encoded).String(), given)
	}
	for given, cause := range map[string]string{
		`{"msg":["a\u0000"]}`: "U+0000", `{"a\u000f":1}`: "U+000F", `{"721":"\f"}`: "U+000C", `"\\u0001"`: `\u000`, `{"674":{},"msg":"a"}`: "mixes labels",
	} {
		_, err := txbuild.MetadataFromJSON([]byte(given))
		assert.ErrorContains(t, err, cause)
	}
}

func FuzzMetadata(f *testing.F) {
	f.Add(`{"674":{"msg":["a",1]},"721":{"b":[{}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if encoded, err := txbuild.MetadataFromJSON([]byte(text)); err == nil {
			_, err = tx.Decode(append(cardano.Must[cardano.Hex]("84a3008001800200a0f5"), encoded...))
			require.NoError(t, err)
		}
	})
}
