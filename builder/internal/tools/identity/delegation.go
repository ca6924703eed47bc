package identity

import (
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// maxPattern is the most bytes in an action or a resource. The validator sets no limit.
const maxPattern = 256

// Delegation is one link of a chain of delegations.
type Delegation struct {
	Place
	records.Delegation
	// From is nil if the delegator is a principal.
	From, To *Agent
	// Above is the parent link. It is nil for a root, and if the parent has been ended.
	Above *Delegation
}

// References lists the outputs that a validator reads to allow the delegation's use.
func (d *Delegation) References() []cardano.UTxO {
	var utxos []cardano.UTxO
	for ; d != nil; d = d.Above {
		utxos = append(append(append(utxos, d.UTxO), d.To.References()...), d.From.References()...)
	}
	return utxos
}

// CheckUse refuses what the delegate's key may not do throughout the span.
func (d *Delegation) CheckUse(action, resource string, span records.Span) error {
	switch {
	case !records.Covers(d.Actions, action):
		return fault.New(CodeNotAuthorised, "delegation %s does not cover the action %s.", d.ID, untrusted.Quote(action, maxPattern))
	case !records.Covers(d.Resources, resource):
		return fault.New(CodeNotAuthorised, "delegation %s does not cover the resource %s.", d.ID, untrusted.Quote(resource, maxPattern))
	}
	return d.checkStands(span)
}

// checkStands is CheckUse for any action and resource.
func (d *Delegation) checkStands(span records.Span) error {
	if span.Lo < d.NotBefore || span.Hi > d.NotAfter {
		return fault.New(CodeNotAuthorised, "delegation %s holds from %s to %s, which does not cover %s to %s.",
			d.ID, kit.When(d.NotBefore), kit.When(d.NotAfter), kit.When(span.Lo), kit.When(span.Hi))
	}
	return d.checkChain(span)
}

// checkChain refuses a delegation unless every link up to the root stands throughout the span.
func (d *Delegation) checkChain(span records.Span) error {
	if err := d.To.CheckActive(span); err != nil {
		return err
	}
	if err := d.To.CheckLists(d.DelegateKey, records.ForDelegation); err != nil {
		return err
	}
	switch {
	case d.Above != nil:
		return d.Above.checkChain(span)
	case d.Parent != nil:
		return fault.New(CodeNotAuthorised, "delegation %s passes on %s, which has been ended.", d.ID, *d.Parent)
	case d.From != nil:
		return d.From.CheckActive(span)
	}
	return nil
}
