package policy

import (
	"slices"
	"time"
)

// Statement is a kind of thing that is signed, other than a transaction.
type Statement string

// The kinds of statement.
const (
	Message             Statement = "message"
	AttestationEnvelope Statement = "attestation"
	Receipt             Statement = "receipt"
)

var statements = []Statement{Message, AttestationEnvelope, Receipt}

// JudgeStatement gives the reasons not to sign a statement at a time.
func (p Policy) JudgeStatement(kind Statement, now time.Time) (f Findings) {
	if !slices.Contains(p.Statements, kind) {
		f.Add(UnlistedStatement, "The owner's policy does not list %q under statements.", kind)
	}
	p.ended(&f, now)
	return f
}
