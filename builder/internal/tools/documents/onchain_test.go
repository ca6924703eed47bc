package documents

import (
	"encoding/json/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

func TestURIOfAMainnetDocument(t *testing.T) {
	const uri = "vector-tx:9Y_aBnK9yiFlFdFrJHZoJFDOZg92OaFdl-pJkmj3k4U"
	hash := cardano.Must[cardano.Hash32]("f58fda0672bdca216515d16b2476682450ce660f7639a15d97ea499268f79385")
	assert.Equal(t, uri, uriOf(hash))
	found, ok := transactionOf(uri)
	assert.True(t, ok)
	assert.Equal(t, hash, found)
	for _, other := range []string{uri + "=", uri + "A", uri[:len(uri)-1] + "V", strings.Replace(uri, "_", "/", 1), uriScheme + hash.String(), uriScheme} {
		_, ok := transactionOf(other)
		assert.False(t, ok, other)
	}
}

func TestNoChunkLooksLikeBytes(t *testing.T) {
	filler := strings.Repeat("a", 63)
	assert.Equal(t, []string{"0", "x1"}, chunk("0x1"))
	assert.Equal(t, []string{filler, "b0x"}, chunk(filler+"b0x"))
	assert.Equal(t, []string{filler[1:], "é0x"}, chunk(filler[1:]+"é0x"))
	assert.Equal(t, []string{filler, "é"}, chunk(filler+"é"))
}

func TestWhatIsNotADocument(t *testing.T) {
	for metadata, want := range map[string]string{
		`{"674":{"msg":["hi"]}}`: "no document",
		`{"22084":7}`:            "not a document",
		`{"22084":{"v":2,"t":"a","m":"b","d":["c"]}}`:                               "version 2",
		`{"22084":{"v":1,"t":"a","m":"b","d":[]}}`:                                  "any content",
		`{"22084":{"v":1,"t":"a","m":"b","d":["0xff"]}}`:                            "not text",
		`{"22084":{"v":1,"t":"a","m":"b","d":["` + strings.Repeat("c", 65) + `"]}}`: "too long",
	} {
		_, err := envelopeIn([]byte(metadata))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzEnvelope(f *testing.F) {
	for _, seed := range []string{strings.Repeat("0x", 100), strings.Repeat("é😀", 40), `{"22084":{"v":1,"t":"a","m":"b","d":["c"]}}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = envelopeIn([]byte(text)) // must not panic
		if checkContent(text) != nil {
			return
		}
		chunks := chunk(text)
		for _, piece := range chunks {
			require.True(t, utf8.ValidString(piece))
		}
		metadata, err := json.Marshal(labelled{&envelope{envelopeVersion, "a", "b", chunks}})
		require.NoError(t, err)
		read, err := envelopeIn(metadata)
		require.NoError(t, err)
		require.Equal(t, text, read.content())
	})
}
