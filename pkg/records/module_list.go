package records

import (
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// This file has what the module on the identity registry adds to the first one.

// The names of the tokens that mark the module's own records.
const (
	CrossRefsToken = "governance_refs"
	ParamsToken    = "params"
	OracleToken    = "oracle"
	ListHeadToken  = "activity"
)

// EndorsementPrefix starts an endorsement's token, which is under the critiques' policy.
const EndorsementPrefix = "gend_"

// EndorsementToken names the token of an agent's endorsement of the proposal whose
// submission spent seed.
func EndorsementToken(agent cardano.Hash32, seed cardano.OutRef) string {
	return tokenName(EndorsementPrefix, append(agent[:], serialise(seed)...))
}

// ActivityEntry is an Activity in a list that ascends by agent, so that no agent has two.
// Agent and Next hold the bytes of an identifier. The list's head has no Agent, and its
// last entry no Next.
type ActivityEntry struct {
	Agent        string
	Owner        Credential
	Active       int64
	LastProposal Timestamp
	Next         string
}

func (e *ActivityEntry) visit(c codec) {
	product(c, func() {
		c.text(&e.Agent)
		e.Owner.visit(c)
		c.integer(&e.Active)
		e.LastProposal.visit(c)
		c.text(&e.Next)
	})
}

// Precedes reports whether the agent has no entry, and its place is after this one.
func (e ActivityEntry) Precedes(agent cardano.Hash32) bool {
	id := string(agent[:])
	return e.Agent < id && (e.Next == "" || id < e.Next)
}

// FullCrossRefs is CrossRefs with the endorsements' validator too.
type FullCrossRefs struct {
	CrossRefs
	EndorsementSpend cardano.Hash28
}

func (x *FullCrossRefs) visit(c codec) {
	product(c, func() {
		x.fields(c)
		c.hash(x.EndorsementSpend[:])
	})
}
