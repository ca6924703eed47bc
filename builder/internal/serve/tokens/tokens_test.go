package tokens_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/builder/internal/serve/tokens"
)

func labelOf(set tokens.Set, secret string) string {
	if label, found := set.Label(secret); found {
		return label
	}
	return "refused"
}

func TestList(t *testing.T) {
	list, err := tokens.ParseList([]string{"abc", "alice : one:two"})
	require.NoError(t, err)
	set := tokens.Set{Fixed: list}
	assert.Equal(t, "client-ba7816bf", labelOf(set, "abc"))
	assert.Equal(t, "alice", labelOf(set, "one:two"))
	for _, wrong := range []string{"", "ab", "abcd", "ABC", "alice"} {
		assert.Equal(t, "refused", labelOf(set, wrong))
	}
}

func TestFileIsReadAgainAndFailsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		alice, aliceLine, err := tokens.Generate("alice")
		require.NoError(t, err)
		bob, bobLine, err := tokens.Generate("bob")
		require.NoError(t, err)
		path := filepath.Join(t.TempDir(), "tokens")
		save := func(lines ...string) {
			require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\r\n")), 0o600))
			time.Sleep(time.Second)
		}
		save("\ufeff"+aliceLine+" # since May", "", " "+strings.ToUpper(bobLine))
		file, err := tokens.OpenFile(path)
		require.NoError(t, err)
		set := tokens.Set{File: file}
		admitted := func() []string { return []string{labelOf(set, alice), labelOf(set, bob)} }
		assert.Equal(t, []string{"alice", "BOB"}, admitted())
		assert.Equal(t, "refused", labelOf(set, strings.TrimPrefix(aliceLine, "alice:")), "the file's hash is no token")

		save(bobLine, "carol:"+alice)
		assert.Equal(t, []string{"refused", "bob"}, admitted(), "a bad line neither restores alice nor locks bob out")
		_, err = tokens.OpenFile(path)
		require.ErrorContains(t, err, "line 2")
		assert.NotContains(t, err.Error(), alice)

		require.NoError(t, os.Remove(path))
		time.Sleep(time.Second)
		assert.Equal(t, []string{"refused", "refused"}, admitted())
		assert.False(t, set.Open())
	})
}

func TestAMalformedSettingIsNamedAndNotQuoted(t *testing.T) {
	for _, access := range []config.Access{
		{Tokens: []string{"s3cret:"}}, {Tokens: []string{"a:s3cret s3cret"}}, {Tokens: []string{"a:s3cret", "b:s3cret"}}, {TokensFile: "s3cret"},
	} {
		_, err := tokens.Load(access)
		require.ErrorContains(t, err, "MCP_AUTH_TOKENS")
		assert.NotContains(t, err.Error(), "s3cret")
	}
}
