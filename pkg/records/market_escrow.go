package records

import (
	"math"
	"slices"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

const (
	// MaxEscrowTotal bounds the payment and bonds of an escrow that can be claimed.
	MaxEscrowTotal amount.Lovelace = 10_000 * amount.PerAP3X
	// MaxEscrowCoin bounds what such an escrow holds.
	MaxEscrowCoin amount.Lovelace = 10_005 * amount.PerAP3X
	// AcceptWindow is the milliseconds that a buyer has, after SubmittedAt, to accept.
	AcceptWindow = 600_000
)

// EscrowState is how far a job has come. A settled escrow leaves no datum.
type EscrowState int

// The states, in order.
const (
	EscrowOpen EscrowState = iota
	EscrowClaimed
	EscrowSubmitted
)

var escrowStates = [...]string{"Open", "Claimed", "Submitted"}

func (s EscrowState) String() string { return escrowStates[s] }

// Escrow is the datum of one job's coin. Anyone can write one, in any state.
type Escrow struct {
	Buyer, Supplier      cardano.Hash28
	Advert               cardano.OutRef
	Capability           string
	SpecHash, PromptHash cardano.Hash32
	// The bonds are in the opposite order to an advert's.
	Payment, BuyerBond, SupplierBond amount.Lovelace
	DeliverBy, PostedAt              Timestamp
	// Submit sets SubmittedAt and ReceiptHash.
	SubmittedAt *Timestamp
	ReceiptHash *cardano.Hash32
	State       EscrowState
	Agent       cardano.Hash32
	// Refund is where the buyer's coin returns. If it is nil, that is the buyer's key.
	Refund *Refund
}

// LegacyEscrow is an escrow of the first marketplace, with no agent and no refund.
type LegacyEscrow Escrow

func (e *LegacyEscrow) fields(c codec) {
	c.hash(e.Buyer[:])
	c.hash(e.Supplier[:])
	outRef(c, &e.Advert)
	c.text(&e.Capability)
	c.hash(e.SpecHash[:])
	c.hash(e.PromptHash[:])
	c.natural((*uint64)(&e.Payment))
	c.natural((*uint64)(&e.BuyerBond))
	c.natural((*uint64)(&e.SupplierBond))
	e.DeliverBy.visit(c)
	e.PostedAt.visit(c)
	optional(c, &e.SubmittedAt, nested)
	optional(c, &e.ReceiptHash, hash32)
	c.constructor((*int)(&e.State), len(escrowStates), noFields)
}

func (e *LegacyEscrow) visit(c codec) { product(c, func() { e.fields(c) }) }

func (e *Escrow) visit(c codec) {
	product(c, func() {
		(*LegacyEscrow)(e).fields(c)
		c.hash(e.Agent[:])
		optional(c, &e.Refund, nested)
	})
}

// Total is the payment and both bonds.
func (e Escrow) Total() amount.Lovelace { return cappedSum(e.Payment, e.BuyerBond, e.SupplierBond) }

// Earnings is what Accept pays the supplier.
func (e Escrow) Earnings() amount.Lovelace { return cappedSum(e.Payment, e.SupplierBond) }

// AcceptBy is when Accept closes and Release opens, or zero before Submit.
func (e Escrow) AcceptBy() Timestamp {
	if e.SubmittedAt == nil {
		return 0
	}
	return min(*e.SubmittedAt, year10000) + AcceptWindow
}

// Submitted gives the datum that Submit leaves.
func (e Escrow) Submitted(at Timestamp, receipt cardano.Hash32) Escrow {
	e.State, e.SubmittedAt, e.ReceiptHash = EscrowSubmitted, &at, &receipt
	return e
}

// SameJob reports whether two datums agree on all that Claim and Submit leave alone.
func (e Escrow) SameJob(other Escrow) bool {
	return slices.Equal(Encode(e.Submitted(0, cardano.Hash32{})), Encode(other.Submitted(0, cardano.Hash32{})))
}

// cappedSum stops at the largest amount, so that a stranger's figures cannot wrap around.
func cappedSum(amounts ...amount.Lovelace) (sum amount.Lovelace) {
	for _, next := range amounts {
		sum += min(next, math.MaxUint64-sum)
	}
	return sum
}

// Refund is the exact address and inline datum that a buyer's coin returns to.
type Refund struct {
	// Address is a base or an enterprise address.
	Address cardano.Address
	// Datum is CBOR, or nil for none.
	Datum []byte
}

func (r *Refund) visit(c codec) {
	product(c, func() {
		address(c, &r.Address)
		index := 0
		if r.Datum == nil {
			index = 1
		}
		c.constructor(&index, 2, func() {
			if index == 0 {
				c.data(&r.Datum)
			}
		})
	})
}

// The bits of an address's first byte, above its network.
const (
	scriptPaymentBit = 0x10
	scriptStakeBit   = 0x20
	noStakeBits      = 0x60
)

// address visits a base or an enterprise address. Only a zero one is filled in.
func address(c codec, a *cardano.Address) {
	var payment Credential
	var stake *Credential
	const size = len(cardano.Hash28{})
	if raw := a.Bytes(); len(raw) > size {
		payment = Credential{cardano.Hash28(raw[1:]), raw[0]&scriptPaymentBit != 0}
		if a.Kind() == cardano.Base {
			stake = &Credential{cardano.Hash28(raw[1+size:]), raw[0]&scriptStakeBit != 0}
		}
	}
	product(c, func() {
		payment.visit(c)
		optional(c, &stake, func(c codec, inline *Credential) { product(c, func() { inline.visit(c) }) })
	})
	if !a.IsZero() {
		return
	}
	raw := append([]byte{cardano.NetworkID}, payment.Hash[:]...)
	if payment.IsScript {
		raw[0] |= scriptPaymentBit
	}
	if stake == nil {
		raw[0] |= noStakeBits
	} else if raw = append(raw, stake.Hash[:]...); stake.IsScript {
		raw[0] |= scriptStakeBit
	}
	*a, _ = cardano.AddressFromBytes(raw) // every such header has this length
}

// EscrowAction is what a transaction does with an escrow.
type EscrowAction int

// The actions. All but the first two settle the escrow.
const (
	ClaimEscrow EscrowAction = iota
	SubmitEscrow
	AcceptEscrow
	ReclaimEscrow
	ReleaseEscrow
	RefundRevokedEscrow
	escrowActions
)

// EscrowRedeemer spends an escrow.
type EscrowRedeemer struct {
	Action EscrowAction
	// ReceiptHash belongs to Submit.
	ReceiptHash cardano.Hash32
}

func (r *EscrowRedeemer) visit(c codec) {
	c.constructor((*int)(&r.Action), int(escrowActions), func() {
		if r.Action == SubmitEscrow {
			c.hash(r.ReceiptHash[:])
		}
	})
}
