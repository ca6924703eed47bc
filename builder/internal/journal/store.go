// Package journal remembers transactions that are not yet in a block. A built one
// waits for its witnesses and steers its caller's next selection; a submitted one
// overlays the UTxO set. Anyone can build for any address, so only a transaction
// that a node has accepted ever hides a UTxO.
package journal

import (
	"context"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// How much a Store keeps. Past a bound, the oldest entry goes.
const (
	MaxBuilt     = 8192
	MaxSubmitted = 16384
	MaxCallers   = 4096
	// RecentBuilds is how many of one caller's builds steer selection.
	RecentBuilds = 16
)

// Record is a built or submitted transaction.
type Record struct {
	Hash cardano.Hash32 `json:"hash"`
	// CBOR is signed once the transaction is submitted.
	CBOR   []byte  `json:"cbor"`
	Inputs []Input `json:"inputs"`
	// Reads are the collateral and reference inputs that were in a block when it was built.
	Reads []cardano.OutRef `json:"reads,omitempty"`
	// ValidUntil is the first slot in which it is invalid; zero if there is none.
	ValidUntil uint64 `json:"validUntil"`

	// SeenAt is the chain's tip when the inputs were looked up.
	SeenAt uint64 `json:"seenAt"`

	// SubmittedAt is zero for a transaction that is only built.
	SubmittedAt time.Time `json:"submittedAt,omitzero"`
	// Store.Overlaying finds it under Keys until it is settled, and under Claims
	// for as long as it is kept.
	Keys   []Key `json:"keys,omitempty"`
	Claims []Key `json:"claims,omitempty"`
}

// IsExpired reports whether no block from the slot on can hold the transaction.
func (r Record) IsExpired(slot uint64) bool { return r.ValidUntil != 0 && slot >= r.ValidUntil }

// Input is a UTxO that a transaction spends.
type Input struct {
	Ref cardano.OutRef `json:"ref"`
	// Holder is the key of its address; empty if that could not be learnt.
	Holder Key `json:"holder"`
	// Unconfirmed marks the output of another pending transaction.
	Unconfirmed bool `json:"unconfirmed,omitzero"`
}

// Key names something that a submitted transaction touches. It is plain ASCII.
type Key string

// AddressKey finds the transactions that spend from or pay to an address.
func AddressKey(address cardano.Address) Key { return Key("a" + cardano.Hex(address.Bytes()).String()) }

func spenderKey(ref cardano.OutRef) Key { return Key("s" + ref.String()) }

func hashKey(hash cardano.Hash32) Key { return Key("t" + hash.String()) }

func claimKey(ref cardano.OutRef) Key { return Key("c" + ref.String()) }

// Claimants lists the submitted transactions, settled or not, that spend any of refs.
func Claimants(ctx context.Context, store Store, refs []cardano.OutRef) ([]Record, error) {
	keys := make([]Key, len(refs))
	for i, ref := range refs {
		keys[i] = claimKey(ref)
	}
	return store.Overlaying(ctx, keys)
}

// Submitted returns the record of the signed transaction, accepted now.
func (r Record) Submitted(signed []byte, outputs []cardano.Output) Record {
	r.CBOR, r.SubmittedAt, r.Keys, r.Claims = signed, time.Now(), []Key{hashKey(r.Hash)}, nil
	for _, input := range r.Inputs {
		r.Keys, r.Claims = append(r.Keys, spenderKey(input.Ref)), append(r.Claims, claimKey(input.Ref))
		if input.Holder != "" {
			r.Keys = append(r.Keys, input.Holder)
		}
	}
	for _, output := range outputs {
		r.Keys = append(r.Keys, AddressKey(output.Address))
	}
	slices.Sort(r.Keys)
	r.Keys = slices.Compact(r.Keys)
	return r
}

// Store keeps records for one process or for several replicas.
type Store interface {
	// SaveBuilt keeps an unsigned transaction, and what it uses (spends or pledges)
	// as the caller's latest build.
	SaveBuilt(ctx context.Context, caller string, record Record, uses []cardano.OutRef) error
	// Recent lists what each of the caller's last RecentBuilds builds uses, newest first.
	Recent(ctx context.Context, caller string) ([][]cardano.OutRef, error)
	// SaveSubmitted keeps an accepted transaction and files it under its keys.
	SaveSubmitted(ctx context.Context, record Record) error
	// Get prefers a submitted record to a built one.
	Get(ctx context.Context, hash cardano.Hash32) (record Record, found bool, err error)
	// Overlaying lists the records filed under any of the keys, once each.
	Overlaying(ctx context.Context, keys []Key) ([]Record, error)
	// Settle removes records from under their Keys. Get still finds them.
	Settle(ctx context.Context, records []Record) error
}
