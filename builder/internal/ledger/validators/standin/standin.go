// Package standin holds this project's own stand-ins for the registry's and the
// module's validators, so that a devnet works without the deployed bytecode.
// They are for tests and trials, and must never guard real money.
package standin

import (
	_ "embed"
	"sync"

	"github.com/blinklabs-io/plutigo/data"
	"github.com/blinklabs-io/plutigo/syn"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

var (
	//go:embed prelude.lisp
	prelude string
	//go:embed registry.lisp
	registry string
	//go:embed module.lisp
	module string
)

// Scripts compiles the stand-ins, once, in the order of Deployment.Scripts.
var Scripts = sync.OnceValues(func() ([]cardano.Script, error) {
	definitions, constants := parse(prelude+registry+module), constantsOf(network.Devnet.Deployment)
	var scripts []cardano.Script
	for _, name := range []string{"proposal-spend", "proposal-mint", "critique-spend", "critique-mint", "endorsement-spend", "registry"} {
		flat, err := compile(definitions, name+"-validator", constants)
		if err != nil {
			return nil, err
		}
		scripts = append(scripts, cardano.Script{Language: cardano.PlutusV3, Bytes: wire.Bytes(nil, flat)})
	}
	return scripts, nil
})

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
