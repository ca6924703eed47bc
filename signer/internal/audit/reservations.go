package audit

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
)

// reservation is budget set aside for the end of an escrow. It counts in every window
// until it is used, when it becomes a charge of that moment, or expires.
type reservation struct {
	effects.Reserve
	// Whole is what Coin was before anything drew on it. No settlement may cost more, however
	// much a rival of it was charged: the owner may have approved that rival for another payee.
	Whole amount.Lovelace `json:"whole"`
	// Posted and Settled name the rivals that posted the escrow, and that last drew on it.
	Posted  uint64 `json:"posted"`
	Settled uint64 `json:"settled,omitzero"`
	// Paid means that only another attempt at the same settlement may draw on it.
	Paid    bool      `json:"paid,omitzero"`
	Expires time.Time `json:"expires"`
}

const (
	// longestDelivery is the most that a vault allows; adverts allow a day.
	longestDelivery = 7 * 24 * time.Hour
	// reclaimTime is how long a reservation outlasts its escrow's deadline.
	reclaimTime = 24 * time.Hour
	// retryTime is how long what is left of it waits for a settlement to be built again.
	retryTime = time.Hour
)

// key is the same for another attempt at the same post, which therefore reserves nothing more.
func (r reservation) key() []byte {
	return binary.BigEndian.AppendUint32(append(seqKey(r.Posted), r.Supplier[:]...), r.Escrow.Index)
}

func (t *Tx) reservations() ([]reservation, error) {
	all, err := allJSON[reservation](t.reserved)
	if err == nil && len(all) != t.Reservations {
		return nil, damage("some of its reservations are missing")
	}
	return all, err
}

func (d *Debit) planReservations(inputs []cardano.OutRef) error {
	clock := d.t.Clock
	for _, reserve := range d.cost.Reserves {
		wait := min(max(reserve.DeliverBy.Sub(clock), 0), longestDelivery)
		d.made = append(d.made, reservation{Reserve: reserve, Whole: reserve.Coin, Posted: d.rivals.ID, Expires: clock.Add(wait + reclaimTime)})
	}
	all, err := d.t.reservations()
	for _, r := range all {
		if !clock.Before(r.Expires) {
			d.expired = append(d.expired, r.key())
		} else if i := slices.IndexFunc(d.made, func(made reservation) bool { return made.Coin >= r.Coin && bytes.Equal(made.key(), r.key()) }); i < 0 {
			d.open = append(d.open, r)
		}
	}
	// A cheaper attempt leaves the dearer one's reservation in place, since either may confirm.
	d.made = slices.DeleteFunc(d.made, func(made reservation) bool {
		return slices.ContainsFunc(d.open, func(r reservation) bool { return bytes.Equal(made.key(), r.key()) })
	})
	if d.cost.Settles != nil {
		d.settled = d.bestFor(*d.cost.Settles, inputs)
	}
	return err
}

// bestFor picks the reservation that a settlement draws on. A supplier's outputs cannot
// be told apart offline, but any reservation that covers the cost was charged for it.
func (d *Debit) bestFor(s effects.Settlement, inputs []cardano.OutRef) *reservation {
	const retry, named, likely, drawnOn = 0, 1, 2, 3
	rank := func(r reservation) int {
		switch {
		case r.Settled == d.rivals.ID:
			return retry
		case slices.Contains(inputs, r.Escrow):
			return named
		case r.Settled == 0:
			return likely
		}
		return drawnOn
	}
	candidates := slices.DeleteFunc(slices.Clone(d.open), func(r reservation) bool {
		// The minute allows for a chain whose first slot is known only roughly.
		overdue := s.From.Add(time.Minute).After(r.DeliverBy)
		covers := d.cost.Outflow <= r.Whole && d.drawn() <= r.Coin
		fits := covers && (s.Supplier.IsZero() || s.Supplier == r.Supplier) && (s.Refund.IsZero() || s.Refund == r.Refund)
		return !fits || rank(r) != retry && r.Paid || rank(r) > named && s.Supplier.IsZero() && !overdue
	})
	if len(candidates) == 0 {
		return nil
	}
	return new(slices.MinFunc(candidates, func(a, b reservation) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Coin, b.Coin), a.DeliverBy.Compare(b.DeliverBy))
	}))
}

func (d *Debit) putReservations() error {
	for _, key := range d.expired {
		if err := d.t.reserved.Delete(key); err != nil {
			return err
		}
	}
	d.t.Reservations = len(d.open) + len(d.made)
	changed := d.made
	if d.settled != nil {
		r := *d.settled
		r.Coin, r.Settled = r.Coin-d.drawn(), d.rivals.ID
		if last := d.t.Clock.Add(retryTime); last.Before(r.Expires) {
			r.Expires = last
		}
		// A transaction that pays nobody may have been another escrow's, so the payout stays reserved.
		if s := d.cost.Settles; !s.Supplier.IsZero() || !s.Refund.IsZero() {
			r.Coin, r.Paid = min(r.Coin, effects.SettlementFees), true
		}
		changed = append(changed, r)
	}
	for _, r := range changed {
		if err := putJSON(d.t.reserved, r.key(), r); err != nil {
			return err
		}
	}
	return nil
}

// limitReservations brings back those that were dated by a clock that ran ahead.
func (t *Tx) limitReservations() error {
	all, err := t.reservations()
	for _, r := range all {
		if latest := t.Now.Add(longestDelivery + reclaimTime); err == nil && r.Expires.After(latest) {
			r.Expires = latest
			err = putJSON(t.reserved, r.key(), r)
		}
	}
	return err
}
