package audit

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"hash"
	"os"
	"time"

	"go.etcd.io/bbolt"

	"github.com/vectormcp/vector-mcp/signer/internal/privatefile"
)

// A sealed wallet's log lies where an agent with a shell can write. So the process that
// has the key keeps a private copy of every table, decides by that copy alone, and writes
// each change to both. With each change it also stores a proof: a MAC of all the tables.
// The next process to be given the key checks that proof as it makes its own copy.

var proofBucket, proofKey = []byte("proof"), []byte("tables")

var errSealed = errors.New("the log is sealed")

type guard struct {
	private *bbolt.DB
	digest  digest
}

// digest stands for all entries of all tables. It is the XOR of their MACs, so that a
// change costs the same however many there are. It must stay secret: from enough sums, a
// set of entries that cancel each other could be worked out.
type digest struct {
	mac hash.Hash
	sum [sha256.Size]byte
}

// toggle adds an entry, or takes away one that was added. A nil value is no entry.
func (d *digest) toggle(table string, key, value []byte) {
	if value != nil {
		subtle.XORBytes(d.sum[:], d.sum[:], d.macOf([]byte(table), key, value))
	}
}

func (d *digest) proof() []byte { return d.macOf(d.sum[:]) }

func (d *digest) macOf(parts ...[]byte) []byte {
	d.mac.Reset()
	buffer := make([]byte, 0, sha256.Size)
	for _, part := range parts {
		d.mac.Write(binary.BigEndian.AppendUint64(buffer, uint64(len(part))))
		d.mac.Write(part)
	}
	return d.mac.Sum(buffer)
}

// Guard checks that the log is as a holder of the secret left it. From then on, nothing
// that another process does to the file bears on a decision of this one.
func (l *Log) Guard(secret []byte) error { return l.startGuard(secret, true) }

// Seal is Guard for a log that is taken as it stands. Afterwards only a guard can change it.
func (l *Log) Seal(secret []byte) error {
	if err := l.startGuard(secret, false); err != nil {
		return err
	}
	return l.Update(func(*Tx) error { return nil })
}

// Unseal lets any process change the log again.
func (l *Log) Unseal() error {
	return l.locked(func(*anchor) error {
		return withDatabase(l.path, true, func(bolt *bbolt.Tx) error {
			if bolt.Bucket(proofBucket) == nil {
				return nil
			}
			return bolt.DeleteBucket(proofBucket)
		})
	})
}

func (l *Log) startGuard(secret []byte, proved bool) error {
	private, err := unnamedDatabase()
	if err != nil {
		return l.explain(err)
	}
	g := &guard{private, digest{mac: hmac.New(sha256.New, secret)}}
	l.guard = nil
	err = l.inspect(func(t *Tx) error {
		for name, table := range t.tables() {
			if err := g.copyTable(name, *table); err != nil {
				return err
			}
		}
		if stored := t.records.Tx().Bucket(proofBucket); proved && (stored == nil || !hmac.Equal(stored.Get(proofKey), g.digest.proof())) {
			return damage("it was changed by a program that did not have the wallet's key")
		}
		return nil
	})
	if err != nil {
		return errors.Join(err, private.Close())
	}
	l.guard = g
	return nil
}

const copyBatch = 10_000

func (g *guard) copyTable(name string, table table) (err error) {
	table.Get(stateKey) // as in ForEach
	var previous []byte
	from := table.Cursor()
	key, value := from.First()
	for first := true; err == nil && (first || key != nil); first = false {
		err = g.private.Update(func(bolt *bbolt.Tx) error {
			into, err := bolt.CreateBucketIfNotExists([]byte(name))
			for n := 0; err == nil && key != nil && n < copyBatch; n++ {
				// They are copied first, since the file can change between two reads.
				key, value = bytes.Clone(key), bytes.Clone(value)
				// An entry that came twice would cancel itself, and so need no proof.
				if bytes.Compare(key, previous) <= 0 || value == nil {
					return damage("its entries are out of order")
				}
				g.digest.toggle(name, key, value)
				into.FillPercent, previous = 1, key
				err = into.Put(key, value)
				key, value = from.Next()
			}
			return err
		})
	}
	return err
}

// transact runs a transaction on the file within one on the private copy. The file's is
// committed first, so a full disk leaves the two alike.
func (g *guard) transact(path string, writing bool, now time.Time, run func(*Tx) error) error {
	changed := g.digest
	err := transaction(g.private, writing)(func(private *bbolt.Tx) error {
		return withDatabase(path, writing, func(stored *bbolt.Tx) error {
			t, whole := tablesIn(private, stored, now)
			for name, table := range t.tables() {
				table.stored, table.name, table.digest = stored.Bucket([]byte(name)), name, &changed
				whole = whole && table.stored != nil
			}
			if !whole || !bytes.Equal(t.meta.Get(stateKey), t.meta.stored.Get(stateKey)) {
				return damage("it is not as the unlocked wallet left it: another program has changed or replaced it")
			}
			if err := t.load(whole); err != nil {
				return err
			}
			if err := run(t); err != nil || !writing {
				return err
			}
			proofs, err := stored.CreateBucketIfNotExists(proofBucket)
			if err != nil {
				return err
			}
			return proofs.Put(proofKey, changed.proof())
		})
	})
	if err == nil {
		g.digest = changed
	}
	return err
}

func unnamedDatabase() (*bbolt.DB, error) {
	open := func(string, int, os.FileMode) (*os.File, error) { return privatefile.Unnamed() }
	return bbolt.Open("", 0o600, &bbolt.Options{OpenFile: open, NoSync: true, NoGrowSync: true, NoFreelistSync: true, NoStatistics: true})
}
