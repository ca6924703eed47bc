package validators

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/textfile"
)

// maxFileBytes is many times the hex of a script that fits a transaction.
const maxFileBytes = 1 << 20

// Folder holds Plutus V3 scripts as <hash>.hex. The empty Folder holds none.
type Folder string

func (f Folder) path(hash cardano.Hash28) string {
	return filepath.Join(string(f), hash.String()+".hex")
}

// read reports false if there is no such file, and an error if there is a wrong one.
func (f Folder) read(hash cardano.Hash28) (cardano.Script, bool, error) {
	if f == "" {
		return cardano.Script{}, false, nil
	}
	text, err := textfile.Read(f.path(hash), maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return cardano.Script{}, false, nil
	} else if err != nil {
		return cardano.Script{}, false, err
	}
	var content cardano.Hex
	if err := content.UnmarshalText([]byte(text)); err != nil {
		return cardano.Script{}, false, fmt.Errorf("%s %w", f.path(hash), err)
	}
	script := cardano.Script{Language: cardano.PlutusV3, Bytes: content}
	if script.Hash() != hash {
		return cardano.Script{}, false, fmt.Errorf("%s holds another script, whose hash is %s", f.path(hash), script.Hash())
	}
	return script, true, nil
}

// Publisher is a Chain that also has the outputs where scripts are published.
type Publisher interface {
	Chain
	UTxOsAt(ctx context.Context, addresses ...cardano.Address) ([]cardano.UTxO, error)
	UTxOsByRef(ctx context.Context, refs ...cardano.OutRef) ([]cardano.UTxO, error)
}

// Fetch saves a deployment's scripts from the chain, and returns the files written.
func (f Folder) Fetch(ctx context.Context, chain Publisher, deployment network.Deployment) ([]string, error) {
	atAddresses, err := chain.UTxOsAt(ctx, Addresses(deployment.ModuleScripts()...)...)
	if err != nil {
		return nil, err
	}
	byRef, err := chain.UTxOsByRef(ctx, References(deployment.Contracts()...)...)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(string(f), 0o755); err != nil {
		return nil, err
	}
	source, published := NewSource(chain, ""), slices.Concat(atAddresses, byRef)
	var files []string
	for _, contract := range deployment.Contracts() {
		found, err := source.Find(ctx, contract.Hash, published)
		if err == nil {
			err = os.WriteFile(f.path(contract.Hash), []byte(cardano.Hex(found.Script.Bytes).String()+"\n"), 0o644)
		}
		if err != nil {
			return files, err
		}
		files = append(files, f.path(contract.Hash))
	}
	return files, nil
}
