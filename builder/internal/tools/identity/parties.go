package identity

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const (
	maxParties      = 8
	maxOrganisation = 64
	// notice is how long before a party can be removed unasked, or a recovery completed.
	notice = 7 * day
)

// who names a party, since no two have the same role and signer.
type who struct {
	Role   roleName   `json:"role"`
	Signer signerName `json:"signer"`
}

func (p *plan) indexOf(parties []records.Party, w who) int {
	return slices.IndexFunc(parties, func(party records.Party) bool {
		return party.Role == w.Role.Role && party.Signer == w.Signer.in(p.Records)
	})
}

type partyArgument struct {
	who
	Organisation string   `json:"organisation,omitzero"`
	NotBefore    *moment  `json:"not_before,omitzero"`
	NotAfter     *moment  `json:"not_after,omitzero"`
	Rights       []string `json:"rights,omitzero"`
}

func (p *plan) addParties(identity *records.Identity, field string, arguments []partyArgument) (err error) {
	for i, argument := range arguments {
		field := item(field, i)
		if p.indexOf(identity.Parties, argument.who) >= 0 {
			return fault.Invalid(field, "there is a party with this role and signer already.")
		}
		party := records.Party{Role: argument.Role.Role, Signer: argument.Signer.in(p.Records), NotBefore: argument.NotBefore.or(p.Lo), NotAfter: argument.NotAfter.timestamp()}
		party.Rights = party.Role.MostRights()
		if party.Organisation, err = optionalText(field+".organisation", argument.Organisation, maxOrganisation); err != nil {
			return err
		}
		if err := p.agrees(identity, field, &party, argument.Rights); err != nil {
			return err
		}
		identity.Parties = append(identity.Parties, party)
	}
	return nil
}

// agrees gives a new or changed party any rights that are named, checks its terms and
// asks for its signature.
func (p *plan) agrees(identity *records.Identity, field string, party *records.Party, rights []string) (err error) {
	if rights != nil {
		if party.Rights, err = setOf(field+".rights", records.RightNames, rights); err != nil {
			return err
		}
	}
	switch most := party.Role.MostRights(); {
	case party.Rights&^most != 0:
		return fault.Invalid(field+".rights", "a %s party can have only [%s].", party.Role, strings.Join(records.RightNames.In(most), ", "))
	case party.Signer.Kind != records.SignerKey && party.Role > records.Responsible:
		return fault.Invalid(field+".signer", "a %s party must be a key.", party.Role)
	case party.NotAfter != nil && *party.NotAfter <= party.NotBefore:
		return fault.Invalid(field+".not_after", "is %s, and must be after not_before, %s.", kit.When(*party.NotAfter), kit.When(party.NotBefore))
	}
	return p.signsFor(identity, field, party.Signer, roleOf(*party))
}

func roleOf(party records.Party) ledger.Role {
	return ledger.Role(strings.ToLower(party.Role.String()) + " party")
}

// signsFor requires the signature of the key behind a party or a hold.
func (p *plan) signsFor(identity *records.Identity, field string, signer records.Signer, role ledger.Role) error {
	switch signer.Kind {
	case records.SignerKey:
		p.signs(signer.Hash, role)
	case records.SignerController:
		p.signs(identity.Controller.Hash(), role)
	case records.SignerScript:
		return fault.Invalid(field, "this needs the consent of the dispute module's script (module1), which this builder does not run. A module1 party can still be removed after notice.")
	}
	return nil
}

func isGuardian(party records.Party) bool { return party.Rights&records.MayRecover != 0 }

// guardians counts those who could take part in a recovery, now or later.
func (p *plan) guardians(parties []records.Party) (count int64) {
	for _, party := range parties {
		if isGuardian(party) && (party.NotAfter == nil || *party.NotAfter >= p.Hi) {
			count++
		}
	}
	return count
}

func (p *plan) checkThreshold(identity records.Identity) error {
	if count := p.guardians(identity.Parties); identity.GuardianThreshold > count {
		return fault.Invalid("guardian_threshold", "would be %d, but the agent would have only %d guardians.", identity.GuardianThreshold, count)
	}
	return nil
}

// partyChoice picks one of a record's parties: by its place, or by its signer and,
// where that is not enough, its role.
type partyChoice struct {
	Index  *int        `json:"party_index,omitzero" min:"0"`
	Role   *roleName   `json:"role,omitzero"`
	Signer *signerName `json:"signer,omitzero"`
}

// Expand reads an index, "controller" or a key.
func (c *partyChoice) Expand(text []byte) error {
	if index, err := strconv.ParseUint(string(text), 10, 8); err == nil && len(text) <= 3 {
		c.Index = new(int(index))
		return nil
	}
	c.Signer = new(signerName)
	if c.Signer.UnmarshalText(text) != nil {
		return errors.New(`must be a party's index, its key, or "controller"`)
	}
	return nil
}

func (c partyChoice) isController() bool {
	return c.Index == nil && c.Role == nil && (c.Signer == nil || c.Signer.kind == records.SignerController)
}

// exercise finds the chosen party, checks that it has the right now, and requires its signature.
func (c *change) exercise(field string, choice partyChoice, right records.Rights) (int64, error) {
	var chosen []int64
	for i, party := range c.agent.Parties {
		if (choice.Index == nil || *choice.Index == i) && (choice.Role == nil || choice.Role.Role == party.Role) &&
			(choice.Signer == nil || choice.Signer.in(c.Records) == party.Signer) && party.Rights&right != 0 && party.Covers(c.Span) {
			chosen = append(chosen, int64(i))
		}
	}
	// One signer's parties are interchangeable, but a role alone may be several people.
	switch {
	case len(chosen) == 0:
		return 0, fault.New(CodeNotAuthorised, "%s: names no party of %s that has the %s right from %s to %s. vector_resolve_did lists the parties.",
			field, c.agent.DID(), records.RightNames.Of(right), kit.When(c.Lo), kit.When(c.Hi))
	case len(chosen) > 1 && choice.Signer == nil:
		return 0, fault.Invalid(field, "could be any of the parties %v. Give its signer too.", chosen)
	}
	party := c.agent.Parties[chosen[0]]
	return chosen[0], c.signsFor(&c.agent.Identity, field, party.Signer, roleOf(party))
}
