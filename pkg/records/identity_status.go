package records

import (
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Standing is the state that an identity is in.
type Standing int

// The standings.
const (
	Active Standing = iota
	Suspended
	Revoked
	Retired
)

var standingNames = [...]string{"active", "suspended", "revoked", "retired"}

func (s Standing) String() string { return standingNames[s] }

// HasEnded reports whether the standing is final.
func (s Standing) HasEnded() bool { return s >= Revoked }

// Reason is why an identity was suspended or revoked.
type Reason int64

// The reasons that have rules of their own.
const (
	KeyCompromise Reason = 1
	OnHold        Reason = 6
)

// The reasons that a key may give, and DisputeReason, which only the arbiter may.
var (
	SuspendReasons = Names[Reason]{
		{0, "unspecified"}, {OnHold, "hold"}, {9, "privilegeWithdrawn"}, {65, "legalOrder"}, {67, "providerWithdrawn"}, {68, "securityInvestigation"},
	}
	RevokeReasons = Names[Reason]{
		{0, "unspecified"}, {KeyCompromise, "keyCompromise"}, {3, "affiliationChanged"}, {4, "superseded"},
		{5, "cessationOfOperation"}, {9, "privilegeWithdrawn"}, {65, "legalOrder"},
	}
	DisputeReason = Names[Reason]{{64, "disputeVerdict"}}
)

func (r Reason) String() string {
	return slices.Concat(SuspendReasons, RevokeReasons, DisputeReason).Of(r)
}

// IdentityStatus is the status that a record states. The one that counts also depends
// on the time, the parties and the ancestors.
type IdentityStatus struct {
	Standing Standing
	// Holds belong to Suspended.
	Holds []Hold
	// By, Reason and InvalidFrom belong to Revoked.
	By          Signer
	Reason      Reason
	InvalidFrom *Timestamp
	// At and Successor belong to Revoked and Retired.
	At        Timestamp
	Successor *cardano.Hash32
}

func (s *IdentityStatus) visit(c codec) {
	c.constructor((*int)(&s.Standing), len(standingNames), func() {
		switch s.Standing {
		case Active:
		case Suspended:
			listOf(c, &s.Holds, nested)
		case Revoked:
			s.By.visit(c)
			c.integer((*int64)(&s.Reason))
			s.At.visit(c)
			optional(c, &s.InvalidFrom, nested)
			optional(c, &s.Successor, hash32)
		case Retired:
			s.At.visit(c)
			optional(c, &s.Successor, hash32)
		}
	})
}

// Hold is one author's suspension of an identity.
type Hold struct {
	By           Signer
	Reason       Reason
	Since, Until Timestamp
}

func (h *Hold) visit(c codec) {
	product(c, func() {
		h.By.visit(c)
		c.integer((*int64)(&h.Reason))
		h.Since.visit(c)
		h.Until.visit(c)
	})
}

// Tombstone is what remains of an identity that ends with the status.
func (i Identity) Tombstone(status IdentityStatus) Identity {
	return Identity{
		Controller: i.Controller, Lineage: i.Lineage, Epoch: i.Epoch, Profile: Profile{Name: i.Name}, CreatedAt: i.CreatedAt, Status: status,
	}
}
