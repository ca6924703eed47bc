package identity

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

type update struct {
	ownRecord
	ProfileFields
	AddKeys       []keyArgument   `json:"add_keys,omitzero" doc:"purposes: authentication, assertion, transaction, delegation"`
	RemoveKeys    []keyName       `json:"remove_keys,omitzero"`
	AddParties    []partyArgument `json:"add_parties,omitzero" doc:"role: Accountable, Responsible, Provider, Distributor, Guardian. signer: a key, or controller. rights: suspend, revoke, recover"`
	ChangeParties []partyChange   `json:"change_parties,omitzero" doc:"null removes organisation, not_after or removal_after"`
	RemoveParties []who           `json:"remove_parties,omitzero"`
	Announce      []partyNotice   `json:"announce_party_removal,omitzero" doc:"Lets a party be removed unasked, 7 days or more later"`
	Threshold     *int64          `json:"guardian_threshold,omitzero" min:"0"`
	Deposit       *amount.AP3X    `json:"deposit,omitzero"`
}

func (in update) apply(c *change) error {
	c.controllerSigns()
	changed, err := in.Apply(&c.next.Profile, records.IdentityLimits)
	if err != nil {
		return err
	}
	if err := in.applyToKeys(c); err != nil {
		return err
	}
	if err := in.applyToParties(c); err != nil {
		return err
	}
	if c.coin, err = depositOf(in.Deposit, c.coin, records.IdentityDeposit); err != nil {
		return err
	}
	if c.coin == c.agent.UTxO.Value.Coin && bytes.Equal(records.Encode(c.next), records.Encode(c.agent.Identity)) {
		return fault.Invalid("arguments", "change nothing in the record.")
	}
	if len(in.AddKeys)+len(in.RemoveKeys) > 0 {
		changed = append(changed, "keys")
	}
	if in.touchesParties() {
		changed = append(changed, "parties")
	}
	if in.Deposit != nil {
		changed = append(changed, "deposit")
	}
	c.summary = fmt.Sprintf("Updates the identity's %s.", strings.Join(changed, ", "))
	if in.touchesParties() {
		c.summary += c.describeRecovery(c.next)
	}
	if !isAccountedFor(c.next.Parties, c.Span) {
		c.summary += " With no Accountable party, the agent is suspended."
	}
	return nil
}

func (in update) touchesParties() bool {
	return len(in.AddParties)+len(in.ChangeParties)+len(in.RemoveParties)+len(in.Announce) > 0 || in.Threshold != nil
}

// applyToKeys adds before it removes, so that one key cannot be both.
func (in update) applyToKeys(c *change) error {
	if err := c.addKeys(&c.next, "add_keys", in.AddKeys); err != nil {
		return err
	}
	for i, key := range in.RemoveKeys {
		if indexOfKey(c.agent.Keys, key.hash) < 0 {
			return fault.Invalid(item("remove_keys", i), "the agent does not list key %s.", key.hash)
		}
		c.next.Keys = slices.DeleteFunc(c.next.Keys, func(listed records.IdentityKey) bool { return listed.Hash() == key.hash })
	}
	return nil
}

func (in update) applyToParties(c *change) error {
	if !in.touchesParties() {
		return nil
	}
	named := map[int]bool{}
	find := func(field string, w who) (*records.Party, error) {
		index := c.indexOf(c.agent.Parties, w)
		if index < 0 {
			return nil, fault.Invalid(field, "the agent has no %s party with this signer. vector_resolve_did lists the parties.", w.Role)
		} else if named[index] {
			return nil, fault.Invalid(field, "names a party that this update already changes.")
		}
		named[index] = true
		return &c.next.Parties[index], nil
	}
	if err := eachParty("change_parties", in.ChangeParties, c, find); err != nil {
		return err
	}
	if err := eachParty("announce_party_removal", in.Announce, c, find); err != nil {
		return err
	}
	if err := eachParty("remove_parties", in.RemoveParties, c, find); err != nil {
		return err
	}
	if err := c.addParties(&c.next, "add_parties", in.AddParties); err != nil {
		return err
	}
	for _, removed := range in.RemoveParties {
		index := c.indexOf(c.next.Parties, removed)
		c.next.Parties = slices.Delete(c.next.Parties, index, index+1)
	}
	if in.Threshold != nil {
		c.next.GuardianThreshold = *in.Threshold
	}
	if c.next.GuardianThreshold == 0 {
		c.next.Recovery = nil
	}
	return c.checkThreshold(c.next)
}

// partyEdit is an argument that names a party, and does something about it.
type partyEdit interface {
	party() who
	edit(c *change, field string, party *records.Party) error
}

func eachParty[T partyEdit](field string, edits []T, c *change, find func(string, who) (*records.Party, error)) error {
	for i, edit := range edits {
		party, err := find(item(field, i), edit.party())
		if err == nil {
			err = edit.edit(c, item(field, i), party)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w who) party() who { return w }

// edit has a party that is to be removed agree, unless its notice has run out.
func (who) edit(c *change, field string, party *records.Party) error {
	if party.RemovalAfter != nil && *party.RemovalAfter <= c.Lo {
		return nil
	}
	return c.signsFor(&c.next, field, party.Signer, roleOf(*party))
}

type partyNotice struct {
	who
	RemovalAfter *moment `json:"removal_after,omitzero"`
}

func (n partyNotice) edit(c *change, field string, party *records.Party) error {
	if party.RemovalAfter != nil {
		return fault.Invalid(field, "this party has had its notice: it can be removed from %s.", kit.When(*party.RemovalAfter))
	}
	earliest := c.Hi + notice
	if party.RemovalAfter = new(n.RemovalAfter.or(earliest)); *party.RemovalAfter < earliest {
		return fault.Invalid(field+".removal_after", "must be %s or later: 7 days after this transaction expires.", kit.When(earliest))
	}
	return nil
}

type partyChange struct {
	who
	Organisation clearableText   `json:"organisation,omitzero"`
	NotBefore    *moment         `json:"not_before,omitzero"`
	NotAfter     clearableMoment `json:"not_after,omitzero"`
	Rights       []string        `json:"rights,omitzero"`
	RemovalAfter clearableMoment `json:"removal_after,omitzero"`
}

func (in partyChange) edit(c *change, field string, party *records.Party) (err error) {
	if in.Organisation.given {
		if party.Organisation, err = optionalText(field+".organisation", in.Organisation.value, maxOrganisation); err != nil {
			return err
		}
	}
	party.NotBefore = in.NotBefore.or(party.NotBefore)
	if in.NotAfter.given {
		party.NotAfter = in.NotAfter.value.timestamp()
	}
	if in.RemovalAfter.given {
		party.RemovalAfter = in.RemovalAfter.value.timestamp()
	}
	return c.agrees(&c.next, field, party, in.Rights)
}

// clearable is an argument that is absent, a value, or null for the zero value.
type clearable[T any] struct {
	given bool
	value T
}

func (c *clearable[T]) Clear() { c.given = true }

type clearableText struct{ clearable[string] }

func (c *clearableText) UnmarshalText(text []byte) error {
	c.given, c.value = true, string(text)
	return nil
}

type clearableMoment struct{ clearable[*moment] }

func (c *clearableMoment) UnmarshalText(text []byte) error {
	c.given, c.value = true, new(moment)
	return c.value.UnmarshalText(text)
}
