package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// layers lists the folders of builder/internal from the bottom up.
var layers = [][]string{{"config"}, {"ledger"}, {"chain", "journal"}, {"txbuild", "view"}, {"tracker"}, {"tools"}, {"courier"}, {"serve", "commands"}}

func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, folder) })
}

func mayImport(importer, imported string) bool {
	from, _, _ := strings.Cut(importer, "/")
	to, _, _ := strings.Cut(imported, "/")
	switch {
	case from == to || from == "testbed":
		return true
	case from == "devnet":
		// It speaks the upstreams' wire formats, which do no I/O.
		return to == "ledger" || imported == "chain/koios" || imported == "chain/ogmios"
	case to == "devnet":
		return importer == "tools/devnettools"
	case from == "serve" && (to == "tools" || to == "courier"):
		return false // it knows no tool by name
	default:
		return layerOf(to) >= 0 && layerOf(to) < layerOf(from)
	}
}

func TestEachLayerUsesOnlyThoseBelowIt(t *testing.T) {
	const root = "github.com/vectormcp/vector-mcp/builder/internal/"
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, root+"...").Output()
	require.NoError(t, err)
	require.Contains(t, string(listing), root+"tracker")
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		importer := strings.TrimPrefix(paths[0], root)
		for _, path := range paths[1:] {
			if imported, internal := strings.CutPrefix(path, root); internal {
				assert.True(t, mayImport(importer, imported), "%s imports %s", importer, imported)
			}
		}
	}
}
