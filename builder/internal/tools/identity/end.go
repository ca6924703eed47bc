package identity

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// The changes in this file end an identity, or concern one that has ended.

// ending opens the arguments of a change that can name a successor.
type ending struct {
	ownRecord
	Successor records.DID `json:"successor,omitzero" doc:"A live root agent, whose controller signs too"`
}

func (e ending) successor() records.DID { return e.Successor }

// nameSuccessor records the agent that takes this one's place, if one is given.
func (c *change) nameSuccessor(did records.DID) error {
	if did.IsZero() {
		return nil
	}
	heir, err := c.Named(did)
	if err != nil {
		return err
	} else if heir.ID == c.agent.ID || heir.Parent != nil || heir.Status.Standing.HasEnded() {
		return fault.Invalid("successor", "must be another agent that is no subagent, and has not ended.")
	}
	c.reads(heir.UTxO)
	c.signs(heir.Controller.Hash(), "successor's controller")
	c.next.Status.Successor = &heir.ID
	c.summary += fmt.Sprintf(" Its successor is %s, for good.", heir.DID())
	return nil
}

type retirement struct {
	ending
	TakeDeposit bool `json:"take_deposit" default:"true"`
}

func (in retirement) apply(c *change) error {
	c.controllerSigns()
	c.next = c.agent.Tombstone(records.IdentityStatus{Standing: records.Retired, At: c.Lo})
	c.summary = "Retires the agent and its subagents. This cannot be undone."
	if in.TakeDeposit {
		c.coin = 0 // all but the ledger's minimum
	}
	return c.nameSuccessor(in.Successor)
}

type revocation struct {
	ending
	byActor
	Reason      string  `json:"reason" doc:"unspecified, keyCompromise, affiliationChanged, superseded, cessationOfOperation, privilegeWithdrawn or legalOrder"`
	InvalidFrom *moment `json:"invalid_from,omitzero" doc:"Voids the agent's signatures from then on. Required for keyCompromise"`
}

func (in revocation) apply(c *change) (err error) {
	status := records.IdentityStatus{Standing: records.Revoked, At: c.Lo, InvalidFrom: in.InvalidFrom.timestamp()}
	if status.Reason, err = lookUp("reason", records.RevokeReasons, in.Reason); err != nil {
		return err
	}
	if status.By, err = c.actedBy(in.Actor, records.MayRevoke); err != nil {
		return err
	}
	switch from, earliest := status.InvalidFrom, c.agent.CreatedAt-hour; {
	case from == nil && status.Reason == records.KeyCompromise:
		return fault.Invalid("invalid_from", "is required for keyCompromise: give the earliest time at which the key may have been taken, from %s to %s.", kit.When(earliest), kit.When(c.Lo))
	case from != nil && (*from < earliest || *from > c.Lo):
		return fault.Invalid("invalid_from", "must be from %s to %s.", kit.When(earliest), kit.When(c.Lo))
	case !in.Successor.IsZero() && !in.Actor.isController():
		return fault.Invalid("successor", "only the controller names one. It can do so afterwards, with vector_build_identity_set_successor.")
	}
	c.next = c.agent.Tombstone(status)
	c.summary = "Revokes the agent and its subagents. This cannot be undone. The controller can then reclaim the deposit."
	if status.InvalidFrom != nil {
		c.summary += fmt.Sprintf(" Its signatures and attestations since %s become void.", kit.When(*status.InvalidFrom))
	}
	return c.nameSuccessor(in.Successor)
}

type reclamation struct{ ownRecord }

func (reclamation) apply(c *change) error {
	if least := c.Params.MinCoin(c.agent.UTxO.Output); c.coin <= least {
		return fault.New(CodeWrongState, "the record holds only the %s that stay in it for ever.", c.coin)
	}
	c.controllerSigns()
	c.coin, c.summary = 0, "Reclaims the ended agent's deposit."
	return nil
}

type succession struct {
	ownRecord
	Successor records.DID `json:"successor" doc:"A live root agent, whose controller signs too"`
}

func (in succession) successor() records.DID { return in.Successor }

func (in succession) apply(c *change) error {
	if named := c.agent.Status.Successor; named != nil {
		return fault.New(CodeWrongState, "the agent's successor is %s already, and cannot be changed.", records.Canonical(*named))
	} else if in.Successor.IsZero() {
		return fault.Invalid("successor", "is required.")
	}
	c.controllerSigns()
	c.summary = "Amends the ended agent's record."
	return c.nameSuccessor(in.Successor)
}
