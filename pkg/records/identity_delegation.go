package records

import (
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Delegator is who gives a delegation, or owns a vault: an agent, or a principal's key.
type Delegator struct {
	IsAgent bool
	Agent   cardano.Hash32
	// Key and Organisation are a principal's.
	Key          cardano.Hash28
	Organisation *string
}

func (d *Delegator) visit(c codec) {
	var index int
	if d.IsAgent {
		index = 1
	}
	c.constructor(&index, 2, func() {
		if d.IsAgent = index == 1; d.IsAgent {
			c.hash(d.Agent[:])
			return
		}
		c.hash(d.Key[:])
		optional(c, &d.Organisation, codec.text)
	})
}

// Delegation lets one key of an agent act for a delegator. It never changes.
type Delegation struct {
	Delegator Delegator
	// Parent is the delegation that this one passes on, or nil for a root.
	Parent              *cardano.Hash32
	Delegate            cardano.Hash32
	DelegateKey         cardano.Hash28
	Actions, Resources  []string
	NotBefore, NotAfter Timestamp
	// Depth is 1 for a root, and Remaining is how often it can still be passed on.
	Depth, Remaining int64
	Purpose          *cardano.Hash32
	Limit            *ValueLimit
}

// ValueLimit bounds what a delegate can pay from each vault.
type ValueLimit struct {
	PerTx, Total amount.Lovelace
	// Period is the milliseconds that Total applies to.
	Period int64
}

func (d *Delegation) visit(c codec) {
	product(c, func() {
		d.Delegator.visit(c)
		optional(c, &d.Parent, hash32)
		c.hash(d.Delegate[:])
		c.hash(d.DelegateKey[:])
		listOf(c, &d.Actions, codec.text)
		listOf(c, &d.Resources, codec.text)
		d.NotBefore.visit(c)
		d.NotAfter.visit(c)
		c.integer(&d.Depth)
		c.integer(&d.Remaining)
		optional(c, &d.Purpose, hash32)
		optional(c, &d.Limit, nested)
	})
}

func (l *ValueLimit) visit(c codec) {
	product(c, func() {
		c.natural((*uint64)(&l.PerTx))
		c.natural((*uint64)(&l.Total))
		c.integer(&l.Period)
	})
}

// Covers reports whether one of a delegation's patterns covers an action, a resource
// or a narrower pattern.
func Covers(patterns []string, wanted string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// A pattern with a scheme, such as https://…, covers only itself.
		isFamily := strings.HasSuffix(pattern, ".*") && !strings.Contains(pattern, ":")
		return pattern == "*" || pattern == wanted || isFamily && strings.HasPrefix(wanted, strings.TrimSuffix(pattern, "*"))
	})
}
