package audit

import (
	"crypto/sha256"
	"errors"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const formatVersion = 2

var recordsBucket, stateKey = []byte("records"), []byte("state")

// State is what every decision needs to know.
type State struct {
	Version int  `json:"version"`
	Head    Head `json:"head"`
	// Clock is the latest time that the log has seen. Spending is dated
	// by it, so that a clock set back and then right again ages nothing.
	Clock   time.Time `json:"clock"`
	Paused  bool      `json:"paused"`
	Demoted bool      `json:"demoted"`
	Strikes []strike  `json:"strikes"`
	// Wallets are the payment keys of those that have been bound to this log.
	Wallets []cardano.Hash28 `json:"wallets,omitempty"`
	// PolicyFile is the last that was in force, so that its loss is not taken for having none.
	PolicyFile string `json:"policyFile,omitempty"`
	// Charged repeats the coin's last running total, to show up entries that a damaged page hides.
	Charged []byte `json:"charged"`
	// Reservations counts them, for the same reason.
	Reservations int `json:"reservations,omitzero"`
	// Rivals is the number of the latest set of rivals. Those up to RivalsForgotten take no more.
	Rivals          uint64 `json:"rivals,omitzero"`
	RivalsForgotten uint64 `json:"rivalsForgotten,omitzero"`
}

type strike struct {
	TxHash cardano.Hash32 `json:"txHash"`
	Time   time.Time      `json:"time"`
}

// Tx is the log during one Update or View.
type Tx struct {
	State
	// Now is what the system's clock says.
	Now time.Time

	// denied are those whose denial waits to be written, during a View.
	denied []Subject

	records                         *bbolt.Bucket
	meta, spending, outcomes, holds table
	// inputs gives the rivals that an input is tied to. outputs and shared are for Recall.
	inputs, rivals, reserved, outputs, shared table
}

func initialise(bolt *bbolt.Tx) error {
	if _, err := bolt.CreateBucket(recordsBucket); err != nil {
		return err
	}
	t := &Tx{State: State{Version: formatVersion}}
	if err := t.createTables(bolt); err != nil {
		return err
	}
	return t.save()
}

func (t *Tx) createTables(bolt *bbolt.Tx) (err error) {
	for name, table := range t.tables() {
		if table.Bucket, err = bolt.CreateBucketIfNotExists([]byte(name)); err != nil {
			return err
		}
	}
	return nil
}

// errEarlierFormat asks for a transaction that can write, which migrates the log.
var errEarlierFormat = errors.New("it has an earlier format")

func begin(bolt *bbolt.Tx, now time.Time) (*Tx, error) {
	t, whole := tablesIn(bolt, bolt, now)
	return t, t.load(whole)
}

func tablesIn(bolt, withRecords *bbolt.Tx, now time.Time) (t *Tx, whole bool) {
	t = &Tx{Now: now.UTC(), records: withRecords.Bucket(recordsBucket)}
	whole = t.records != nil
	for name, table := range t.tables() {
		table.Bucket = bolt.Bucket([]byte(name))
		whole = whole && table.Bucket != nil
	}
	return t, whole
}

func (t *Tx) load(whole bool) error {
	if t.meta.Bucket == nil {
		return damage("it is not a signer's database")
	}
	if err := unsealJSON(stateKey, t.meta.Get(stateKey), &t.State); err != nil {
		return err
	}
	switch {
	case t.Version == 1 && !t.meta.Writable():
		return errEarlierFormat
	case t.Version == 1:
		if err := t.migrateFrom1(t.meta.Tx()); err != nil {
			return err
		}
	case t.Version != formatVersion:
		return fault.New(Unavailable, "the audit log has format %d, and this program reads format %d. Upgrade vector-signer.", t.Version, formatVersion)
	case !whole:
		return damage("a part of it is missing")
	}
	if t.Head.Seq > 0 && sha256.Sum256(t.records.Get(seqKey(t.Head.Seq))) != t.Head.Hash {
		return damage("its last record has changed")
	}
	if t.Now.After(t.Clock) {
		t.Clock = t.Now
	}
	// Both grow at their ends, so half-filled pages would be waste.
	t.records.FillPercent, t.rivals.FillPercent = 1, 1
	return nil
}

func (t *Tx) save() error {
	if !t.Demoted {
		t.Strikes = slices.DeleteFunc(t.Strikes, t.forgiven)
	}
	return putJSON(t.meta, stateKey, t.State)
}

func (t *Tx) forgiven(s strike) bool { return t.Clock.Sub(s.Time) > time.Hour }

// Strike counts a transaction that was not signed, and gives the number of
// different ones in the last hour.
func (t *Tx) Strike(hash cardano.Hash32) int {
	t.Strikes = slices.DeleteFunc(t.Strikes, func(s strike) bool { return s.TxHash == hash || t.forgiven(s) })
	t.Strikes = append(t.Strikes, strike{hash, t.Clock})
	return len(t.Strikes)
}

// Unstrike takes back a transaction's strike, and reports whether it was the last.
func (t *Tx) Unstrike(hash cardano.Hash32) (last bool) {
	had := len(t.Strikes)
	t.Strikes = slices.DeleteFunc(t.Strikes, func(s strike) bool { return s.TxHash == hash })
	return had > 0 && len(t.Strikes) == 0
}
