package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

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
	require.GreaterOrEqual(t, len(lines.FindAllString(docs[filepath.Join(harness.Root(), "docs", "install.md")], -1)), 2)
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
