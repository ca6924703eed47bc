package records

import "github.com/vectormcp/vector-mcp/pkg/cardano"

// IdentityAction is why an identity's output is spent.
type IdentityAction int

// The actions.
const (
	UpdateIdentity IdentityAction = iota
	ChangeController
	Suspend
	Unsuspend
	Revoke
	Retire
	Reclaim
	SetSuccessor
	EndSubagents
	StartRecovery
	CancelRecovery
	CompleteRecovery
	identityActions
)

// IdentityRedeemer spends an identity's output.
type IdentityRedeemer struct {
	Action IdentityAction
	// Party is the index of the party that suspends or revokes; nil is the controller.
	Party *int64
	// Author is whose hold Unsuspend lifts.
	Author Signer
	// Guardians are the indexes of the parties that start or cancel a recovery.
	Guardians []int64
}

func (r *IdentityRedeemer) visit(c codec) {
	c.constructor((*int)(&r.Action), int(identityActions), func() {
		switch r.Action {
		case Suspend, Revoke:
			laterAlternative(c, &r.Party, codec.integer)
		case Unsuspend:
			r.Author.visit(c)
		case StartRecovery, CancelRecovery:
			listOf(c, &r.Guardians, codec.integer)
		default:
		}
	})
}

// AdoptRedeemer mints the identity of an identifier that the proof puts in the allowlist.
func AdoptRedeemer(proof []cardano.Hash32) []byte {
	var w writer
	w.constructor(new(1), 2, func() { listOf(&w, &proof, hash32) })
	return w.out
}

// RevokeAttestationRedeemer spends an attestation to mark it revoked.
func RevokeAttestationRedeemer(reason int64) []byte {
	var w writer
	product(&w, func() { w.integer(&reason) })
	return w.out
}

// ContestRedeemer spends an attestation to set its subject's reply.
func ContestRedeemer() []byte { return bare(1) }

// WithdrawAttestationRedeemer spends an attestation whose token is burnt.
func WithdrawAttestationRedeemer() []byte { return bare(2) }

// BurnRedeemer burns an attestation's or a delegation's token, and spends the delegation.
func BurnRedeemer() []byte { return bare(1) }
