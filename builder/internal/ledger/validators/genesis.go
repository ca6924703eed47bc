package validators

import (
	"fmt"
	"os"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators/standin"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/wire"
)

// Genesis is what a devnet starts with.
type Genesis struct {
	// Network has the start time by which a builder knows these validators.
	Network network.Network
	// UTxOs are the reference scripts and the contracts' settings. Their references
	// must be kept.
	UTxOs []cardano.UTxO
	// Scripts are for Koios to serve by hash. As on the public networks, that is
	// the only place where the first registry's is published.
	Scripts []cardano.Script
}

// NewGenesis deploys a public network's validators if the folder holds them, and
// the stand-ins if it holds none. Validators that were deployed together must all be
// there or all be absent; the tools of absent ones say that they lack a script.
func NewGenesis(folder Folder) (Genesis, error) {
	devnet, scripts, err := folder.deployment()
	if err != nil {
		return Genesis{}, fmt.Errorf("VECTOR_SCRIPTS_DIR: %w", err)
	}
	if len(scripts) == 0 {
		devnet = network.Devnet
		if scripts, err = standin.Scripts(); err != nil {
			return Genesis{}, err
		}
	}
	genesis := Genesis{Network: devnet}
	for _, contract := range devnet.Deployment.Contracts() {
		if script, found := scripts[contract.Hash]; found {
			genesis.Scripts = append(genesis.Scripts, script)
		}
	}
	genesis.deployModules(scripts)
	genesis.publishReferences(scripts)
	genesis.deployIdentity()
	return genesis, nil
}

type scriptsByHash = map[cardano.Hash28]cardano.Script

// deployment finds the network of which the folder holds the most scripts.
func (f Folder) deployment() (devnet network.Network, scripts scriptsByHash, err error) {
	if _, err := os.ReadDir(string(f)); f != "" && err != nil {
		return devnet, nil, err
	}
	for _, candidate := range []network.Network{network.DevnetOfTestnet, network.DevnetOfMainnet} {
		found, err := f.readAll(candidate.Deployment.Contracts())
		if err != nil {
			return devnet, nil, err
		}
		if len(found) > len(scripts) {
			devnet, scripts = candidate, found
		}
	}
	isHeld := func(contract network.Contract) bool { _, held := scripts[contract.Hash]; return held }
	for _, part := range devnet.Deployment.Parts() {
		missing := slices.DeleteFunc(slices.Clone(part), isHeld)
		// Both networks have the first registry, so alone it is the start of a deployment.
		if len(missing) > 0 && (len(missing) < len(part) || len(scripts) == 1) {
			return devnet, nil, fmt.Errorf("it holds only part of a deployment: %s is missing", f.path(missing[0].Hash))
		}
	}
	return devnet, scripts, nil
}

func (f Folder) readAll(contracts []network.Contract) (scriptsByHash, error) {
	scripts := scriptsByHash{}
	for _, contract := range contracts {
		script, found, err := f.read(contract.Hash)
		if err != nil {
			return nil, err
		} else if found {
			scripts[contract.Hash] = script
		}
	}
	return scripts, nil
}

// publishReferences puts each script where its contract says, at an address whose
// key nobody has.
func (g *Genesis) publishReferences(scripts scriptsByHash) {
	for _, contract := range g.Network.Deployment.Contracts() {
		if script, found := scripts[contract.Hash]; found && !contract.Reference.TxHash.IsZero() {
			g.add(contract.Reference, cardano.Output{Address: cardano.EnterpriseAddress(cardano.Hash28{}), Value: cardano.NewValue(100 * ap3x), Script: &script})
		}
	}
}

func (g *Genesis) deployIdentity() {
	identity := g.Network.Deployment.Identity
	if identity.Registry.IsZero() {
		return
	}
	g.add(identity.Config, cardano.Output{
		Address: cardano.ScriptAddress(identity.ConfigHolder), Datum: wire.Bytes(nil, identity.Arbiter[:]),
		Value: cardano.NewValue(3*ap3x, cardano.Token{Asset: identity.ConfigToken, Quantity: 1}),
	})
}

func (g *Genesis) add(ref cardano.OutRef, output cardano.Output) {
	g.UTxOs = append(g.UTxOs, cardano.UTxO{Ref: ref, Output: output})
}
