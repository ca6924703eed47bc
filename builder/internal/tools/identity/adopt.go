package identity

import (
	"context"
	"sync"

	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

type adoption struct {
	newIdentity
	DID   records.DID      `json:"did"`
	Proof []cardano.Hash32 `json:"proof,omitzero" doc:"Found on the chain unless given" max:"32"`
}

func (t tools) adopt(ctx context.Context, in adoption) (built, error) {
	deployment, err := t.directory.Deployment(ctx)
	if err != nil {
		return built{}, err
	}
	// Both come from the index, so they are fetched while the record is looked up.
	proof := begin(func() ([]cardano.Hash32, error) { return t.proofFor(ctx, deployment, in) })
	script := begin(func() (cardano.Script, error) { return t.directory.scripts.Script(ctx, deployment.Registry) })
	id := idsOf(in.DID)
	return t.build(ctx, request{buildArguments: in.buildArguments, wanted: Wanted{Agents: id, FirstAgents: id}}, func(p *plan) error {
		old, err := p.takeOver(in.DID)
		if err != nil {
			return err
		}
		nodes, err := proof()
		if err != nil {
			return err
		}
		p.mint(p.contract.Hash, 1, records.AdoptRedeemer(nodes))
		firstRegistry, err := script()
		if err != nil {
			return err
		}
		p.intent.Scripts = append(p.intent.Scripts, firstRegistry)
		p.summary = "Moves the agent from the first registry for good, returning " + old.UTxO.Value.Coin.String() + " to its owner, and makes it an identity"
		return p.create(records.Identity{Profile: old.Profile}, in.newIdentity)
	})
}

// begin starts work now, and gives a function that waits for its result.
func begin[T any](work func() (T, error)) func() (T, error) {
	result := sync.OnceValues(work)
	go result() //nolint:errcheck // the caller's own call returns the error
	return result
}

// takeOver deregisters an agent from the first registry.
func (p *plan) takeOver(did records.DID) (FirstAgent, error) {
	if err := p.checkForm(did); err != nil {
		return FirstAgent{}, err
	}
	old, err := p.FirstAgent(did.Name)
	if err != nil {
		return old, err
	} else if old.Owner.IsScript {
		return old, fault.New(CodeBadRecord, "agent %s names a script as its owner, so nobody can sign for it.", did)
	}
	p.spend(old.Place, records.DeregisterRedeemer())
	p.mint(p.Deployment.Registry, -1, records.DeregisterRedeemer())
	p.signs(old.Owner.Hash, "owner in the first registry")
	// The first registry wants its deposit returned to the owner in one output.
	refund := cardano.Output{Address: cardano.EnterpriseAddress(old.Owner.Hash), Value: cardano.NewValue(old.UTxO.Value.Coin)}
	if old.Owner.Hash == p.payerKey() {
		refund.Address = p.wallet.Address
	}
	p.intent.Outputs = append(p.intent.Outputs, txbuild.AtLeastMinimum(p.Params, refund))
	return old, nil
}

func (t tools) proofFor(ctx context.Context, deployment network.Deployment, in adoption) ([]cardano.Hash32, error) {
	if in.Proof != nil {
		if root := deployment.Identity.Allowlist.Root; !root.IsZero() && rootOf(in.DID.Name, in.Proof) != root {
			return nil, fault.Invalid("proof", "does not lead from this identifier to the allowlist's root, %s. Leave it out, and it is found on the chain.", root)
		}
		return in.Proof, nil
	}
	return t.allowlist.proof(ctx, t.Kit, deployment, in.DID.Name)
}
