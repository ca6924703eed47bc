package clients

import (
	"encoding/json/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var local = Plan{Client: ClaudeDesktop, Network: "devnet", Builder: "/bin/vector-builder", Signer: `/my "bin"/signer`}

const localEntries = `
    "vector-signer": {
      "command": "/my \"bin\"/signer",
      "env": {
        "VECTOR_NETWORK": "devnet"
      }
    },
    "vector": {
      "command": "/bin/vector-builder",
      "args": [
        "--stdio",
        "--signer",
        "/my \"bin\"/signer"
      ],
      "env": {
        "VECTOR_NETWORK": "devnet"
      }
    }`

func edited(t *testing.T, plan Plan, content string) string {
	t.Helper()
	after, _, err := plan.edit([]byte(content))
	require.NoError(t, err)
	return string(after)
}

func entries(t *testing.T, content string) map[string]server {
	t.Helper()
	var config struct {
		Servers map[string]server `json:"mcpServers"`
	}
	require.NoError(t, json.Unmarshal([]byte(content), &config))
	return config.Servers
}

func TestTheRestOfTheFileStaysByteForByte(t *testing.T) {
	const fresh = "{\n  \"mcpServers\": {" + localEntries + "\n  }\n}\n"
	const head = "{\n  \"n\" : 1.50e400, \"s\": \"\\ud83d <é>\",\n  \"projects\": {\"mcpServers\": {}},\n  \"mcpServers\": {\n    \"other\": {\"command\":\"x\"}"
	const tail = "\n  },\n\n  \"z\": [ ]\n}"
	for name, c := range map[string]struct{ before, after string }{
		"empty file":   {"", fresh},
		"empty object": {"{ }\n", fresh},
		"null servers": {"{\n  \"mcpServers\": null\n}\n", fresh},
		"no servers":   {"{\n  \"a\": 1\n}\n", "{\n  \"a\": 1," + fresh[1:]},
		"named twice":  {"{\n  \"mcpServers\": 1,\n  \"mcpServers\": {}\n}\n", "{\n  \"mcpServers\": 1," + fresh[1:]},
		"other server": {head + tail, head + "," + localEntries + tail},
	} {
		for form, save := range map[string]*strings.Replacer{
			"plain": strings.NewReplacer(), "CRLF": strings.NewReplacer("\n", "\r\n"), "tabs": strings.NewReplacer("  ", "\t"),
		} {
			if form != "plain" && !strings.Contains(c.before, `"`) {
				continue // a file with no members has no style to follow
			}
			want := save.Replace(c.after)
			assert.Equal(t, want, edited(t, local, save.Replace(c.before)), "%s, %s", name, form)
			assert.Equal(t, want, edited(t, local, "\uFEFF"+save.Replace(c.before)), "%s, %s, marked", name, form)
			assert.Equal(t, want, edited(t, local, want), "%s, %s, repeated", name, form)
		}
	}
}

func TestAOneLineFileStaysOnOneLine(t *testing.T) {
	after := edited(t, local, `{"a":1}`)
	assert.NotContains(t, after, "\n")
	assert.Len(t, entries(t, after), 2)
}

func TestAFileThatIsNotUnderstoodIsRefused(t *testing.T) {
	for content, cause := range map[string]string{
		"{\n\"a\": 1,\n// note\n}": "line 3",
		"{\n\"a\": [1,]}":          "trailing commas",
		"\xff\xfe{\x00}\x00":       "UTF-8",
		"{}{}":                     "line 1",
		"[]":                       "JSON object",
		`{"mcpServers": []}`:       "mcpServers is not",
		`{"mcpServers": {"vector-signer": {"env": {"LIMIT": 5}}}}`: "/env/LIMIT",
	} {
		_, _, err := local.edit([]byte(content))
		assert.ErrorContains(t, err, cause, content)
	}
}

func TestWhatTheUserAddedToOurEntryIsKept(t *testing.T) {
	after, kept, err := local.edit([]byte(`{"mcpServers": {"vector-signer": {"command": "node", "args": ["old.js"], "timeout": 9,
		"env": {"VECTOR_NETWORK": "mainnet", "VECTOR_SIGNER_SPEND_LIMIT_DAILY": "5"}}}}`))
	require.NoError(t, err)
	assert.Equal(t, []string{"VECTOR_SIGNER_SPEND_LIMIT_DAILY"}, kept)
	assert.Equal(t, server{
		Command: local.Signer,
		Env:     map[string]string{"VECTOR_NETWORK": "devnet", "VECTOR_SIGNER_SPEND_LIMIT_DAILY": "5"},
		Other:   []byte(`{"timeout":9}`),
	}, entries(t, string(after))[SignerName])
	assert.Equal(t, "5", entries(t, string(after))[BuilderName].Env["VECTOR_SIGNER_SPEND_LIMIT_DAILY"], "the builder's signer has the same limit")
}

func TestTheBuilderIsNeverGivenAKey(t *testing.T) {
	builder := entries(t, edited(t, local, `{"mcpServers": {"vector-signer": {"env": {"VECTOR_SIGNER_MNEMONIC": "words"}}}}`))[BuilderName]
	assert.Equal(t, server{Command: local.Builder, Args: []string{"--stdio"}, Env: map[string]string{"VECTOR_NETWORK": "devnet"}}, builder)
}

func TestAnEntryOfTheFirstReleaseIsUpgraded(t *testing.T) {
	const url = "https://one.example/mcp"
	const old = `"vector-builder": {"type": "http", "url": "` + url + `", "headers": {"Authorization": "Bearer s3cret"}, "timeout": 9}`
	plan := local
	plan.Remote = url
	for _, servers := range []string{old, old + `, "other": {}`, `"other": {}, ` + old} {
		after := entries(t, edited(t, plan, `{"mcpServers": {`+servers+`}}`))
		assert.NotContains(t, after, BuilderProgram)
		assert.Equal(t, server{
			Command: local.Builder, Args: []string{"--stdio", "--remote", url, "--signer", local.Signer},
			Env: map[string]string{"VECTOR_NETWORK": "devnet", "VECTOR_REMOTE_TOKEN": "s3cret"}, Other: []byte(`{"timeout":9}`),
		}, after[BuilderName])
	}
	require.ErrorContains(t, local.mayReplace(ourEntries([]byte(`{"mcpServers": {"vector": {"command": "embeddings"}}}`))), "another program")
}

func TestARemoteBuildersTokenStaysWithIt(t *testing.T) {
	plan := local
	plan.Remote, plan.Token = "https://one.example/mcp", "s3cret"
	first := edited(t, plan, "")
	assert.Equal(t, "s3cret", entries(t, first)[BuilderName].Env["VECTOR_REMOTE_TOKEN"])

	preview, err := plan.Preview()
	require.NoError(t, err)
	assert.NotContains(t, string(preview), "s3cret")

	plan.Token = ""
	assert.Equal(t, first, edited(t, plan, first), "the same builder keeps its token")
	plan.Remote = "https://two.example/mcp"
	assert.NotContains(t, edited(t, plan, first), "s3cret", "another builder never gets it")
}

func TestApplyFollowsALinkAndKeepsABackup(t *testing.T) {
	dir := t.TempDir()
	link, target := filepath.Join(dir, "link.json"), filepath.Join(dir, "target.json")
	require.NoError(t, os.Symlink(target, link))
	_, err := Prepare(link, local)
	require.ErrorContains(t, err, "does not exist")

	require.NoError(t, os.WriteFile(target, []byte(`{"a":1}`), 0o600))
	change, err := Prepare(link, local)
	require.NoError(t, err)
	backup, err := change.Apply()
	require.NoError(t, err)
	saved, err := os.ReadFile(backup)
	require.NoError(t, err)
	assert.Equal(t, `{"a":1}`, string(saved))

	again, err := Prepare(target, local)
	require.NoError(t, err)
	assert.False(t, again.Needed())
}

func TestApplyLeavesAFileThatChangedMeanwhile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.json")
	change, err := Prepare(path, local)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte(`{"a":1}`), 0o600))
	_, err = change.Apply()
	require.ErrorContains(t, err, "changed meanwhile")
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, `{"a":1}`, string(content))
}

