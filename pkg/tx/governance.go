package tx

import (
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Certificate is a change to a stake key, a pool, a DRep or the committee.
type Certificate struct {
	Kind string
	// Subject is the key, script or pool that the certificate is about.
	Subject cardano.Hash28
	// Pool is the pool delegated to, if any, as written: the ledger checks it.
	Pool    cardano.Hex
	Deposit amount.Lovelace
	Refund  amount.Lovelace
	// UnstatedDeposit marks a kind whose deposit only the chain's parameters give.
	UnstatedDeposit bool
	Raw             []byte
}

// Withdrawal takes rewards from a stake address.
type Withdrawal struct {
	Account cardano.Address
	Amount  amount.Lovelace
}

// Vote is one voter's choice on one governance action.
type Vote struct {
	Voter  cardano.Hash28
	Action cardano.OutRef
	Choice string
}

// Proposal is a governance action, with a deposit that later goes to Refund.
type Proposal struct {
	Deposit amount.Lovelace
	Refund  cardano.Address
	Raw     []byte
}

type certificateField uint8

const (
	credential certificateField = iota
	subjectPool
	targetPool
	deposit
	refund
	rewardAccount
	other
)

type certificateLayout struct {
	kind     string
	fields   []certificateField
	unstated bool
}

var certificateLayouts = [...]certificateLayout{
	0:  {"stake registration", []certificateField{credential}, true},
	1:  {"stake deregistration", []certificateField{credential}, false},
	2:  {"stake delegation", []certificateField{credential, targetPool}, false},
	3:  {"pool registration", []certificateField{subjectPool, other, other, other, other, rewardAccount, other, other, other}, true},
	4:  {"pool retirement", []certificateField{subjectPool, other}, false},
	7:  {"stake registration", []certificateField{credential, deposit}, false},
	8:  {"stake deregistration", []certificateField{credential, refund}, false},
	9:  {"vote delegation", []certificateField{credential, other}, false},
	10: {"stake and vote delegation", []certificateField{credential, targetPool, other}, false},
	11: {"stake registration and delegation", []certificateField{credential, targetPool, deposit}, false},
	12: {"stake registration and vote delegation", []certificateField{credential, other, deposit}, false},
	13: {"stake registration, stake and vote delegation", []certificateField{credential, targetPool, other, deposit}, false},
	14: {"committee hot key authorisation", []certificateField{credential, other}, false},
	15: {"committee resignation", []certificateField{credential, other}, false},
	16: {"DRep registration", []certificateField{credential, deposit, other}, false},
	17: {"DRep deregistration", []certificateField{credential, refund}, false},
	18: {"DRep update", []certificateField{credential, other}, false},
}

func (r *reader) certificate() (c Certificate) {
	var layout certificateLayout
	var count int
	c.Raw = r.span(func() {
		count = r.each(majorArray, func(i int) {
			switch {
			case i == 0:
				layout = certificateLayouts[r.atMost(uint64(len(certificateLayouts)-1), "a kind of certificate")]
			case i <= len(layout.fields):
				c.readField(r, layout.fields[i-1])
			default:
				r.skip()
			}
		})
	})
	if layout.kind == "" || count != 1+len(layout.fields) {
		r.fail("not a certificate of the Conway era")
	}
	c.Kind, c.UnstatedDeposit = layout.kind, layout.unstated
	return c
}

func (c *Certificate) readField(r *reader, field certificateField) {
	switch field {
	case credential:
		c.Subject = r.credential(1)
	case subjectPool:
		c.Subject = r.hash28()
	case targetPool:
		c.Pool = r.bytes()
	case deposit:
		c.Deposit = r.coin()
	case refund:
		c.Refund = r.coin()
	case rewardAccount:
		r.account()
	case other:
		r.skipStrictly()
	}
}

// credential reads a hash that follows a number for its kind.
func (r *reader) credential(lastKind uint64) (hash cardano.Hash28) {
	r.tuple(func() { r.atMost(lastKind, "a kind of credential") }, func() { hash = r.hash28() })
	return hash
}

func (r *reader) account() cardano.Address {
	account := r.address()
	if account.Kind() != cardano.Reward {
		r.fail("expected a stake address")
	}
	return account
}

func (r *reader) withdrawals() (withdrawals []Withdrawal) {
	accounts := distinct[cardano.Address]{}
	r.each(majorMap, func(int) {
		withdrawals = append(withdrawals, Withdrawal{accounts.add(r, r.account(), "account"), r.coin()})
	})
	return withdrawals
}

func (r *reader) votes() (votes []Vote) {
	const lastVoterKind = 4
	choices := [...]string{"no", "yes", "abstain"}
	start := r.rest
	if r.skipStrictly(); r.err != nil {
		return nil
	}
	r.rest = start
	r.each(majorMap, func(int) {
		voter := r.credential(lastVoterKind)
		r.each(majorMap, func(int) {
			vote := Vote{Voter: voter, Action: r.outRef()}
			r.tuple(func() { vote.Choice = choices[r.atMost(uint64(len(choices)-1), "a vote")] }, r.skip)
			votes = append(votes, vote)
		})
	})
	return votes
}

func (r *reader) proposal() (p Proposal) {
	p.Raw = r.span(func() {
		r.tuple(func() { p.Deposit = r.coin() }, func() { p.Refund = r.account() }, r.skipStrictly, r.skipStrictly)
	})
	return p
}
