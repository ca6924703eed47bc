package identity

import (
	"context"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// newIdentity is what a new identity starts with, whether registered or adopted.
type newIdentity struct {
	buildArguments
	Controller records.PublicKey `json:"controller" doc:"Public key"`
	ProfileFields
	Keys      []keyArgument   `json:"keys,omitzero"`
	Parties   []partyArgument `json:"parties,omitzero"`
	Threshold *int64          `json:"guardian_threshold,omitzero" min:"0"`
	Deposit   *amount.AP3X    `json:"deposit,omitzero"`
}

type registration struct {
	newIdentity
	Name   string      `json:"name"`
	Parent records.DID `json:"parent,omitzero"`
}

func (t tools) register(ctx context.Context, in registration) (built, error) {
	in.ProfileFields.Name = &in.Name
	return t.build(ctx, request{buildArguments: in.buildArguments, wanted: Wanted{Agents: idsOf(in.Parent)}}, func(p *plan) (err error) {
		var identity records.Identity
		p.summary = "Registers an identity"
		if !in.Parent.IsZero() {
			if identity.Lineage, err = p.descendFrom(in.Parent); err != nil {
				return err
			}
			p.summary = "Registers a subagent of " + records.Canonical(in.Parent.Name).String()
		}
		if err := p.mintFromSeed(records.IdentityDeposit); err != nil {
			return err
		}
		return p.create(identity, in.newIdentity)
	})
}

func (p *plan) descendFrom(did records.DID) (*records.Lineage, error) {
	parent, err := p.Named(did)
	if err != nil {
		return nil, err
	}
	depth := int64(len(parent.References()))
	if depth > maxDepth {
		return nil, fault.Invalid("parent", "is itself %d levels below its root, which is as deep as subagents go.", maxDepth)
	}
	p.signs(parent.Controller.Hash(), "parent's controller")
	return &records.Lineage{Parent: parent.ID, ParentEpoch: parent.Epoch, Depth: depth}, p.relyOn(parent)
}

// create completes a new identity and writes it. Unless the caller says otherwise, the
// controller alone signs for the agent and answers for it.
func (p *plan) create(identity records.Identity, in newIdentity) error {
	identity.Controller, identity.CreatedAt = in.Controller, p.Hi
	p.signs(in.Controller.Hash(), "controller")
	if _, err := in.Apply(&identity.Profile, records.IdentityLimits); err != nil {
		return err
	}
	if in.Keys == nil {
		in.Keys = []keyArgument{{Key: in.Controller[:], Purposes: []string{"authentication", "assertion", "transaction"}}}
	}
	if err := p.addKeys(&identity, "keys", in.Keys); err != nil {
		return err
	}
	if !slices.ContainsFunc(in.Parties, func(party partyArgument) bool { return party.Role.Role == records.Accountable }) {
		in.Parties = append(in.Parties, partyArgument{who: who{Signer: signerName{kind: records.SignerController}}})
	}
	if err := p.addParties(&identity, "parties", in.Parties); err != nil {
		return err
	}
	if !isAccountedFor(identity.Parties, p.Span) {
		return fault.Invalid("parties", "an Accountable party must cover the whole of %s to %s.", kit.When(p.Lo), kit.When(p.Hi))
	}
	if guardians := p.guardians(identity.Parties); in.Threshold != nil {
		identity.GuardianThreshold = *in.Threshold
	} else if guardians > 0 {
		identity.GuardianThreshold = guardians/2 + 1
	}
	if err := p.checkThreshold(identity); err != nil {
		return err
	}
	deposit, err := depositOf(in.Deposit, records.IdentityDeposit, records.IdentityDeposit)
	if err != nil {
		return err
	}
	if err := p.admit(identity); err != nil {
		return err
	}
	p.put(records.Encode(identity), deposit)
	p.summary += fmt.Sprintf(", locking %s, most of which returns when it is retired. Its profile is public for ever.%s", p.deposit, p.describeRecovery(identity))
	return nil
}

func (p *plan) describeRecovery(identity records.Identity) string {
	switch guardians := p.guardians(identity.Parties); {
	case guardians == 0:
		return ""
	case identity.GuardianThreshold == 0:
		return " Its guardians can do nothing while guardian_threshold is 0."
	default:
		return fmt.Sprintf(" Any %d of its %d guardians can replace the controller, after 7 days.", identity.GuardianThreshold, guardians)
	}
}

// admit checks what the registry wants of every record, and gives it what it must read.
func (p *plan) admit(identity records.Identity) error {
	switch capabilities := slices.Sorted(slices.Values(identity.Capabilities)); {
	case identity.Name == "":
		return fault.Invalid("name", "must not be empty.")
	case slices.Contains(capabilities, "") || len(slices.Compact(capabilities)) < len(identity.Capabilities):
		return fault.Invalid("capabilities", "must not hold a blank item, or one twice.")
	case identity.Lineage != nil && identity.Endpoint != "":
		return fault.Invalid("endpoint", "a subagent has none: it is reached through its root.")
	case len(identity.Keys) > maxKeys:
		return fault.Invalid("keys", "the agent would have %d; the most is %d.", len(identity.Keys), maxKeys)
	case len(identity.Parties) > maxParties:
		return fault.Invalid("parties", "the agent would have %d; the most is %d.", len(identity.Parties), maxParties)
	}
	if slices.ContainsFunc(identity.Parties, func(party records.Party) bool { return party.Signer.Kind == records.SignerScript }) {
		return p.readConfig(p.Deployment.Identity.Config)
	}
	return nil
}

func (p *plan) readConfig(ref cardano.OutRef) error {
	config, exists := p.Get(ref)
	if !exists {
		return fault.New(CodeBadRecord, "the node does not have the registry's configuration, %s.", ref)
	}
	p.reads(config)
	return nil
}
