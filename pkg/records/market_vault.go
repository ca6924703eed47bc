package records

import (
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Vault is the datum of an owner's coin that a delegate can hire with. It has no
// token, so anyone can write one in any owner's name.
type Vault struct {
	// Returned marks a refund, which has only an Owner, and which only the owner spends.
	Returned   bool
	Owner      Delegator
	Delegation cardano.Hash32
	// Spent is what has been paid since PeriodStart.
	Spent       amount.Lovelace
	PeriodStart Timestamp
}

func (v *Vault) visit(c codec) {
	var index int
	if v.Returned {
		index = 1
	}
	c.constructor(&index, 2, func() {
		v.Owner.visit(c)
		if v.Returned = index == 1; !v.Returned {
			c.hash(v.Delegation[:])
			c.natural((*uint64)(&v.Spent))
			v.PeriodStart.visit(c)
		}
	})
}

// Refund is where the escrows that the vault pays for return their coin.
func (v Vault) Refund(script cardano.Hash28) *Refund {
	return &Refund{Address: cardano.ScriptAddress(script), Datum: Encode(Vault{Returned: true, Owner: v.Owner})}
}

// PayVaultRedeemer spends a vault to post an escrow.
func PayVaultRedeemer() []byte { return bare(0) }

// CloseVaultRedeemer spends a vault or a refund for its owner.
func CloseVaultRedeemer() []byte { return bare(1) }
