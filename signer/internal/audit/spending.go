package audit

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// How long a signature counts against the daily limits, and against the 30-day ones.
const (
	Window     = 24 * time.Hour
	LongWindow = 30 * Window
)

// series is the key prefix of one asset's or one payee's running totals, which are filed by
// millisecond. Spending in any window is then the difference of two entries.
type series []byte

var coinSeries = series{0}

func tokenSeries(asset cardano.Asset) series {
	return slices.Concat([]byte{1 + byte(len(asset.Name))}, asset.Policy[:], []byte(asset.Name))
}

// payeeSeries starts with a byte that no token's does.
func payeeSeries(payee cardano.Hash28) series { return append(series{0xff}, payee[:]...) }

const (
	stampSize = 8
	endOfTime = math.MaxInt64
)

func (s series) key(millisecond int64) []byte {
	return binary.BigEndian.AppendUint64(slices.Clone(s), uint64(max(0, millisecond)))
}

// totalBefore gives all that was charged before a millisecond.
func (t *Tx) totalBefore(s series, millisecond int64) (*big.Int, error) {
	cursor := t.spending.Cursor()
	key, value := cursor.Seek(s.key(millisecond))
	if key == nil {
		key, value = cursor.Last()
	} else if _, err := unseal(key, value); err != nil {
		return nil, err
	} else {
		key, value = cursor.Prev()
	}
	if key == nil {
		return new(big.Int), nil
	}
	total, err := unseal(key, value)
	if !bytes.HasPrefix(key, s) {
		total = nil
	}
	return new(big.Int).SetBytes(total), err
}

// total gives all that was ever charged.
func (t *Tx) total(s series) (*big.Int, error) {
	total, err := t.totalBefore(s, endOfTime)
	if err == nil && bytes.Equal(s, coinSeries) && !bytes.Equal(total.Bytes(), t.Charged) {
		return nil, damage("some of its spending is missing")
	}
	return total, err
}

// spent has no upper end, so what was signed before the clock was set back still counts.
func (t *Tx) spent(s series, window time.Duration) (uint64, error) {
	total, err := t.total(s)
	if err != nil {
		return 0, err
	}
	expired, err := t.totalBefore(s, t.Now.Add(-window).UnixMilli())
	if err != nil || !total.Sub(total, expired).IsUint64() {
		return math.MaxUint64, err
	}
	return total.Uint64(), nil
}

// keysFrom lists a series's entries from a millisecond on, and stops once they are too many to rewrite.
func (t *Tx) keysFrom(s series, millisecond int64) (keys [][]byte) {
	cursor := t.spending.Cursor()
	for key, _ := cursor.Seek(s.key(millisecond)); bytes.HasPrefix(key, s) && len(keys) <= maxLaterTotals; key, _ = cursor.Next() {
		keys = append(keys, slices.Clone(key))
	}
	return keys
}

// uncharge takes an earlier charge out of every total that includes it.
func (t *Tx) uncharge(s series, c charge) error {
	if _, err := t.total(s); err != nil {
		return err
	}
	for _, key := range t.keysFrom(s, c.Millisecond) {
		stored, err := unseal(key, t.spending.Get(key))
		if err != nil {
			return err
		}
		total := new(big.Int).SetBytes(stored)
		if total.Sub(total, new(big.Int).SetUint64(c.Quantity)).Sign() < 0 {
			return damage("some of its spending is missing")
		}
		if err := t.putTotal(s, time.UnixMilli(stampOf(key)), total); err != nil {
			return err
		}
	}
	return nil
}

func stampOf(key []byte) int64 { return int64(binary.BigEndian.Uint64(key[len(key)-stampSize:])) }

func (t *Tx) charge(s series, quantity uint64) error {
	total, err := t.total(s)
	if err != nil {
		return err
	}
	return t.putTotal(s, t.Clock, total.Add(total, new(big.Int).SetUint64(quantity)))
}

func (t *Tx) putTotal(s series, at time.Time, total *big.Int) error {
	if bytes.Equal(s, coinSeries) {
		t.Charged = total.Bytes()
	}
	key := s.key(at.UnixMilli())
	return t.spending.Put(key, seal(key, total.Bytes()))
}

// TrustClock recovers from a clock that once ran ahead: spending dated after now
// is dated now, and so counts for one more Window. Holds lapse.
func (t *Tx) TrustClock() error {
	var ahead [][]byte
	err := t.spending.ForEach(func(key, value []byte) error {
		if _, err := unseal(key, value); err != nil {
			return err
		}
		if stampOf(key) > t.Now.UnixMilli() {
			ahead = append(ahead, slices.Clone(key))
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, key := range ahead { // in order, so each series ends on its last total
		total, _ := unseal(key, t.spending.Get(key))
		if err := t.putTotal(key[:len(key)-stampSize], t.Now, new(big.Int).SetBytes(total)); err != nil {
			return err
		}
		if err := t.spending.Delete(key); err != nil {
			return err
		}
	}
	// Rivals remember when they were charged, which is no longer where those charges are.
	t.Clock, t.Strikes, t.RivalsForgotten = t.Now, nil, t.Rivals
	if err := t.limitReservations(); err != nil {
		return err
	}
	return t.dropHolds(func(Hold) bool { return true })
}
