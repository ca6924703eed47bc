package identity

import (
	"fmt"
	"math"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// Agent is an identity with its ancestors.
type Agent struct {
	Place
	records.Identity
	// Parent is nil for a root.
	Parent *Agent
}

// DID is the canonical form.
func (a *Agent) DID() records.DID { return records.Canonical(a.ID) }

// References lists the outputs that a validator reads to judge the agent's standing.
func (a *Agent) References() []cardano.UTxO {
	var utxos []cardano.UTxO
	for ; a != nil; a = a.Parent {
		utxos = append(utxos, a.UTxO)
	}
	return utxos
}

// Standing is the status that validators give the agent over a span. Unless that is
// active, why completes "it is suspended: …".
func (a *Agent) Standing(span records.Span) (standing records.Standing, why string) {
	switch a.Status.Standing {
	case records.Revoked:
		return records.Revoked, fmt.Sprintf("ended by %s at %s, for reason %s", a.Status.By, kit.When(a.Status.At), a.Status.Reason)
	case records.Retired:
		return records.Retired, fmt.Sprintf("ended by its controller at %s", kit.When(a.Status.At))
	default:
	}
	if a.Parent != nil {
		if a.Parent.Epoch > a.Lineage.ParentEpoch {
			return records.Revoked, fmt.Sprintf("its parent %s ended its subagents or changed controller", a.Parent.DID())
		}
		if standing, _ := a.Parent.Standing(span); standing != records.Active {
			return standing, fmt.Sprintf("so is its parent %s", a.Parent.DID())
		}
	}
	for _, hold := range a.Status.Holds {
		if hold.Until > span.Lo {
			return records.Suspended, fmt.Sprintf("held by %s until %s, for reason %s", hold.By, kit.When(hold.Until), hold.Reason)
		}
	}
	if !isAccountedFor(a.Parties, span) {
		return records.Suspended, "no Accountable party covers that time"
	}
	return records.Active, ""
}

// StaysActive reports whether the agent is active from a time on, until its own record changes.
func (a *Agent) StaysActive(from records.Timestamp) bool {
	standing, _ := a.Standing(records.Span{Lo: from, Hi: math.MaxInt64})
	return a.Parent == nil && standing == records.Active
}

func isAccountedFor(parties []records.Party, span records.Span) bool {
	return slices.ContainsFunc(parties, func(party records.Party) bool { return party.Role == records.Accountable && party.Covers(span) })
}

// CheckActive refuses an agent that is not active throughout the span.
func (a *Agent) CheckActive(span records.Span) error {
	if standing, why := a.Standing(span); standing != records.Active {
		return fault.New(CodeNotActive, "agent %s is %s: %s.", a.DID(), standing, why)
	}
	return nil
}

// CheckActs refuses a key that is neither the controller nor listed for the purpose.
func (a *Agent) CheckActs(key cardano.Hash28, purpose records.Purposes) error {
	if key == a.Controller.Hash() {
		return nil
	}
	return a.CheckLists(key, purpose)
}

// CheckLists refuses a key that the record does not list for the purpose, even the controller.
func (a *Agent) CheckLists(key cardano.Hash28, purpose records.Purposes) error {
	if !a.Lists(key, purpose) {
		return fault.New(CodeNotAuthorised, "agent %s does not list key %s for %s. Its controller can add the key with vector_build_identity_update.",
			a.DID(), key, records.PurposeNames.Of(purpose))
	}
	return nil
}

// InvalidFrom is the earliest moment from which the agent's or an ancestor's revocation
// voids its signatures.
func (a *Agent) InvalidFrom() (earliest records.Timestamp, isVoided bool) {
	for ; a != nil; a = a.Parent {
		if from := a.Status.InvalidFrom; from != nil && (!isVoided || *from < earliest) {
			earliest, isVoided = *from, true
		}
	}
	return earliest, isVoided
}
