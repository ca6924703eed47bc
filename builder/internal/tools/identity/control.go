package identity

import (
	"fmt"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// The changes in this file decide who controls an identity.

type handover struct {
	ownRecord
	NewController records.PublicKey `json:"new_controller" doc:"Public key"`
}

func (in handover) apply(c *change) error {
	c.controllerSigns()
	c.handTo(in.NewController)
	return c.newControllerSigns(in.NewController)
}

func (c *change) newControllerSigns(key records.PublicKey) error {
	if key == c.agent.Controller {
		return fault.Invalid("new_controller", "is the controller already.")
	}
	c.signs(key.Hash(), "new controller")
	return nil
}

func (c *change) handTo(controller records.PublicKey) {
	c.next.Controller, c.next.Recovery = controller, nil
	c.next.Epoch++
	c.summary = fmt.Sprintf("Gives the identity, its deposit and its vaults to key %s, and ends its subagents. Only that key can give it back.", controller.Hash())
	if indexOfKey(c.agent.Keys, c.agent.Controller.Hash()) >= 0 {
		c.summary += " The old controller is still a listed key, and can sign for the agent until vector_build_identity_update removes it."
	}
}

type subagentsEnd struct{ ownRecord }

func (subagentsEnd) apply(c *change) error { //nolint:unparam // changeArguments sets the signature
	c.controllerSigns()
	c.next.Epoch++
	c.summary = "Ends every subagent of the identity, for good."
	return nil
}

// guardianChoice is a party's index or its key.
type guardianChoice struct{ choice partyChoice }

func (g *guardianChoice) UnmarshalText(text []byte) error { return g.choice.Expand(text) }

type byGuardians struct {
	Guardians []guardianChoice `json:"guardians" doc:"Their keys, or their indexes among the parties" min:"1" max:"8"`
}

func (in byGuardians) sign(c *change) error {
	for i, guardian := range in.Guardians {
		index, err := c.exercise(item("guardians", i), guardian.choice, records.MayRecover)
		if err != nil {
			return err
		} else if slices.Contains(c.redeemer.Guardians, index) {
			return fault.Invalid(item("guardians", i), "is named twice.")
		}
		c.redeemer.Guardians = append(c.redeemer.Guardians, index)
	}
	if int64(len(in.Guardians)) < c.agent.GuardianThreshold {
		return fault.New(CodeNotAuthorised, "guardians: this takes %d of them, not %d.", c.agent.GuardianThreshold, len(in.Guardians))
	}
	return nil
}

type recoveryStart struct {
	handover
	byGuardians
}

func (in recoveryStart) apply(c *change) error {
	if pending := c.agent.Recovery; pending != nil {
		return fault.New(CodeWrongState, "a recovery to key %s is pending already. Complete it or cancel it first.", pending.NewController.Hash())
	} else if c.agent.GuardianThreshold == 0 {
		return fault.New(CodeWrongState, "recovery is off for %s: its guardian_threshold is 0.", c.agent.DID())
	}
	if err := in.sign(c); err != nil {
		return err
	}
	c.next.Recovery = &records.Recovery{NewController: in.NewController, EffectiveAfter: c.Hi + notice}
	c.summary = fmt.Sprintf("Starts a recovery. From %s, vector_build_identity_recovery_complete gives the identity to key %s.",
		kit.When(usableFrom(c.Hi+notice)), in.NewController.Hash())
	return c.newControllerSigns(in.NewController)
}

// usableFrom is when a build's interval first opens at or after a moment.
func usableFrom(t records.Timestamp) records.Timestamp {
	return t + records.Timestamp(kit.Backdating/time.Millisecond)
}

func (c *change) checkRecovering() error {
	if c.agent.Recovery == nil {
		return fault.New(CodeWrongState, "no recovery of %s is pending.", c.agent.DID())
	}
	return nil
}

type recoveryCancel struct {
	ownRecord
	byGuardians
}

func (in recoveryCancel) apply(c *change) error {
	if err := c.checkRecovering(); err != nil {
		return err
	}
	c.next.Recovery, c.summary = nil, "Cancels the pending recovery."
	return in.sign(c)
}

type recoveryComplete struct{ ownRecord }

func (recoveryComplete) apply(c *change) error {
	if err := c.checkRecovering(); err != nil {
		return err
	}
	if due := c.agent.Recovery.EffectiveAfter; due > c.Lo {
		return fault.New(CodeWrongState, "the recovery can be completed from %s.", kit.When(usableFrom(due)))
	}
	c.handTo(c.agent.Recovery.NewController)
	return nil
}
