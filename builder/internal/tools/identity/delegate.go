package identity

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const maxValueLimit amount.Lovelace = 10_000 * amount.PerAP3X

const anyOrURI = `\*|(oauth:|mcp:|https://)[!-~]+`

var (
	actionPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(` + anyOrURI + `|[a-z0-9-]+(\.[a-z0-9-]+)*(\.\*)?)$`)
	})
	resourcePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(` + anyOrURI + `|script:[0-9a-f]{56})$`) })
)

type delegating struct {
	buildArguments
	Delegate        records.DID     `json:"delegate"`
	DelegateKey     keyName         `json:"delegate_key,omitzero" doc:"A key that the delegate lists for delegation; it signs too. Needed if it lists several"`
	PrincipalKey    keyName         `json:"principal_key,omitzero" doc:"Who delegates: changeAddress's key, unless this, delegator or parent is given"`
	Organisation    string          `json:"organisation,omitzero"`
	Delegator       records.DID     `json:"delegator,omitzero"`
	DelegatorSigner *signerName     `json:"delegator_signer,omitzero" doc:"controller, or one of the delegator's delegation keys"`
	Parent          *cardano.Hash32 `json:"parent,omitzero" doc:"A delegation to pass on"`
	Actions         []string        `json:"actions" min:"1" max:"16" doc:"Such as marketplace.hire.v1, ocr.* or *"`
	Resources       []string        `json:"resources,omitzero" max:"8" doc:"Such as script:<hash>, https://… or *. None covers nothing"`
	NotBefore       *moment         `json:"not_before,omitzero"`
	NotAfter        moment          `json:"not_after"`
	Remaining       int64           `json:"remaining,omitzero" min:"0" max:"3" doc:"How often it can be passed on"`
	Purpose         *cardano.Hash32 `json:"purpose,omitzero"`
	Limit           *limitArgument  `json:"value_limit,omitzero" doc:"AP3X that the delegate can pay from each vault"`
}

type limitArgument struct {
	PerTx  amount.AP3X `json:"per_tx"`
	Total  amount.AP3X `json:"total"`
	Period int64       `json:"period_ms" min:"1"`
}

func (t tools) delegate(ctx context.Context, in delegating) (built, error) {
	wanted := Wanted{Agents: idsOf(in.Delegate, in.Delegator), Delegations: listed(in.Parent)}
	return t.build(ctx, request{buildArguments: in.buildArguments, kind: ofDelegation, wanted: wanted, wholeContract: true}, func(p *plan) error {
		d, err := in.terms(p.Lo)
		if err != nil {
			return err
		}
		if d.DelegateKey, err = in.consent(p); err != nil {
			return err
		}
		if err := in.authorise(p, &d); err != nil {
			return err
		}
		if d.NotAfter <= max(d.NotBefore, p.Lo) {
			return fault.Invalid("not_after", "is %s, and must be after %s.", kit.When(d.NotAfter), kit.When(max(d.NotBefore, p.Lo)))
		}
		if err := p.mintFromSeed(kit.FeeAndChange); err != nil {
			return err
		}
		p.put(records.Encode(d), 0)
		p.summary = describeDelegation(d)
		return nil
	})
}

func describeDelegation(d records.Delegation) string {
	text := fmt.Sprintf("Lets key %s of %s act for the delegator until %s, or until it is undelegated.", d.DelegateKey, records.Canonical(d.Delegate), kit.When(d.NotAfter))
	if len(d.Resources) == 0 {
		text += " It names no resources, so it allows nothing."
	}
	if d.Limit != nil {
		text += fmt.Sprintf(" From each vault that names it, the key can pay %s at a time and %s every %s, even to itself.",
			d.Limit.PerTx, d.Limit.Total, time.Duration(min(d.Limit.Period, int64(math.MaxInt64/time.Millisecond)))*time.Millisecond)
	}
	return text
}

func (in delegating) terms(now records.Timestamp) (records.Delegation, error) {
	d := records.Delegation{
		Parent: in.Parent, Delegate: in.Delegate.Name, Actions: in.Actions, Resources: in.Resources,
		NotBefore: in.NotBefore.or(now), NotAfter: records.Timestamp(in.NotAfter), Depth: 1, Remaining: in.Remaining, Purpose: in.Purpose,
	}
	if in.Limit != nil {
		d.Limit = &records.ValueLimit{PerTx: in.Limit.PerTx.Lovelace(), Total: in.Limit.Total.Lovelace(), Period: in.Limit.Period}
		if d.Limit.PerTx > d.Limit.Total || d.Limit.Total > maxValueLimit {
			return d, fault.Invalid("value_limit", "per_tx must be no more than total, and total no more than %s.", maxValueLimit)
		}
	}
	return d, cmp.Or(
		checkPatterns("actions", in.Actions, actionPattern(), "dotted words of a-z, 0-9 and - that may end in .*"),
		checkPatterns("resources", in.Resources, resourcePattern(), "script:<56 lower-case hex digits>"),
	)
}

