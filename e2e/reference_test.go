package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/tools.md, and make any missing stored journal")

const generatedMark = "<!-- The rest is written by `make docs`. -->\n"

func TestToolReference(t *testing.T) {
	t.Parallel()
	path := filepath.Join(harness.Root(), "docs", "tools.md")
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	handWritten, _, _ := strings.Cut(string(page), generatedMark)
	fresh := handWritten + generatedMark + toolReference(t)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(fresh), 0o600))
		return
	}
	assert.Equal(t, fresh, string(page), "run make docs")
}

// toolReference gives a table of the toolsets, and then a section for each.
func toolReference(t *testing.T) string {
	byDefault := toolNames(listedTools(t, stdioBuilder(t, "VECTOR_TOOLSETS=default")))
	table, sections := "\n| Toolset | Offered by default | Offered once the set is named |\n|---|---|---|\n", ""
	var inSets []string
	for _, set := range toolsetNames(t) {
		tools := listedTools(t, stdioBuilder(t, "VECTOR_TOOLSETS="+set))
		var usual, optional []string
		for _, name := range toolNames(tools) {
			if short := "`" + strings.TrimPrefix(name, "vector_") + "`"; slices.Contains(byDefault, name) {
				usual = append(usual, short)
			} else {
				optional = append(optional, short)
			}
		}
		inSets = append(inSets, toolNames(tools)...)
		table += fmt.Sprintf("| [`%s`](#the-%[1]s-toolset) | %s | %s |\n", set, strings.Join(usual, ", "), strings.Join(optional, ", "))
		sections += fmt.Sprintf("\n## The %s toolset\n", set) + describeTools(tools)
	}
	signer := harness.StartSigner(t)
	courier := slices.DeleteFunc(listedTools(t, signer.Courier(nil).Client), func(tool gjson.Result) bool {
		return slices.Contains(inSets, tool.Get("name").Str)
	})
	return table + "\nThe table leaves out each name's `vector_`.\n" +
		"\n## With a signer\n\nA builder that is [given a signer](payments.md#giving-the-builder-a-signer) offers these, whatever the toolsets.\n" +
		"It also fills in `changeAddress` for the other tools, whose builds then leave out `txBody` and `txCbor`.\n" +
		describeTools(courier) + sections + "\n## The signer's tools\n" + describeTools(listedTools(t, signer.Client))
}

func describeTools(tools []gjson.Result) string {
	var text strings.Builder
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
