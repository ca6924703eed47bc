package journal

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"go.etcd.io/bbolt"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// The buckets of transactions in a File.
var (
	// recordsBucket maps a hash to its numbered record.
	recordsBucket = []byte("records")
	// builtBucket and submittedBucket map records' numbers to their hashes, oldest first.
	builtBucket, submittedBucket = []byte("built"), []byte("submitted")
	// filedBucket has an empty value at each key, zero byte and hash.
	filedBucket = []byte("filed")
)

// Disk is the Store that the stdio builders and commands of one OS user share. A build is a
// draft until it gets a signature, and from then on a durable record. A replacement is durable
// from the start: if it were forgotten and then confirmed, the transaction that it replaces
// would seem to have lost to an unrelated one, and be paid again.
type Disk struct {
	file                   *File
	drafts                 Drafts[Record]
	maxBuilt, maxSubmitted uint64
}

// NewDisk does no I/O.
func NewDisk(file *File) *Disk {
	return &Disk{file, NewDrafts[Record](file, "records"), MaxBuilt, MaxSubmitted}
}

type numbered struct {
	Number uint64 `json:"number"`
	Record Record `json:"record"`
}

// Add implements Store.
func (d *Disk) Add(ctx context.Context, build NewBuild) error {
	err := d.drafts.changeRecent(ctx, build.Caller, func(earlier []Build) ([]Build, error) {
		taken, err := d.drafts.isTaken(ctx, build.Record.Hash)
		if err != nil {
			return nil, err
		}
		recent, err := build.join(earlier, taken)
		if err != nil {
			return nil, err
		}
		return recent, d.drafts.Put(ctx, build.Record.Hash, build.Record)
	})
	if err != nil || build.Record.FirstAttempt.IsZero() {
		return err
	}
	return d.write(ctx, func(tx *bbolt.Tx) error {
		if tx.Bucket(recordsBucket).Get(build.Record.Hash[:]) != nil { // its draft was lost
			return ErrHashTaken
		}
		return d.insert(tx, build.Record)
	})
}

// Recent implements Store.
func (d *Disk) Recent(ctx context.Context, caller string) ([]Build, error) {
	return d.drafts.recent(ctx, caller)
}

// Save implements Store.
func (d *Disk) Save(ctx context.Context, record Record) error {
	if err := d.write(ctx, func(tx *bbolt.Tx) error { return errors.Join(remove(tx, record.Hash), d.insert(tx, record)) }); err != nil {
		return err
	}
	_ = d.drafts.retire(ctx, record.Hash) // Get prefers the record to a draft that stays.
	return nil
}

// Get implements Store. It reads the draft first: Save writes the record and then empties the
// draft, so in the other order both could be missed.
func (d *Disk) Get(ctx context.Context, hash cardano.Hash32) (Record, bool, error) {
	draft, drafted, draftErr := d.drafts.Get(ctx, hash.String())
	var (
		stored numbered
		saved  bool
	)
	err := d.file.read(ctx, func(tx *bbolt.Tx) (err error) {
		stored, saved, err = getJSON[numbered](tx.Bucket(recordsBucket), hash[:])
		return err
	})
	switch {
	case saved:
		return stored.Record, true, err
	case drafted && draft.Hash == hash:
		return draft, true, err
	default:
		return Record{}, false, cmp.Or(err, draftErr)
	}
}

// Filed implements Store.
func (d *Disk) Filed(ctx context.Context, keys []Key) (records []Record, err error) {
	err = d.file.read(ctx, func(tx *bbolt.Tx) error {
		filed := tx.Bucket(filedBucket)
		if filed == nil {
			return nil
		}
		seen, cursor := map[cardano.Hash32]bool{}, filed.Cursor()
		for _, key := range keys {
			prefix := filedKey(key, nil)
			for entry, _ := cursor.Seek(prefix); bytes.HasPrefix(entry, prefix); entry, _ = cursor.Next() {
				if hash := cardano.Hash32(entry[len(prefix):]); !seen[hash] {
					stored, _, err := getJSON[numbered](tx.Bucket(recordsBucket), hash[:])
					if err != nil {
						return err
					}
					records, seen[hash] = append(records, stored.Record), true
				}
			}
		}
		return nil
	})
	return records, err
}

// Settle implements Store.
func (d *Disk) Settle(ctx context.Context, records []Record) error {
	return d.write(ctx, func(tx *bbolt.Tx) (err error) {
		for _, record := range records {
			err = errors.Join(err, unfile(tx, record.Hash, record.Keys))
		}
		return err
	})
}

func (d *Disk) write(ctx context.Context, change func(*bbolt.Tx) error) error {
	return d.file.write(ctx, func(tx *bbolt.Tx) error {
		for _, name := range [][]byte{recordsBucket, builtBucket, submittedBucket, filedBucket} {
			if _, err := tx.CreateBucketIfNotExists(name); err != nil {
				return err
			}
		}
		return change(tx)
	})
}

// insert stores and files a record, and drops the one that it makes too old.
func (d *Disk) insert(tx *bbolt.Tx, record Record) error {
	order, most := orderOf(tx, record), d.maxBuilt
	if record.IsSubmitted() {
		most = d.maxSubmitted
	}
	number, err := order.NextSequence()
	err = errors.Join(err, order.Put(numberKey(number), record.Hash[:]), putJSON(tx.Bucket(recordsBucket), record.Hash[:], numbered{number, record}))
	for _, key := range slices.Concat(record.Keys, record.Claims) {
		err = errors.Join(err, tx.Bucket(filedBucket).Put(filedKey(key, record.Hash[:]), nil))
	}
	if oldest := order.Get(numberKey(number - min(number, most))); oldest != nil {
		err = errors.Join(err, remove(tx, cardano.Hash32(oldest)))
	}
	return err
}

func remove(tx *bbolt.Tx, hash cardano.Hash32) error {
	stored, found, err := getJSON[numbered](tx.Bucket(recordsBucket), hash[:])
	if err != nil || !found {
		return err
	}
	return errors.Join(
		tx.Bucket(recordsBucket).Delete(hash[:]),
		orderOf(tx, stored.Record).Delete(numberKey(stored.Number)),
		unfile(tx, hash, slices.Concat(stored.Record.Keys, stored.Record.Claims)),
	)
}

func unfile(tx *bbolt.Tx, hash cardano.Hash32, keys []Key) (err error) {
	for _, key := range keys {
		err = errors.Join(err, tx.Bucket(filedBucket).Delete(filedKey(key, hash[:])))
	}
	return err
}

func orderOf(tx *bbolt.Tx, record Record) *bbolt.Bucket {
	if record.IsSubmitted() {
		return tx.Bucket(submittedBucket)
	}
	return tx.Bucket(builtBucket)
}

func numberKey(number uint64) []byte { return binary.BigEndian.AppendUint64(nil, number) }

func filedKey(key Key, hash []byte) []byte { return slices.Concat([]byte(key), []byte{0}, hash) }
