package tx

import (
	"math"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Body is everything that a signature covers. A nil pointer is an absent field.
// Lists keep the order in which they were written.
type Body struct {
	Hash cardano.Hash32
	Raw  []byte

	Inputs          []cardano.OutRef
	ReferenceInputs []cardano.OutRef
	Outputs         []cardano.Output
	Fee             amount.Lovelace
	Mint            []Mint
	RequiredSigners []cardano.Hash28

	ValidFrom *uint64 // the first slot in which the transaction is valid
	TTL       *uint64 // the first slot in which it no longer is

	Collateral       []cardano.OutRef
	CollateralReturn *cardano.Output
	TotalCollateral  *amount.Lovelace

	Certificates  []Certificate
	Withdrawals   []Withdrawal
	Votes         []Vote
	Proposals     []Proposal
	Donation      *amount.Lovelace
	TreasuryValue *amount.Lovelace

	AuxDataHash    *cardano.Hash32
	ScriptDataHash *cardano.Hash32
	NetworkID      *uint64
}

// Mint is a quantity of one asset created or, if negative, burnt.
type Mint struct {
	Asset    cardano.Asset
	Quantity int64
}

var bodyKeys = []string{
	0: "inputs", 1: "outputs", 2: "fee", 3: "time to live", 4: "certificates", 5: "withdrawals",
	7: "auxiliary data hash", 8: "validity start", 9: "mint", 11: "script data hash",
	13: "collateral", 14: "required signers", 15: "network id", 16: "collateral return",
	17: "total collateral", 18: "reference inputs", 19: "votes", 20: "proposals",
	21: "treasury value", 22: "donation",
}

// DecodeBody reads exactly one transaction body. The result shares data.
func DecodeBody(data []byte) (*Body, error) {
	r := newReader(data, partSyntax)
	if r.next(majorArray) {
		r.fail("is a list, as a whole transaction is, and not a body")
	}
	body := &Body{Raw: data}
	r.record(bodyKeys, 3, func(key uint64) { body.readField(r, key) })
	if r.err != nil {
		return nil, r.err
	}
	body.Hash = cardano.Sum32(data)
	return body, nil
}

func (b *Body) readField(r *reader, key uint64) {
	switch key {
	case 0:
		b.Inputs = readSet(r, "input", r.outRef)
	case 1:
		r.each(majorArray, func(int) { b.Outputs = append(b.Outputs, r.output()) })
	case 2:
		b.Fee = r.coin()
	case 3:
		b.TTL = new(r.uint())
	case 4:
		r.set(func() { b.Certificates = append(b.Certificates, r.certificate()) })
	case 5:
		b.Withdrawals = r.withdrawals()
	case 7:
		b.AuxDataHash = new(r.hash32())
	case 8:
		b.ValidFrom = new(r.uint())
	case 9:
		r.assets(func(asset cardano.Asset) { b.Mint = append(b.Mint, Mint{asset, r.mintQuantity()}) })
	case 11:
		b.ScriptDataHash = new(r.hash32())
	case 13:
		b.Collateral = readSet(r, "input", r.outRef)
	case 14:
		b.RequiredSigners = readSet(r, "key hash", r.hash28)
	case 15:
		b.NetworkID = new(r.uint())
	case 16:
		b.CollateralReturn = new(r.output())
	case 17:
		b.TotalCollateral = new(r.coin())
	case 18:
		b.ReferenceInputs = readSet(r, "input", r.outRef)
	case 19:
		b.Votes = r.votes()
	case 20:
		r.set(func() { b.Proposals = append(b.Proposals, r.proposal()) })
	case 21:
		b.TreasuryValue = new(r.coin())
	case 22:
		b.Donation = new(r.coin())
	}
}

func (r *reader) outRef() (ref cardano.OutRef) {
	r.tuple(func() { ref.TxHash = r.hash32() }, func() { ref.Index = uint32(r.atMost(math.MaxUint16, "an index")) })
	return ref
}

func (r *reader) atMost(most uint64, what string) uint64 {
	n := r.uint()
	if n > most {
		r.fail("%d is too large for %s", n, what)
		return 0
	}
	return n
}

func (r *reader) mintQuantity() int64 {
	if r.next(majorNegative) {
		n, _ := r.head(majorNegative)
		if n > math.MaxInt64 {
			r.fail("a burn is over 64 bits")
		}
		return ^int64(n)
	}
	n := r.atMost(math.MaxInt64, "a mint")
	if n == 0 {
		r.fail("a quantity is zero")
	}
	return int64(n)
}
