// Package records reads and writes what Vector's contracts keep on chain:
// DIDs, token names, datums and redeemers.
//
// Anyone can put any datum at a contract's address. Decode follows the expected
// shape rather than the input, so its depth is fixed and its work is linear.
package records

import (
	"errors"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// ErrMalformed reports Plutus data that is not the record asked for. An integer
// beyond 64 bits counts as malformed.
var ErrMalformed = errors.New("the datum does not have the expected shape")

// codec either fills values from Plutus data or writes them as such, so that each
// record states its layout once.
type codec interface {
	// constructor visits the fields of an alternative numbered below count.
	constructor(index *int, count int, fields func())
	// list visits each item; length is how many there are to write.
	list(length int, item func(i int))
	integer(n *int64)
	natural(n *uint64)
	text(s *string)
	hash(h []byte)
	// data visits any one item, as its CBOR.
	data(item *[]byte)
}

// Decodable is a pointer to any of this package's datums and redeemers.
type Decodable interface{ visit(c codec) }

type layout[T any] interface {
	*T
	Decodable
}

// Decode reads a datum or redeemer in any encoding that the ledger accepts.
func Decode[T any, P layout[T]](data []byte) (T, error) {
	var record, none T
	if err := DecodeInto(P(&record), data); err != nil {
		return none, err
	}
	return record, nil
}

// DecodeInto is Decode into a zero record, which a failure may leave partly filled.
func DecodeInto(record Decodable, data []byte) error {
	r := reader{rest: string(data), left: 1}
	if record.visit(&r); r.failed || r.rest != "" {
		return ErrMalformed
	}
	return nil
}

// Encode writes a datum or redeemer as Plutus's serialiseData does.
func Encode[T any, P layout[T]](record T) []byte {
	var w writer
	P(&record).visit(&w)
	return w.out
}

// product visits the fields of a type that has one constructor.
func product(c codec, fields func()) { c.constructor(new(int), 1, fields) }

func noFields() {}

func listOf[T any](c codec, items *[]T, visit func(codec, *T)) {
	c.list(len(*items), func(i int) {
		if i == len(*items) {
			*items = append(*items, *new(T))
		}
		visit(c, &(*items)[i])
	})
}

// optional visits Some(value), or None if the pointer is nil.
func optional[T any](c codec, value **T, fields func(codec, *T)) { orNothing(c, 0, value, fields) }

// laterAlternative visits a type whose first constructor is empty, which a nil pointer
// stands for, and whose second has the fields.
func laterAlternative[T any](c codec, value **T, fields func(codec, *T)) {
	orNothing(c, 1, value, fields)
}

func orNothing[T any](c codec, withFields int, value **T, fields func(codec, *T)) {
	index := withFields
	if *value == nil {
		index = 1 - withFields
	}
	c.constructor(&index, 2, func() {
		if index != withFields {
			return
		}
		if *value == nil {
			*value = new(T)
		}
		fields(c, *value)
	})
}

// nested adapts a record's own layout for listOf and optional.
func nested[T any, P layout[T]](c codec, record *T) { P(record).visit(c) }

func hash32(c codec, hash *cardano.Hash32) { c.hash(hash[:]) }

func flag(c codec, set *bool) {
	var index int
	if *set {
		index = 1
	}
	c.constructor(&index, 2, noFields)
	*set = index == 1
}

func outRef(c codec, ref *cardano.OutRef) {
	product(c, func() {
		c.hash(ref.TxHash[:])
		index := uint64(ref.Index)
		c.natural(&index)
		// No output has an index near the cap, so a larger one still names nothing.
		ref.Index = uint32(min(index, 1<<32-1))
	})
}

// Credential is who owns a record: a key, or a script.
type Credential struct {
	Hash     cardano.Hash28
	IsScript bool
}

// Key returns the credential of a payment key.
func Key(hash cardano.Hash28) Credential { return Credential{Hash: hash} }

func (cred *Credential) visit(c codec) {
	var index int
	if cred.IsScript {
		index = 1
	}
	c.constructor(&index, 2, func() { c.hash(cred.Hash[:]) })
	cred.IsScript = index == 1
}
