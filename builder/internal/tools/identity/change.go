package identity

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// ownRecord opens the arguments of every change to an identity.
type ownRecord struct {
	buildArguments
	DID records.DID `json:"did"`
}

func (o ownRecord) record() ownRecord { return o }

// successor is overridden by the changes that can name one.
func (ownRecord) successor() records.DID { return records.DID{} }

// change is a plan that spends an identity and writes it again.
type change struct {
	*plan
	agent *Agent
	// next starts as a copy of the record, and coin as its deposit.
	next     records.Identity
	coin     amount.Lovelace
	redeemer records.IdentityRedeemer
}

// changeArguments are the arguments of one of the registry's actions.
type changeArguments interface {
	record() ownRecord
	successor() records.DID
	apply(*change) error
}

// changeTool makes the tool for one of the registry's actions.
func changeTool[In changeArguments](t tools, action records.IdentityAction, spec tool.Spec) tool.Tool {
	return tool.New(spec, func(ctx context.Context, in In) (built, error) {
		own := in.record()
		return t.build(ctx, request{buildArguments: own.buildArguments, wanted: Wanted{Agents: idsOf(own.DID, in.successor())}}, func(p *plan) error {
			c, err := p.change(own.DID, action)
			if err != nil {
				return err
			}
			if err := in.apply(c); err != nil {
				return err
			}
			if err := p.admit(c.next); err != nil {
				return err
			}
			p.spend(c.agent.Place, records.Encode(c.redeemer))
			p.putAgain(c.agent.Place, records.Encode(c.next), c.coin)
			return nil
		})
	})
}

func (p *plan) change(did records.DID, action records.IdentityAction) (*change, error) {
	agent, err := p.Named(did)
	if err != nil {
		return nil, err
	}
	switch hasEnded, needsEnded := agent.Status.Standing.HasEnded(), action == records.Reclaim || action == records.SetSuccessor; {
	case hasEnded && !needsEnded:
		return nil, fault.New(CodeWrongState, "%s is %s, which is final. Only its deposit can be reclaimed, and a successor named.", agent.DID(), agent.Status.Standing)
	case needsEnded && !hasEnded:
		return nil, fault.New(CodeWrongState, "%s is neither retired nor revoked. vector_build_identity_retire ends it, and can also do this.", agent.DID())
	}
	p.id = agent.ID
	c := &change{plan: p, agent: agent, next: agent.Identity, coin: agent.UTxO.Value.Coin, redeemer: records.IdentityRedeemer{Action: action}}
	c.next.Keys, c.next.Parties = slices.Clone(agent.Keys), slices.Clone(agent.Parties)
	return c, nil
}

func (c *change) controllerSigns() { c.signs(c.agent.Controller.Hash(), "controller") }

// actedBy has the controller act, or a party with the right, and returns who did.
func (c *change) actedBy(actor partyChoice, right records.Rights) (records.Signer, error) {
	if actor.isController() {
		c.controllerSigns()
		return records.Signer{Kind: records.SignerController}, nil
	}
	index, err := c.exercise("actor", actor, right)
	if err != nil {
		return records.Signer{}, err
	}
	c.redeemer.Party = &index
	return c.agent.Parties[index].Signer, nil
}