func TestProjectsWithEntriesOfTheirOwnAreFound(t *testing.T) {
	assert.Equal(t, []string{"/a", "/d"}, shadowed([]byte(` {"projects": {
		"/a": {"mcpServers": {"vector-signer": {}}}, "/b": {"mcpServers": {"other": {}}},
		"/c": {"mcpServers": ["vector-signer", 1]}, "/d": {"mcpServers": {"vector": {}}}, "/e": null}}`)))
	assert.Empty(t, shadowed([]byte(`{"projects": ["a"]}`)))
}

func FuzzEdit(f *testing.F) {
	f.Add("\uFEFF{\r\n\t\"a\": [1, {}],\r\n\t\"mcpServers\": {\"other\": {}}\r\n}")
	f.Add(`{"mcpServers": {"vector-signer": {"env": {"A": "b"}, "cwd": "/"}}}`)
	f.Add(`{"mcpServers": {"vector-builder": {"args": ["--remote"]}, "vector-builder": {}}}`)
	f.Fuzz(func(t *testing.T, content string) {
		after, _, err := local.edit([]byte(content))
		if err != nil {
			return
		}
		_, signer := ourEntries(after)
		assert.Equal(t, "devnet", signer.Env[networkVariable])
		assert.Equal(t, string(after), edited(t, local, string(after)))
	})
}
