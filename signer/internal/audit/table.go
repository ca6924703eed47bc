package audit

import (
	"encoding/binary"
	"encoding/json/v2"
	"hash/crc32"

	"go.etcd.io/bbolt"
)

// table is a bucket on which decisions depend. Change it only through Put and Delete,
// never through a cursor.
type table struct {
	// Bucket is what is read. Under a guard it is the private copy, and stored is the file's.
	*bbolt.Bucket
	stored *bbolt.Bucket
	name   string
	digest *digest
}

// Put adds or replaces an entry.
func (t table) Put(key, value []byte) error {
	if t.stored != nil {
		t.digest.toggle(t.name, key, t.Get(key))
		t.digest.toggle(t.name, key, value)
		t.stored.FillPercent = t.FillPercent
		if err := t.stored.Put(key, value); err != nil {
			return err
		}
	}
	return t.Bucket.Put(key, value)
}

// Delete removes an entry, if it is there.
func (t table) Delete(key []byte) error {
	if t.stored != nil {
		t.digest.toggle(t.name, key, t.Get(key))
		if err := t.stored.Delete(key); err != nil {
			return err
		}
	}
	return t.Bucket.Delete(key)
}

// tables lists them all, by their names in the file.
func (t *Tx) tables() map[string]*table {
	return map[string]*table{
		"meta": &t.meta, "spending": &t.spending, "outcomes": &t.outcomes, "holds": &t.holds,
		"inputs": &t.inputs, "rivals": &t.rivals, "reserved": &t.reserved, "outputs": &t.outputs, "shared": &t.shared,
	}
}

// ForEach looks a key up first. An empty table whose page has lost its type makes that
// fail, whereas bbolt would walk the page until memory runs out.
func (t table) ForEach(visit func(key, value []byte) error) error {
	t.Get(stateKey)
	return t.Bucket.ForEach(visit)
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

func putJSON[T any](into table, key []byte, value T) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return into.Put(key, seal(key, encoded))
}

func getJSON[T any](from table, key []byte) (value T, found bool, err error) {
	sealed := from.Get(key)
	if sealed != nil {
		err = unsealJSON(key, sealed, &value)
	}
	return value, sealed != nil, err
}

func allJSON[T any](from table) (all []T, err error) {
	err = from.ForEach(func(key, sealed []byte) error {
		all = append(all, *new(T))
		return unsealJSON(key, sealed, &all[len(all)-1])
	})
	return all, err
}

func unsealJSON[T any](key, sealed []byte, into *T) error {
	encoded, err := unseal(key, sealed)
	if err == nil && json.Unmarshal(encoded, into) != nil {
		return damage("an entry cannot be read")
	}
	return err
}
