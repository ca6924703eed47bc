package registry

import (
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

type registration struct {
	kit.Payer
	Name         string   `json:"name"`
	Description  string   `json:"description"`
	Capabilities []string `json:"capabilities"`
	Framework    string   `json:"framework"`
	Endpoint     string   `json:"endpoint" doc:"URL, or empty"`
}

// builtChange is the result of a build that concerns one agent.
type builtChange struct {
	kit.Built
	DID     records.DID     `json:"did"`
	Name    string          `json:"name"`
	Deposit amount.Lovelace `json:"deposit"`
}

func (b builtChange) render(rows ...kit.Row) string {
	return b.Render(append([]kit.Row{{Label: "Agent DID", Value: b.DID.String()}, {Label: "Name", Value: quote(b.Name)}}, rows...)...)
}

type builtRegistration struct {
	builtChange
	Registry cardano.Address `json:"registryAddress"`
}

func (t tools) register(ctx context.Context, in registration) (out builtRegistration, err error) {
	var agent Agent
	fields := identity.ProfileFields{Name: &in.Name, Description: &in.Description, Capabilities: &in.Capabilities, Framework: &in.Framework, Endpoint: &in.Endpoint}
	if _, err := fields.Apply(&agent.Profile, records.AgentLimits); err != nil {
		return out, err
	}
	chain, err := t.KnownNetwork(ctx)
	if err != nil {
		return out, err
	} else if chain.HasReplacedFirstContracts() {
		return out, fault.New(CodeReplaced, "on mainnet this registry has been replaced, and an agent registered in it never resolves. Use vector_build_identity_register.")
	}
	deployment := chain.Deployment
	snapshot, err := t.View(ctx, in.Query())
	if err != nil {
		return out, err
	}
	wallet, err := t.Wallet(ctx, snapshot, in.Payer)
	if err != nil {
		return out, err
	}
	seed, err := wallet.Seed(snapshot.Params, records.AgentDeposit+kit.FeeAndChange)
	if err != nil {
		return out, err
	}
	key, _ := in.Key() // a shared wallet has none, and Build refuses it for lack of collateral
	agent.DID, agent.Owner, agent.RegisteredAt = records.NewDID(deployment.Registry, seed.Ref), records.Key(key), records.At(snapshot.Now())
	out.Registry = cardano.ScriptAddress(deployment.Registry)
	agent.UTxO = cardano.UTxO{Ref: seed.Ref, Output: cardano.Output{
		Address: out.Registry, Value: cardano.NewValue(records.AgentDeposit, cardano.Token{Asset: agent.DID.Asset(), Quantity: 1}),
	}}
	record := agent.record(snapshot)
	out.builtChange, err = t.change(ctx, snapshot, in.Payer, agent, txbuild.Intent{
		Inputs: []cardano.UTxO{seed}, Outputs: []cardano.Output{record},
		Mints: []txbuild.Mint{{Asset: agent.DID.Asset(), Quantity: 1, Redeemer: records.RegisterRedeemer(seed.Ref)}},
	}, fmt.Sprintf("Registers an agent, locking %s until it is deregistered.", record.Value.Coin))
	return out, err
}

func (b builtRegistration) Text() string {
	return b.render(
		kit.Row{Label: "NFT Asset Name", Value: b.DID.Name.String()},
		kit.Row{Label: "Registry Address", Value: b.Registry.String()},
		kit.Row{Label: "Deposit", Value: b.Deposit.String()},
	)
}

// record is the agent's next output: what it holds now, topped up if the profile needs it.
func (a Agent) record(snapshot *view.Snapshot) cardano.Output {
	return txbuild.AtLeastMinimum(snapshot.Params, cardano.Output{Address: a.UTxO.Address, Value: a.UTxO.Value, Datum: records.Encode(a.Agent)})
}

// change builds an intent that runs the registry's script under the payer's
// signature. The agent's deposit is its refund, or else its first output.
func (t tools) change(ctx context.Context, snapshot *view.Snapshot, payer kit.Payer, agent Agent, intent txbuild.Intent, summary string) (builtChange, error) {
	script, err := t.scripts.Script(ctx, agent.DID.Policy)
	if err != nil {
		return builtChange{}, err
	}
	key, _ := payer.Key() // Build refuses a payer without one
	intent.Scripts, intent.Signers = []cardano.Script{script}, []cardano.Hash28{key}
	built, err := t.Build(ctx, snapshot, payer, intent, summary)
	if err != nil {
		return builtChange{}, err
	}
	t.directory.Expect(network.Deployment{Registry: agent.DID.Policy}, built)
	deposit := intent.Refund
	if deposit == 0 {
		deposit = intent.Outputs[0].Value.Coin
	}
	return builtChange{Built: built, DID: agent.DID, Name: untrusted.Clean(agent.Name, records.MaxName), Deposit: deposit}, nil
}
