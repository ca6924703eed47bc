package wallet

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

var fullLine = strings.Repeat("a", 64)

var memos = map[string]string{
	`{"674":{"msg":["Invoice 7","thanks"]}}`:     "Invoice 7 thanks",
	`{"674":{"msg":["` + fullLine + `","b"]}}`:   fullLine + "b",
	`{"674":{"msg":"rent"},"721":{"name":"no"}}`: "rent",
	`{"674":["one","two"]}`:                      "one two",
	`{"674":"a\nb\u202e"}`:                       "a b\ufffd",
	`{"674":{"msg":["text",7]}}`:                 "",
	`{"674":{"order":"7"}}`:                      "",
	`{"721":{"msg":["no"]}}`:                     "",
	``:                                           "",
}

func TestMemosAreReadAsWalletsWriteThem(t *testing.T) {
	for metadata, memo := range memos {
		assert.Equal(t, memo, memoOf([]byte(metadata)), metadata)
	}
}

func FuzzMemo(f *testing.F) {
	for metadata := range memos {
		f.Add([]byte(metadata))
	}
	f.Fuzz(func(t *testing.T, metadata []byte) {
		memo := memoOf(metadata)
		assert.LessOrEqual(t, utf8.RuneCountInString(memo), maxMemo+1)
		assert.True(t, untrusted.IsPlain(strings.ReplaceAll(memo, "\ufffd", "")))
	})
}

func FuzzPosition(f *testing.F) {
	for _, seed := range []string{"2027-01-31T09:00:00Z", "pos-1800000000-12-3-0123456789abcdef", "pos-1-2-3-0 more", "pos-1--2-3-0", "-5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var read, again position
		if read.UnmarshalText([]byte(text)) == nil {
			require.NoError(t, again.UnmarshalText([]byte(read.String())))
			assert.Equal(t, read, again)
		}
	})
}
