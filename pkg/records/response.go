package records

import (
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// CritiqueType is the side that a critique takes.
type CritiqueType int

// The types of critique.
const (
	Supportive CritiqueType = iota
	Opposing
	Amendment
)

// CritiqueTypes holds the name of each CritiqueType.
var CritiqueTypes = [...]string{"Supportive", "Opposing", "Amendment"}

func (t CritiqueType) String() string { return CritiqueTypes[t] }

// Critique is the datum of a critique, and of the lock that precedes it.
type Critique struct {
	Author
	Proposal cardano.OutRef
	Document cardano.Hash32
	URI      string
	Type     CritiqueType
	// Change holds the bytes of the hash of what an Amendment suggests.
	Change       string
	Stake        amount.Lovelace
	SubmittedAt  Timestamp
	Incorporated bool
}

func (k *Critique) visit(c codec) {
	product(c, func() {
		k.Author.visit(c)
		outRef(c, &k.Proposal)
		c.hash(k.Document[:])
		c.text(&k.URI)
		c.constructor((*int)(&k.Type), len(CritiqueTypes), func() {
			if k.Type == Amendment {
				c.text(&k.Change)
			}
		})
		c.natural((*uint64)(&k.Stake))
		k.SubmittedAt.visit(c)
		flag(c, &k.Incorporated)
	})
}

// Endorsement is the datum of an endorsement.
type Endorsement struct {
	Author
	Proposal  cardano.OutRef
	Stake     amount.Lovelace
	CreatedAt Timestamp
}

func (e *Endorsement) visit(c codec) {
	product(c, func() {
		e.Author.visit(c)
		outRef(c, &e.Proposal)
		c.natural((*uint64)(&e.Stake))
		e.CreatedAt.visit(c)
	})
}

// ResponseAction is what a transaction does with a critique or an endorsement.
type ResponseAction int

// The actions that a stake's owner can take.
const (
	// Validate spends a lock and locks it again; a critique gains its token.
	Validate ResponseAction = 0
	// Retract returns the stake. For a critique, the proposal must be active.
	Retract ResponseAction = 1
	// BurnCritique returns a critique's stake once its proposal has closed.
	BurnCritique ResponseAction = 4
)

// Redeemer encodes the action, for spending and minting alike.
func (a ResponseAction) Redeemer() []byte { return bare(int(a)) }
