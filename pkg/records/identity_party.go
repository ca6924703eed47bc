package records

import "github.com/vectormcp/vector-mcp/pkg/cardano"

// Role is what a party is to an agent.
type Role int

// The roles.
const (
	Accountable Role = iota
	Responsible
	Provider
	Distributor
	Guardian
)

// Roles holds the name of each Role.
var Roles = [...]string{"Accountable", "Responsible", "Provider", "Distributor", "Guardian"}

func (r Role) String() string { return Roles[r] }

// MostRights is all that a party of the role can be given.
func (r Role) MostRights() Rights {
	return [...]Rights{MaySuspend | MayRevoke, MaySuspend, MaySuspend, 0, MayRecover}[r]
}

// Rights is a set of the things that a party can do without the controller.
type Rights int64

// The rights.
const (
	MaySuspend Rights = 1 << iota
	MayRevoke
	MayRecover
)

// RightNames names the rights.
var RightNames = Names[Rights]{{MaySuspend, "suspend"}, {MayRevoke, "revoke"}, {MayRecover, "recover"}}

// SignerKind is how a party signs.
type SignerKind int

// The kinds of signer.
const (
	SignerKey SignerKind = iota
	SignerScript
	// SignerController is whoever controls the identity at the time, and has no Hash.
	SignerController
)

// Signer is who speaks for a party, a hold or a revocation.
type Signer struct {
	Kind SignerKind
	Hash cardano.Hash28
}

func (s Signer) String() string {
	switch s.Kind {
	case SignerController:
		return "controller"
	case SignerScript:
		return "module1"
	default:
		return s.Hash.String()
	}
}

func (s *Signer) visit(c codec) {
	c.constructor((*int)(&s.Kind), 3, func() {
		if s.Kind != SignerController {
			c.hash(s.Hash[:])
		}
	})
}

// Party is someone who answers for an agent, or can act on it. No two parties of a
// record have the same Role and Signer.
type Party struct {
	Role         Role
	Signer       Signer
	Organisation *string
	NotBefore    Timestamp
	NotAfter     *Timestamp
	Rights       Rights
	// RemovalAfter is when the controller may remove the party without its consent.
	RemovalAfter *Timestamp
}

// Covers reports whether the party holds its role throughout the span.
func (p Party) Covers(span Span) bool {
	return p.NotBefore <= span.Lo && (p.NotAfter == nil || *p.NotAfter >= span.Hi)
}

func (p *Party) visit(c codec) {
	product(c, func() {
		c.constructor((*int)(&p.Role), len(Roles), noFields)
		p.Signer.visit(c)
		optional(c, &p.Organisation, codec.text)
		p.NotBefore.visit(c)
		optional(c, &p.NotAfter, nested)
		c.integer((*int64)(&p.Rights))
		optional(c, &p.RemovalAfter, nested)
	})
}

// Span is the time in which a transaction is valid, as validators see it.
type Span struct{ Lo, Hi Timestamp }

// Instant is the span of one moment.
func Instant(t Timestamp) Span { return Span{t, t} }
