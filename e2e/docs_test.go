package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/tools.md")

const generatedMark = "<!-- The rest is written by `make docs`. -->\n"

// listedTools gives a server's tools as it sends them, with their fields in order.
func listedTools(t *testing.T, client *harness.Client) []gjson.Result {
	reply, err := client.MCP.GetTransport().SendRequest(t.Context(), transport.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId("raw"), Method: string(mcp.MethodToolsList),
		Params: json.RawMessage(`{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}`),
	})
	require.NoError(t, err)
	require.Nil(t, reply.Error)
	return gjson.GetBytes(reply.Result, "tools").Array()
}

func stdioBuilder(t *testing.T, env ...string) *harness.Client {
	return harness.ConnectStdio(t, harness.Command(t.TempDir(), append([]string{"VECTOR_NETWORK=devnet", "VECTOR_TOOLSETS=all"}, env...), harness.Binary(t, "vector-builder"), "--stdio"))
}

func TestToolInventory(t *testing.T) {
	t.Parallel()
	builderTools := listedTools(t, stdioBuilder(t))
	var writers []string
	for _, tool := range append(listedTools(t, harness.StartSigner(t).Client), builderTools...) {
		name := tool.Get("name").Str
		assert.NotEmpty(t, tool.Get("description").Str, name)
		assert.JSONEq(t, `["object","object"]`, tool.Get("[inputSchema.type,outputSchema.type]").Raw, name)
		assert.Len(t, tool.Get("annotations.[readOnlyHint,destructiveHint,idempotentHint,openWorldHint]").Array(), 4, name)
		if !tool.Get("annotations.readOnlyHint").Bool() {
			writers = append(writers, name)
		}
	}
	assert.ElementsMatch(t, []string{"vector_signer_sign", "vector_signer_pause", "vector_submit_transaction", "vector_devnet_fund", "vector_devnet_advance",
		"vector_devnet_rollback", "vector_devnet_lag", "vector_devnet_fault", "vector_marketplace_send_job"}, writers)

	size := 0
	for _, tool := range listedTools(t, stdioBuilder(t, "VECTOR_TOOLSETS=")) {
		size += len(tool.Get("{name,description,inputSchema}").Raw)
	}
	assert.LessOrEqual(t, size, 22_000, "a model reads this in every conversation")
}

func TestToolReference(t *testing.T) {
	t.Parallel()
	path := filepath.Join(harness.Root(), "docs", "tools.md")
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	conventions, _, _ := strings.Cut(string(page), generatedMark)
	fresh := conventions + generatedMark +
		describeTools("The builder's tools", listedTools(t, stdioBuilder(t))) +
		describeTools("The signer's tools", listedTools(t, harness.StartSigner(t).Client))
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(fresh), 0o600))
		return
	}
	assert.Equal(t, fresh, string(page), "run make docs")
}

func describeTools(heading string, tools []gjson.Result) string {
	var text strings.Builder
	fmt.Fprintf(&text, "\n## %s\n", heading)
	for _, tool := range tools {
		fmt.Fprintf(&text, "\n### %s\n\n%s\n", tool.Get("name"), tool.Get("description"))
		if rows := argumentRows("", tool.Get("inputSchema")); rows != "" {
			text.WriteString("\n| Argument | Type | Notes |\n|---|---|---|\n" + rows)
		}
		fmt.Fprintf(&text, "\nResult: %s.\n", resultFields(tool.Get("outputSchema")))
	}
	return text.String()
}

func argumentRows(prefix string, object gjson.Result) (rows string) {
	for name, schema := range object.Get("properties").ForEach {
		var notes []string
		if object.Get(fmt.Sprintf("required.#(==%q)", name.Str)).Exists() {
			notes = append(notes, "Required")
		}
		for _, note := range [][2]string{
			{"description", "%s"}, {"enum", "One of `%s`"}, {"default", "Default `%s`"},
			{"minimum", "At least %s"}, {"maximum", "At most %s"}, {"maxItems", "At most %s items"},
		} {
			var values []string
			for _, value := range schema.Get(note[0]).Array() {
				values = append(values, value.String())
			}
			if values != nil {
				notes = append(notes, fmt.Sprintf(note[1], strings.TrimSuffix(strings.Join(values, "`, `"), ".")))
			}
		}
		kind := schema.Get("type").Str
		if kind == "array" {
			kind = "list of " + schema.Get("items.type").Str
		}
		rows += fmt.Sprintf("| `%s` | %s | %s |\n", prefix+name.Str, kind, strings.Join(notes, ". ")) +
			argumentRows(prefix+name.Str+".", schema) + argumentRows(prefix+name.Str+"[].", schema.Get("items"))
	}
	return rows
}

func resultFields(object gjson.Result) string {
	var fields []string
	for name, schema := range object.Get("properties").ForEach {
		field := "`" + name.Str + "`"
		if inner := resultFields(schema) + resultFields(schema.Get("items")); inner != "" {
			field += " (" + inner + ")"
		}
		fields = append(fields, field)
	}
	return strings.Join(fields, ", ")
}

func readDocs(t *testing.T) map[string]string {
	top, _ := filepath.Glob(filepath.Join(harness.Root(), "*.md"))
	pages, _ := filepath.Glob(filepath.Join(harness.Root(), "docs", "*.md"))
	texts := map[string]string{}
	for _, path := range append(top, pages...) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		texts[path] = string(text)
	}
	return texts
}

// --env and --header take any number of values, so they would swallow a name or URL after them.
func TestDocsNameAServerBeforeItsFlags(t *testing.T) {
	docs := readDocs(t)
	lines := regexp.MustCompile(`(?m)^claude mcp add .*`)
	require.GreaterOrEqual(t, len(lines.FindAllString(docs[filepath.Join(harness.Root(), "README.md")], -1)), 2)
	for path, text := range docs {
		for _, line := range lines.FindAllString(text, -1) {
			assert.Regexp(t, `^claude mcp add (--scope \w+ )?(vector[-\w]*|--transport http vector[-\w]* http\S+)( |$)`, line, path)
		}
	}
}

func TestDocsLinkToWhatExists(t *testing.T) {
	docs := readDocs(t)
	for path, text := range docs {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			assert.FileExists(t, target, path)
			if anchor := link[2]; anchor != "" {
				assert.Contains(t, anchorsOf(docs[target]), anchor, "%s links to %s", path, link[0])
			}
		}
	}
}

func anchorsOf(page string) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(strings.ToLower(page), -1) {
		anchors = append(anchors, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(heading[1], ""), " ", "-"))
	}
	return anchors
}
