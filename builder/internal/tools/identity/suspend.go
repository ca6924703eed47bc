package identity

import (
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const (
	maxHoldDays = 30
	maxHolds    = 10
)

// byActor is who suspends or revokes.
type byActor struct {
	Actor partyChoice `json:"actor,omitzero" doc:"The party that acts, if not the controller"`
}

type suspension struct {
	ownRecord
	byActor
	Reason string  `json:"reason" default:"hold" doc:"Or unspecified, privilegeWithdrawn, legalOrder, providerWithdrawn, securityInvestigation"`
	Days   *int64  `json:"days,omitzero" min:"1" max:"30" doc:"30 unless this or until is given"`
	Until  *moment `json:"until,omitzero"`
}

func (in suspension) apply(c *change) (err error) {
	latest := c.Lo + maxHoldDays*day
	hold := records.Hold{Since: c.Lo, Until: in.Until.or(latest)}
	switch {
	case in.Days != nil && in.Until != nil:
		return fault.Invalid("until", "give it or days, not both.")
	case in.Days != nil:
		hold.Until = c.Lo + records.Timestamp(*in.Days)*day
	case hold.Until <= c.Hi || hold.Until > latest:
		return fault.Invalid("until", "must be after %s, when this transaction expires, and no later than %s.", kit.When(c.Hi), kit.When(latest))
	}
	if hold.Reason, err = lookUp("reason", records.SuspendReasons, in.Reason); err != nil {
		return err
	}
	if hold.By, err = c.actedBy(in.Actor, records.MaySuspend); err != nil {
		return err
	}
	c.next.Status = records.IdentityStatus{Standing: records.Suspended, Holds: append(c.holdsBeside(hold.By), hold)}
	if len(c.next.Status.Holds) > maxHolds {
		return fault.New(CodeWrongState, "the agent has %d holds already, which is the most.", maxHolds)
	}
	c.summary = fmt.Sprintf("Suspends the agent, its subagents and its delegations until %s, unless the same actor lifts the hold sooner.", kit.When(hold.Until))
	return nil
}

// holdsBeside gives the holds that the validator keeps when an author acts: those of
// others that have not run out, and whose key is still a party.
func (c *change) holdsBeside(author records.Signer) []records.Hold {
	return slices.DeleteFunc(slices.Clone(c.agent.Status.Holds), func(hold records.Hold) bool {
		isListed := slices.ContainsFunc(c.agent.Parties, func(party records.Party) bool { return party.Signer == hold.By })
		return hold.By == author || hold.Until <= c.Lo || hold.By.Kind == records.SignerKey && !isListed
	})
}

type resumption struct {
	ownRecord
	Author signerName `json:"author" default:"controller" doc:"Whose hold to lift: controller, or a key"`
}

func (in resumption) apply(c *change) error {
	author := in.Author.in(c.Records)
	if !slices.ContainsFunc(c.agent.Status.Holds, func(hold records.Hold) bool { return hold.By == author }) {
		return fault.New(CodeWrongState, "%s has no hold by %s. Only a hold's author lifts it; vector_resolve_did lists the holds.", c.agent.DID(), author)
	}
	c.redeemer.Author, c.next.Status, c.summary = author, records.IdentityStatus{}, "Lifts the hold."
	if others := c.holdsBeside(author); len(others) > 0 {
		c.next.Status = records.IdentityStatus{Standing: records.Suspended, Holds: others}
		c.summary += fmt.Sprintf(" The agent stays suspended by %d more.", len(others))
	}
	return c.signsFor(&c.next, "author", author, "author of the hold")
}