func checkPatterns(field string, patterns []string, form *regexp.Regexp, ownForm string) error {
	for i, pattern := range patterns {
		if len(pattern) > maxPattern || !form.MatchString(pattern) {
			return fault.Invalid(item(field, i), "must be *, or %s, or start with oauth:, mcp: or https://; in at most %d characters.", ownForm, maxPattern)
		}
	}
	return nil
}

// consent finds the delegate's key, and requires its signature.
func (in delegating) consent(p *plan) (cardano.Hash28, error) {
	key := in.DelegateKey.hash
	delegate, err := p.Named(in.Delegate)
	if err != nil {
		return key, err
	}
	if !in.DelegateKey.isGiven() {
		keys := slices.DeleteFunc(slices.Clone(delegate.Keys), func(k records.IdentityKey) bool { return k.Purposes&records.ForDelegation == 0 })
		if len(keys) != 1 {
			return key, fault.Invalid("delegate_key", "the delegate lists %d keys for delegation. It needs one for each delegation, added with vector_build_identity_update; name it here.", len(keys))
		}
		key = keys[0].Hash()
	}
	// An escrow names only the key that paid, so it must tell which delegation that was.
	for place := range p.All(p.contract.Hash) {
		if other, err := records.Decode[records.Delegation](place.UTxO.Datum); err == nil && other.DelegateKey == key {
			return key, fault.Invalid("delegate_key", "key %s is in use by delegation %s. Undelegate that, or have the delegate add another key.", key, place.ID)
		}
	}
	p.signs(key, "delegate's key")
	return key, cmp.Or(p.relyOn(delegate), delegate.CheckLists(key, records.ForDelegation))
}

// authorise sets the delegator, and requires its signature.
func (in delegating) authorise(p *plan, d *records.Delegation) (err error) {
	switch byAgent := in.Parent != nil || !in.Delegator.IsZero(); {
	case byAgent && (in.PrincipalKey.isGiven() || in.Organisation != ""):
		return fault.Invalid("principal_key", "it and organisation are for a delegation that has no delegator and no parent.")
	case in.DelegatorSigner != nil && (!byAgent || in.Parent != nil):
		return fault.Invalid("delegator_signer", "is for a delegation that has a delegator and no parent.")
	case in.Parent != nil:
		return in.passOn(p, d)
	case !byAgent:
		d.Delegator.Key = cmp.Or(in.PrincipalKey.hash, p.payerKey())
		p.signs(d.Delegator.Key, "principal")
		d.Delegator.Organisation, err = optionalText("organisation", in.Organisation, maxOrganisation)
		return err
	}
	delegator, err := p.Named(in.Delegator)
	if err != nil {
		return err
	}
	key := delegator.Controller.Hash()
	if in.DelegatorSigner != nil && in.DelegatorSigner.kind != records.SignerController {
		key = in.DelegatorSigner.hash
	}
	d.Delegator = records.Delegator{IsAgent: true, Agent: delegator.ID}
	p.signs(key, "delegator")
	return cmp.Or(p.relyOn(delegator), delegator.CheckActs(key, records.ForDelegation))
}

// passOn makes the delegation a child of its parent, which must allow all that it does.
func (in delegating) passOn(p *plan, d *records.Delegation) error {
	parent, err := p.Delegation(*in.Parent)
	if err != nil {
		return err
	}
	d.Delegator, d.Depth = records.Delegator{IsAgent: true, Agent: parent.Delegate}, parent.Depth+1
	d.NotBefore = in.NotBefore.or(max(p.Lo, parent.NotBefore))
	switch limit := parent.Limit; {
	case !in.Delegator.IsZero() && in.Delegator.Name != parent.Delegate:
		return fault.Invalid("delegator", "must be the parent's delegate, %s, or be left out.", parent.To.DID())
	case parent.Remaining == 0:
		return fault.New(CodeNotAuthorised, "delegation %s cannot be passed on.", parent.ID)
	case d.Remaining >= parent.Remaining:
		return fault.Invalid("remaining", "must be less than the parent's, %d.", parent.Remaining)
	case d.NotBefore < parent.NotBefore || d.NotAfter > parent.NotAfter:
		return fault.Invalid("not_after", "it and not_before must be within the parent's %s to %s.", kit.When(parent.NotBefore), kit.When(parent.NotAfter))
	case limit != nil && (d.Limit == nil || d.Limit.PerTx > limit.PerTx || d.Limit.Total > limit.Total || d.Limit.Period < limit.Period):
		return fault.Invalid("value_limit", "must be within the parent's: per_tx at most %s, total at most %s, period_ms at least %d.", limit.PerTx, limit.Total, limit.Period)
	}
	p.reads(parent.UTxO)
	p.reads(parent.To.References()...)
	p.signs(parent.DelegateKey, "parent's delegate key")
	return cmp.Or(checkNarrower("actions", d.Actions, parent.Actions), checkNarrower("resources", d.Resources, parent.Resources), parent.checkChain(p.Span))
}

func checkNarrower(field string, patterns, parents []string) error {
	for i, pattern := range patterns {
		if !records.Covers(parents, pattern) {
			return fault.Invalid(item(field, i), "the parent does not cover %s.", untrusted.Quote(pattern, maxPattern))
		}
	}
	return nil
}
