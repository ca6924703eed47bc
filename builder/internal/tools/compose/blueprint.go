package compose

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/blueprint"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/textfile"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/tx"
	"github.com/vectormcp/vector-mcp/pkg/userdir"
)

const maxBlueprint = 16 << 20

// FromBlueprint is the arguments that take a script from a blueprint.
type FromBlueprint struct {
	Blueprint  tool.JSON `json:"blueprint,omitzero" doc:"Path of plutus.json"`
	Validator  string    `json:"validator,omitzero"`
	Parameters tool.JSON `json:"parameters,omitzero"`
}

// Read lists the blueprint's contracts. It is given as JSON, or by its path or its folder's.
func (f FromBlueprint) Read(ctx context.Context, prefix string) ([]blueprint.Contract, error) {
	field, text := prefix+"blueprint", strings.TrimPrefix(string(f.Blueprint), byteOrderMark)
	if !tx.IsJSON([]byte(text)) {
		if !tool.CallerOf(ctx).OwnProcess {
			return nil, fault.Invalid(field, "a builder that is reached over HTTP reads no files. Give the blueprint's JSON itself, once: after that, scriptHash names the script.")
		}
		var err error
		if text, err = readFile(text); err != nil {
			return nil, fault.Invalid(field, "%v.", err)
		}
	}
	contracts, err := blueprint.Parse([]byte(text))
	if err == nil {
		return contracts, nil
	}
	if envelope, notOne := tx.OpenEnvelope([]byte(text), "", func(string) bool { return true }); notOne == nil && envelope.Type != "" {
		return nil, fault.Invalid(field, "is a cardano-cli file of type %s, not a blueprint. A script's file goes in scriptCbor.", envelope.Type)
	}
	return nil, fault.Invalid(field, "%v.", err)
}

// Choose finds the validator among the blueprint's contracts.
func (f FromBlueprint) Choose(contracts []blueprint.Contract, prefix string) (blueprint.Contract, error) {
	contract, err := blueprint.Select(contracts, f.Validator)
	if err != nil {
		return contract, fault.Invalid(prefix+"validator", "%v.", err)
	}
	return contract, nil
}

// readFile's errors leave out the path, which might be a misplaced secret.
func readFile(path string) (string, error) {
	path = userdir.ExpandHome(path)
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		path = filepath.Join(path, "plutus.json")
		info, err = os.Stat(path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", errors.New("there is no such file: give the whole path of plutus.json")
	case err != nil || !info.Mode().IsRegular():
		return "", errors.New("is not the path of a readable file")
	}
	text, err := textfile.Read(path, maxBlueprint)
	if err != nil {
		return "", fmt.Errorf("the file cannot be read, or is over %d MiB", maxBlueprint>>20)
	}
	return text, nil
}
