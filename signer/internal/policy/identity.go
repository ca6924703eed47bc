package policy

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
)

// identity lets through a new identity that only this key can act on, and a change to
// the profile of one. A body shows neither the redeemer nor the record that it spends,
// so a change is found by comparing with the record that the log remembers.
func (f *Findings) identity(e *effects.Effects, o effects.Output) {
	after, found := *o.Identity, len(*f)
	did := "did:vector:" + o.Value.Tokens[0].Asset.NameHex()
	var before records.Identity
	switch {
	case o.Continues != nil:
		before = *o.Continues.Identity
	case e.Creates(o):
		before = withoutOthers(after, e)
		// The parent's controller must sign, so with no other signer the parent is this key's.
		if after.Lineage != nil && slices.ContainsFunc(e.Body.RequiredSigners, func(key cardano.Hash28) bool { return key != e.KeyHash }) {
			f.Add(IdentityControl, "%s is made a subagent of %s, which another key may control. That key could suspend it, or end it for good.", did, records.Canonical(after.Lineage.Parent))
		}
	default:
		before = withoutOthers(after, e)
		f.Add(IdentityUnknown, "It changes %s, and the signer cannot tell how, since it did not sign the record's last version. A key or a party may be removed, or its subagents ended.", did)
	}
	f.control(did, before, after)
	f.ending(did, before, after)
	if o.Owner != e.KeyHash && (before.Controller == after.Controller || o.Continues == nil) {
		f.Add(IdentityControl, "%s and its deposit of %s are controlled by key %s, which is not the one asked to sign.", did, o.Value.Coin, o.Owner)
	}
	if before.Profile = after.Profile; len(*f) == found && !bytes.Equal(records.Encode(before), records.Encode(after)) {
		f.Add(IdentityUnknown, "It changes more of %s than its profile, in a way that the signer does not know.", did)
	}
}

// withoutOthers is an active identity on which nobody but its controller and the signing key can act.
func withoutOthers(i records.Identity, e *effects.Effects) records.Identity {
	i.Keys = slices.DeleteFunc(slices.Clone(i.Keys), func(k records.IdentityKey) bool { return k.Type != records.Ed25519 || k.Hash() != e.KeyHash })
	i.Parties = slices.DeleteFunc(slices.Clone(i.Parties), func(p records.Party) bool {
		return p.Signer.Kind != records.SignerController && p.Signer != records.Signer{Kind: records.SignerKey, Hash: e.KeyHash}
	})
	i.GuardianThreshold, i.Recovery, i.Status = 0, nil, records.IdentityStatus{}
	return i
}

// control reports each change in who can act for an identity, or on it.
func (f *Findings) control(did string, before, after records.Identity) {
	if before.Controller != after.Controller {
		f.Add(IdentityControl, "It hands %s, with its deposit and vaults, from key %s to key %s, and ends its subagents. Only that key can hand it back.",
			did, before.Controller.Hash(), after.Controller.Hash())
	}
	if after.Status.Standing.HasEnded() {
		return // it has no keys or parties any more
	}
	// One finding has them all, so that none is cut off by the limit on findings of a rule.
	var changes []string
	add := func(format string, args ...any) { changes = append(changes, fmt.Sprintf(format, args...)) }
	for _, key := range missingFrom(before.Keys, after.Keys) {
		add("key %s can act for it (%s)", key.Hash(), strings.Join(records.PurposeNames.In(key.Purposes), ", "))
	}
	for _, key := range missingFrom(after.Keys, before.Keys) {
		add("key %s is removed", key.Hash())
	}
	for _, party := range missingFrom(before.Parties, after.Parties) {
		add("%s is its %s party%s", party.Signer, party.Role, powers(party))
	}
	for _, party := range missingFrom(after.Parties, before.Parties) {
		if !slices.ContainsFunc(after.Parties, func(p records.Party) bool { return p.Role == party.Role && p.Signer == party.Signer }) {
			add("%s is no longer its %s party", party.Signer, party.Role)
		}
	}
	switch {
	case before.GuardianThreshold == after.GuardianThreshold:
	case after.GuardianThreshold == 0:
		add("guardians can no longer recover it")
	default:
		add("any %d of its guardians can take it over in seven days", after.GuardianThreshold)
	}
	switch {
	case reflect.DeepEqual(before.Recovery, after.Recovery):
	case after.Recovery == nil:
		add("the recovery that was under way ends")
	default:
		add("a recovery gives control to key %s from %s", after.Recovery.NewController.Hash(), moment(after.Recovery.EffectiveAfter))
	}
	const most = 40 // above what a valid record can hold
	if changes != nil {
		f.Add(IdentityControl, "Who can act on %s changes: %s.", did, strings.Join(changes[:min(len(changes), most)], "; "))
	}
}

// missingFrom gives the items that have no equal in known.
func missingFrom[T any](known, items []T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		return slices.ContainsFunc(known, func(other T) bool { return reflect.DeepEqual(item, other) })
	})
}

func powers(party records.Party) (text string) {
	if rights := records.RightNames.In(party.Rights); rights != nil {
		text = ", and can " + strings.Join(rights, " or ") + " it"
	}
	if party.RemovalAfter != nil {
		text += ", with notice of removal from " + moment(*party.RemovalAfter)
	}
	return text
}

// ending reports what stops an identity or its subagents, for a time or for good.
func (f *Findings) ending(did string, before, after records.Identity) {
	was, is := before.Status, after.Status
	if is.Standing.HasEnded() && !was.Standing.HasEnded() {
		f.Add(IdentityFinal, "It leaves %s %s. That can never be undone.", did, is.Standing)
	}
	if is.InvalidFrom != nil && was.InvalidFrom == nil {
		f.Add(IdentityFinal, "All that %s has signed since %s becomes void.", did, moment(*is.InvalidFrom))
	}
	if is.Successor != nil && was.Successor == nil {
		f.Add(IdentityFinal, "It names %s as the successor of %s, for good.", records.Canonical(*is.Successor), did)
	}
	if before.Epoch != after.Epoch && before.Controller == after.Controller {
		f.Add(IdentityFinal, "It ends every subagent of %s, for good.", did)
	}
	if is.Standing.HasEnded() {
		return
	}
	for _, hold := range missingFrom(was.Holds, is.Holds) {
		f.Add(IdentitySuspension, "%s is suspended by %s until %s, which stops its work and its delegations.", did, hold.By, moment(hold.Until))
	}
	for _, hold := range missingFrom(is.Holds, was.Holds) {
		f.Add(IdentitySuspension, "The suspension of %s by %s is lifted.", did, hold.By)
	}
}

func moment(t records.Timestamp) string { return time.UnixMilli(int64(t)).UTC().Format(time.RFC3339) }

func milliseconds(n int64) string {
	return (time.Duration(min(n, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond).String()
}
