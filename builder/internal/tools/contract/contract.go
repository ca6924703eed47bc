// Package contract offers the tools that read a caller's blueprint, lock funds at its
// script, publish that script and spend from it, and the one that makes a shared wallet.
package contract

import (
	"github.com/vectormcp/vector-mcp/builder/internal/tools/compose"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type tools struct{ *kit.Kit }

// Tools lists the family.
func Tools(k *kit.Kit) []tool.Tool {
	t := tools{k}
	read := kit.Spec("vector_read_blueprint", "Read a blueprint", "Failed to read blueprint",
		"List the validators of a CIP-57 blueprint (its path, or its JSON) with their types. With validator and parameters, apply them and give the hash and address; the hash then names the script in any build.")
	shared := kit.Spec("vector_make_shared_wallet", "Make a shared wallet", "Failed to make shared wallet",
		"Give the address of a wallet that needs some of several keys to sign. Use it as changeAddress to pay from it. The same keys and number always give the same address.")
	everyday := []tool.Tool{
		tool.New(kit.BuildSpec("vector_build_deploy_contract", "Build a contract's deployment", "Failed to build contract deployment",
			"Build a first lock at a Plutus script's address, or publish the script for use by reference."), t.deploy),
		tool.New(kit.BuildSpec("vector_build_interact_contract", "Build a contract call", "Failed to build contract interaction",
			"Build a lock at, or spend from, a Plutus script. Datums and redeemers are JSON by the blueprint's field names, cardano-cli JSON or CBOR hex; d87980 by default."), t.interact),
	}
	return append(everyday, kit.Optional(tool.New(read, t.readBlueprint), tool.New(shared, t.makeSharedWallet))...)
}

type action string

const (
	lock    action = "lock"
	spend   action = "spend"
	publish action = "publish"
)

type built struct {
	kit.Built
	Action     action          `json:"action"`
	Address    cardano.Address `json:"scriptAddress"`
	ScriptHash cardano.Hash28  `json:"scriptHash"`
	ScriptType string          `json:"scriptType"`
	Lovelace   amount.Lovelace `json:"lovelace"`
	UTxO       cardano.OutRef  `json:"utxo,omitzero" doc:"The locked or published output"`
	DatumHash  cardano.Hash32  `json:"datumHash,omitzero" doc:"Set if only the hash goes on chain"`
}

func newBuilt(done action, script compose.Script) built {
	return built{Action: done, Address: cardano.ScriptAddress(script.Hash), ScriptHash: script.Hash, ScriptType: script.Language.String()}
}

func (b built) Text() string {
	rows := []kit.Row{
		{Label: "Action", Value: string(b.Action)},
		{Label: "Script Address", Value: b.Address.String()},
		{Label: "Script Hash", Value: b.ScriptHash.String()},
		{Label: "Script Type", Value: b.ScriptType},
	}
	if b.Action != spend {
		rows = append(rows, kit.Row{Label: "UTxO", Value: b.UTxO.String()})
	}
	if !b.DatumHash.IsZero() {
		rows = append(rows, kit.Row{Label: "Datum Hash", Value: b.DatumHash.String()})
	}
	return b.Render(rows...)
}
