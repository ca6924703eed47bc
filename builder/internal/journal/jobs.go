package journal

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"time"

	"go.etcd.io/bbolt"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Step is one transaction of a job that is to reach the chain exactly once. It is
// kept for good, so that its key never pays again.
type Step struct {
	// Revision counts the changes, so that a process can tell that another made one.
	Revision int `json:"revision"`
	// Details is a digest of what the job was asked to do.
	Details cardano.Hash32 `json:"details"`
	Began   time.Time      `json:"began"`
	// Covers is how many of the job's payments the step makes.
	Covers int `json:"covers,omitzero"`
	// Tool and Arguments build each attempt. Arguments are dropped on confirmation.
	Tool      string         `json:"tool"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	// Attempts are oldest first, and all but the last are signed. Once the step is
	// Confirmed, only the attempt that is in a block remains.
	Attempts  []Attempt `json:"attempts"`
	Confirmed bool      `json:"confirmed,omitzero"`
	// Hold is the hash under which the signer last held the step for its owner.
	Hold cardano.Hash32 `json:"hold,omitzero"`
}

// Attempt is one build of a Step.
type Attempt struct {
	Hash cardano.Hash32  `json:"hash"`
	Fee  amount.Lovelace `json:"fee"`
	// Result is what the build tool answered, without the transaction's bytes.
	Result jsontext.Value `json:"result,omitzero"`
	// CBOR lacks the Witnesses. They are stored before they are sent anywhere, so an
	// attempt that has none was never submitted by its job.
	CBOR      []byte       `json:"cbor,omitzero"`
	Witnesses []tx.Witness `json:"witnesses,omitzero"`
	// Keys names the signer's key of each witness.
	Keys []string `json:"keys,omitzero"`
	// Dead marks an attempt that was proved unable to confirm.
	Dead bool `json:"dead,omitzero"`
}

// Prefixed lists the values whose keys start with prefix, in the order of the keys.
func (t Table[T]) Prefixed(ctx context.Context, prefix string) (values []T, err error) {
	err = t.file.read(ctx, func(tx *bbolt.Tx) error {
		return eachPrefixed(tx.Bucket(t.name), prefix, func(_ []byte, value T) { values = append(values, value) })
	})
	return values, err
}

// PutAndPrune stores a value. In the same write it deletes the stale values among
// those whose keys start with prefix.
func (t Table[T]) PutAndPrune(ctx context.Context, key string, value T, prefix string, isStale func(T) bool) error {
	return t.file.write(ctx, func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucketIfNotExists(t.name)
		if err != nil {
			return err
		}
		var stale [][]byte
		err = eachPrefixed(bucket, prefix, func(key []byte, value T) {
			if isStale(value) {
				stale = append(stale, bytes.Clone(key))
			}
		})
		for ; err == nil && len(stale) > 0; stale = stale[1:] {
			err = bucket.Delete(stale[0])
		}
		if err != nil {
			return err
		}
		return putJSON(bucket, []byte(key), value)
	})
}

func eachPrefixed[T any](bucket *bbolt.Bucket, prefix string, visit func(key []byte, value T)) error {
	if bucket == nil {
		return nil
	}
	cursor, start := bucket.Cursor(), []byte(prefix)
	for key, stored := cursor.Seek(start); key != nil && bytes.HasPrefix(key, start); key, stored = cursor.Next() {
		var value T
		if err := json.Unmarshal(stored, &value); err != nil {
			return err
		}
		visit(key, value)
	}
	return nil
}
