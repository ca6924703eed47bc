package registry

import (
	"context"
	"fmt"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// ownAgent opens the arguments of what only an agent's owner can do.
type ownAgent struct {
	kit.Payer
	agentArgument
}

func (t tools) findOwn(ctx context.Context, in ownAgent) (*view.Snapshot, Agent, error) {
	deployment, err := t.Deployment(ctx)
	if err != nil {
		return nil, Agent{}, err
	}
	did, err := in.Agent.In(deployment.Registry)
	if err != nil {
		return nil, Agent{}, fault.Invalid("agent_id", "%v.", err)
	}
	snapshot, agent, err := Find(ctx, t.Kit, t.directory, did, in.Query())
	if err == nil {
		err = agent.CheckOwner(in.Payer)
	}
	return snapshot, agent, err
}

// rewrite spends the agent's output and returns it with the agent's present profile and owner.
func (t tools) rewrite(ctx context.Context, snapshot *view.Snapshot, payer kit.Payer, agent Agent, summary string) (builtChange, error) {
	record := agent.record(snapshot)
	if topUp := record.Value.Coin - agent.UTxO.Value.Coin; topUp > 0 {
		summary += fmt.Sprintf(" The larger record adds %s to the deposit.", topUp)
	}
	return t.change(ctx, snapshot, payer, agent, txbuild.Intent{
		Spends: []txbuild.Spend{{UTxO: agent.UTxO, Redeemer: records.UpdateRedeemer()}}, Outputs: []cardano.Output{record},
	}, summary)
}

type update struct {
	ownAgent
	identity.ProfileFields
}

type builtUpdate struct {
	builtChange
	Fields []string `json:"fields"`
}

func (t tools) update(ctx context.Context, in update) (out builtUpdate, err error) {
	if in.ProfileFields == (identity.ProfileFields{}) {
		return out, fault.Invalid("arguments", "give at least one of name, description, capabilities, framework and endpoint.")
	}
	snapshot, agent, err := t.findOwn(ctx, in.ownAgent)
	if err != nil {
		return out, err
	}
	if out.Fields, err = in.Apply(&agent.Profile, records.AgentLimits); err != nil {
		return out, err
	}
	out.builtChange, err = t.rewrite(ctx, snapshot, in.Payer, agent, "Updates the agent's profile.")
	return out, err
}

func (b builtUpdate) Text() string {
	return b.render(
		kit.Row{Label: "Fields to update", Value: strings.Join(b.Fields, ", ")},
		kit.Row{Label: "Deposit", Value: b.Deposit.String()},
	)
}

type transfer struct {
	ownAgent
	NewOwner cardano.Address `json:"new_owner_address"`
}

type builtTransfer struct {
	builtChange
	Owner    cardano.Address `json:"currentOwner"`
	NewOwner cardano.Address `json:"newOwner"`
}

func (t tools) transfer(ctx context.Context, in transfer) (out builtTransfer, err error) {
	key, isKey := in.NewOwner.PaymentKey()
	if !isKey {
		return out, fault.Invalid("new_owner_address", "must be a wallet's address: only a key can own an agent.")
	}
	snapshot, agent, err := t.findOwn(ctx, in.ownAgent)
	if err != nil {
		return out, err
	}
	if agent.Owner == records.Key(key) {
		return out, fault.Invalid("new_owner_address", "has the payment key that already owns the agent.")
	}
	agent.Owner, out.Owner, out.NewOwner = records.Key(key), in.ChangeAddress, in.NewOwner
	out.builtChange, err = t.rewrite(ctx, snapshot, in.Payer, agent, "Gives the agent and its deposit to the new owner. Only they can give it back.")
	return out, err
}

func (b builtTransfer) Text() string {
	return b.render(
		kit.Row{Label: "Current owner (changeAddress)", Value: b.Owner.String()},
		kit.Row{Label: "New owner", Value: b.NewOwner.String()},
		kit.Row{Label: "Deposit", Value: b.Deposit.String()},
	)
}

type builtRemoval struct{ builtChange }

func (t tools) deregister(ctx context.Context, in ownAgent) (out builtRemoval, err error) {
	snapshot, agent, err := t.findOwn(ctx, in)
	if err != nil {
		return out, err
	}
	out.builtChange, err = t.change(ctx, snapshot, in.Payer, agent, txbuild.Intent{
		Spends: []txbuild.Spend{{UTxO: agent.UTxO, Redeemer: records.DeregisterRedeemer()}},
		Mints:  []txbuild.Mint{{Asset: agent.DID.Asset(), Quantity: -1, Redeemer: records.DeregisterRedeemer()}},
		Refund: agent.UTxO.Value.Coin,
	}, "Removes the agent for good and returns its deposit.")
	return out, err
}

func (b builtRemoval) Text() string {
	return b.render(kit.Row{Label: "Deposit returned on confirmation", Value: b.Deposit.String()})
}
