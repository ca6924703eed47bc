// Package standin holds this project's own stand-ins for the contracts'
// validators, so that a devnet works without the deployed bytecode.
// They are for tests and trials, and must never guard real money.
package standin

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/blinklabs-io/plutigo/data"
	"github.com/blinklabs-io/plutigo/syn"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

//go:embed *.lisp
var sources embed.FS

const (
	prelude = "prelude.lisp"
	// A definition whose name ends so is a script.
	validatorSuffix = "-validator"
)

// Scripts compiles the stand-ins, once.
var Scripts = sync.OnceValues(func() (map[cardano.Hash28]cardano.Script, error) {
	named, err := ByName()
	scripts := map[cardano.Hash28]cardano.Script{}
	for _, script := range named {
		scripts[script.Hash()] = script
	}
	return scripts, err
})

// ByName compiles each validator with the definitions of the prelude and of its own file.
func ByName() (map[string]cardano.Script, error) {
	files, _ := sources.ReadDir(".") // embedded files can always be read
	read := func(name string) []form {
		source, _ := sources.ReadFile(name)
		return parse(string(source))
	}
	shared, constants, scripts := read(prelude), constantsOf(network.Devnet.Deployment), map[string]cardano.Script{}
	for _, file := range files {
		if file.Name() == prelude {
			continue
		}
		definitions := slices.Concat(shared, read(file.Name()))
		for _, definition := range definitions {
			name, isValidator := strings.CutSuffix(definition.items[1].atom, validatorSuffix)
			if !isValidator {
				continue
			}
			flat, err := compile(definitions, name+validatorSuffix, constants)
			if err != nil {
				return nil, err
			}
			scripts[name] = cardano.Script{Language: cardano.PlutusV3, Bytes: wire.Bytes(nil, flat)}
		}
	}
	return scripts, nil
}

func constantsOf(d network.Deployment) map[string]syn.IConstant {
	var names []data.PlutusData
	for _, name := range records.ChangeableParameters {
		names = append(names, data.NewByteString([]byte(name)))
	}
	return map[string]syn.IConstant{
		"registry":          &syn.ByteString{Inner: d.Registry[:]},
		"params-holder":     &syn.ByteString{Inner: d.ParamsHolder[:]},
		"cross-refs-policy": &syn.ByteString{Inner: d.CrossRefsPolicy[:]},
		"parameter-names":   &syn.Data{Inner: data.NewList(names...)},
	}
}
