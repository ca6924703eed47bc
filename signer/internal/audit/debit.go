package audit

import (
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
)

// Debit is how a cost would be charged, given its rivals and the open reservations.
// Nothing is written before Charge.
type Debit struct {
	t      *Tx
	cost   effects.Cost
	rivals rivals
	// moved has the rivals' charges that become this signature's, by series.
	moved map[string][]charge

	// open leaves out the reservations that those in made replace.
	open, made []reservation
	expired    [][]byte
	settled    *reservation
}

// Debit prepares the charge for a transaction with these inputs.
func (t *Tx) Debit(inputs []cardano.OutRef, cost effects.Cost) (*Debit, error) {
	r, err := t.rivalsOf(inputs)
	if err != nil {
		return nil, err
	}
	d := &Debit{t: t, cost: cost, rivals: r, moved: map[string][]charge{}}
	d.rivals.Charges = map[string][]charge{}
	for s, quantity := range d.exclusive {
		name := s.String()
		moved, staying := t.splitCharges(s, r.Charges[name], quantity)
		d.moved[name], d.rivals.Charges[name] = moved, append(staying, charge{t.Clock.UnixMilli(), quantity})
	}
	return d, d.planReservations(inputs)
}

// exclusive yields what is lost only if the inputs are spent, and so by one rival at most.
// Every rival can fail in turn, so collateral is no part of it.
func (d *Debit) exclusive(yield func(series, uint64) bool) {
	more := yield(coinSeries, uint64(d.cost.Outflow-d.cost.Collateral))
	for _, token := range d.cost.TokensCharged {
		more = more && yield(tokenSeries(token.Asset), uint64(token.Quantity))
	}
	for payee, coin := range d.cost.Paid {
		more = more && (coin == 0 || yield(payeeSeries(payee), uint64(coin)))
	}
}

// drawn is what a settlement takes from its reservation: how much more coin would count
// against the daily limit or, if that is more, against its supplier's.
func (d *Debit) drawn() amount.Lovelace {
	extra := func(s series, coin amount.Lovelace) amount.Lovelace {
		return coin - amount.Lovelace(within(d.moved[s.String()], d.t.Now, Window))
	}
	supplier := d.cost.Settles.Supplier
	return max(extra(coinSeries, d.cost.Outflow), extra(payeeSeries(supplier), d.cost.Paid[supplier]))
}

// Settles reports whether an escrow's reservation covers the whole cost.
func (d *Debit) Settles() bool { return d.settled != nil }

// Past gives what counts against the budgets beside this cost.
func (d *Debit) Past(budgets policy.Budgets) (past policy.Past, err error) {
	others := func(s series, window time.Duration) uint64 {
		var spent uint64
		if err == nil {
			spent, err = d.t.spent(s, window)
		}
		return spent - min(spent, within(d.moved[s.String()], d.t.Now, window))
	}
	coin := func(s series, monthly *amount.Lovelace, reserved amount.Lovelace) (spent policy.Spent) {
		spent.Day = effects.Plus(amount.Lovelace(others(s, Window)), reserved)
		if monthly != nil {
			spent.Month = effects.Plus(amount.Lovelace(others(s, LongWindow)), reserved)
		}
		return spent
	}
	past = policy.Past{
		Now: d.t.Now, Latest: d.t.Clock, OpenEscrows: len(d.open),
		Tokens: map[cardano.Asset]amount.Quantity{}, Payees: map[cardano.Hash28]policy.Spent{},
	}
	reservedFor := map[cardano.Hash28]amount.Lovelace{}
	for _, r := range d.open {
		past.Reserved, reservedFor[r.Supplier] = effects.Plus(past.Reserved, r.Coin), effects.Plus(reservedFor[r.Supplier], r.Coin)
	}
	past.Coin = coin(coinSeries, budgets.Monthly, past.Reserved)
	for asset := range budgets.Tokens {
		past.Tokens[asset] = amount.Quantity(others(tokenSeries(asset), Window))
	}
	for payee, limits := range budgets.Payees {
		past.Payees[payee] = coin(payeeSeries(payee), limits.Monthly, reservedFor[payee])
	}
	return past, err
}

// Past gives all that counts against the budgets now.
func (t *Tx) Past(budgets policy.Budgets) (policy.Past, error) {
	nothing, err := t.Debit(nil, effects.Cost{})
	if err != nil {
		return policy.Past{}, err
	}
	return nothing.Past(budgets)
}

// Charge debits the budgets.
func (d *Debit) Charge() error {
	t := d.t
	for s, quantity := range d.exclusive {
		for _, moved := range d.moved[s.String()] {
			if err := t.uncharge(s, moved); err != nil {
				return err
			}
		}
		if err := t.charge(s, quantity); err != nil {
			return err
		}
	}
	if err := t.charge(coinSeries, uint64(d.cost.Collateral)); err != nil {
		return err
	}
	if err := d.putReservations(); err != nil {
		return err
	}
	return t.putRivals(d.rivals)
}
