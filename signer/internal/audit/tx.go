package audit

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json/v2"
	"hash/crc32"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

const formatVersion = 1

var (
	metaBucket     = []byte("meta")
	recordsBucket  = []byte("records")
	spendingBucket = []byte("spending")
	outcomesBucket = []byte("outcomes")
	holdsBucket    = []byte("holds")

	stateKey = []byte("state")
)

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
	// PolicyFile is the last that was in force, so that its loss is not taken for having none.
	PolicyFile string `json:"policyFile,omitempty"`
	// Charged repeats the coin's last running total, to show up entries that a damaged page hides.
	Charged []byte `json:"charged"`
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

	meta, records, spending, outcomes, holds *bbolt.Bucket
}

func initialise(bolt *bbolt.Tx) error {
	for _, name := range [][]byte{metaBucket, recordsBucket, spendingBucket, outcomesBucket, holdsBucket} {
		if _, err := bolt.CreateBucket(name); err != nil {
			return err
		}
	}
	return putJSON(bolt.Bucket(metaBucket), stateKey, State{Version: formatVersion})
}

func begin(bolt *bbolt.Tx, now time.Time) (*Tx, error) {
	t := &Tx{
		Now: now.UTC(), meta: bolt.Bucket(metaBucket), records: bolt.Bucket(recordsBucket),
		spending: bolt.Bucket(spendingBucket), outcomes: bolt.Bucket(outcomesBucket), holds: bolt.Bucket(holdsBucket),
	}
	if t.meta == nil {
		return nil, damage("it is not a signer's database")
	}
	if err := unsealJSON(stateKey, t.meta.Get(stateKey), &t.State); err != nil {
		return nil, err
	}
	if t.Version != formatVersion {
		return nil, fault.New(Unavailable, "the audit log has format %d, and this program reads format %d. Upgrade vector-signer.", t.Version, formatVersion)
	}
	if slices.Contains([]*bbolt.Bucket{t.records, t.spending, t.outcomes, t.holds}, nil) {
		return nil, damage("a part of it is missing")
	}
	if t.Head.Seq > 0 && sha256.Sum256(t.records.Get(seqKey(t.Head.Seq))) != t.Head.Hash {
		return nil, damage("its last record has changed")
	}
	if t.Now.After(t.Clock) {
		t.Clock = t.Now
	}
	// Both grow at their ends, so half-filled pages would be waste.
	t.records.FillPercent, t.spending.FillPercent = 1, 1
	return t, nil
}

func (t *Tx) save() error {
	t.Strikes = slices.DeleteFunc(t.Strikes, t.forgiven)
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

// seal adds a checksum, which bbolt has for its headers only. Without one, a
// flipped bit could pass for a smaller debit.
func seal(key, value []byte) []byte {
	return binary.BigEndian.AppendUint32(value, checksum(key, value))
}

func unseal(key, sealed []byte) ([]byte, error) {
	end := len(sealed) - crc32.Size
	if end < 0 || binary.BigEndian.Uint32(sealed[end:]) != checksum(key, sealed[:end]) {
		return nil, damage("an entry fails its checksum")
	}
	return sealed[:end], nil
}

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value)
}

func putJSON[T any](bucket *bbolt.Bucket, key []byte, value T) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return bucket.Put(key, seal(key, encoded))
}

func unsealJSON[T any](key, sealed []byte, into *T) error {
	encoded, err := unseal(key, sealed)
	if err == nil && json.Unmarshal(encoded, into) != nil {
		return damage("an entry cannot be read")
	}
	return err
}
