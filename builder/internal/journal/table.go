package journal

import (
	"bytes"
	"context"
	"encoding/json/v2"

	"go.etcd.io/bbolt"
)

// Table keeps values of one type in a File, as JSON under text keys. Nothing expires.
type Table[T any] struct {
	file *File
	name []byte
}

// NewTable does no I/O. The name is part of the stored format.
func NewTable[T any](file *File, name string) Table[T] {
	return Table[T]{file, []byte("table:" + name)}
}

// Get reports false if the key has no value.
func (t Table[T]) Get(ctx context.Context, key string) (value T, found bool, err error) {
	err = t.file.read(ctx, func(tx *bbolt.Tx) (err error) {
		value, found, err = getJSON[T](tx.Bucket(t.name), []byte(key))
		return err
	})
	return value, found, err
}

// Update stores what change makes of a key's value, with no other process in between.
// If change fails, nothing is stored and its error is returned. It must not use the File.
func (t Table[T]) Update(ctx context.Context, key string, change func(value T, found bool) (T, error)) (value T, err error) {
	err = t.file.write(ctx, func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucketIfNotExists(t.name)
		if err != nil {
			return err
		}
		old, found, err := getJSON[T](bucket, []byte(key))
		if err != nil {
			return err
		}
		if value, err = change(old, found); err != nil {
			return err
		}
		return putJSON(bucket, []byte(key), value)
	})
	return value, err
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

// getJSON takes a missing bucket for an empty one.
func getJSON[T any](bucket *bbolt.Bucket, key []byte) (value T, found bool, err error) {
	if bucket == nil {
		return value, false, nil
	}
	stored := bucket.Get(key)
	if stored == nil {
		return value, false, nil
	}
	return value, true, json.Unmarshal(stored, &value)
}

func putJSON[T any](bucket *bbolt.Bucket, key []byte, value T) error {
	stored, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return bucket.Put(key, stored)
}
