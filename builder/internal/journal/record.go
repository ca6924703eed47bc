package journal

import (
	"cmp"
	"context"
	"encoding/hex"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// Record is a built or submitted transaction.
type Record struct {
	Hash cardano.Hash32 `json:"hash"`
	// CBOR is signed once the transaction is submitted.
	CBOR   []byte  `json:"cbor"`
	Inputs []Input `json:"inputs"`
	// Reads are its collateral and reference inputs, and ReadHolders their addresses.
	Reads       []cardano.OutRef `json:"reads,omitempty"`
	ReadHolders []Key            `json:"readHolders,omitempty"`
	// ValidUntil is the first slot in which it is invalid; zero if there is none.
	ValidUntil uint64 `json:"validUntil"`

	// FirstAttempt is set if this replaces another transaction. It names the one that
	// began the job, however many replacements lie between.
	FirstAttempt cardano.Hash32 `json:"firstAttempt,omitzero"`
	// Inherited are the inputs that it shares with those earlier attempts.
	Inherited []cardano.OutRef `json:"inherited,omitempty"`
	// Foreign marks a transaction that was built elsewhere, or before the journal was lost.
	// It may have earlier attempts that are not known here.
	Foreign bool `json:"foreign,omitzero"`

	// SubmittedAt is zero for a transaction that is only built.
	SubmittedAt time.Time `json:"submittedAt,omitzero"`
	// Unacknowledged marks a submission that no node is known to have accepted.
	Unacknowledged bool `json:"unacknowledged,omitzero"`
	// Store.Filed finds it under Keys until it is settled, and under Claims for as
	// long as it is kept.
	Keys   []Key `json:"keys,omitempty"`
	Claims []Key `json:"claims,omitempty"`
}

// IsSubmitted reports whether the transaction was sent, whatever came of it.
func (r Record) IsSubmitted() bool { return !r.SubmittedAt.IsZero() }

// IsExpired reports whether no block from the slot on can hold the transaction.
func (r Record) IsExpired(slot uint64) bool { return r.ValidUntil != 0 && slot >= r.ValidUntil }

// Job is the same for a transaction and all that replace it.
func (r Record) Job() cardano.Hash32 { return cmp.Or(r.FirstAttempt, r.Hash) }

// SharedInputs are those that a replacement must spend too. They are the same for every
// replacement of one attempt, so that these also exclude one another.
func (r Record) SharedInputs() []cardano.OutRef {
	switch {
	case len(r.Inherited) > 0:
		return r.Inherited
	case r.Foreign:
		return r.InputRefs()
	default:
		return r.InputRefs()[:min(len(r.Inputs), 1)]
	}
}

// InputRefs lists what the transaction spends.
func (r Record) InputRefs() []cardano.OutRef {
	refs := make([]cardano.OutRef, len(r.Inputs))
	for i, input := range r.Inputs {
		refs[i] = input.Ref
	}
	return refs
}

// Submitted returns the record of the signed transaction, sent now.
func (r Record) Submitted(signed []byte, outputs []cardano.Output) Record {
	r.CBOR, r.SubmittedAt, r.Unacknowledged = signed, time.Now(), false
	r.Keys, r.Claims = []Key{hashKey(r.Hash)}, []Key{jobKey(r.Job())}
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

// Address undoes AddressKey, and reports false for an empty key.
func (k Key) Address() (cardano.Address, bool) {
	if k == "" {
		return cardano.Address{}, false
	}
	raw, _ := hex.DecodeString(string(k[1:])) // what is not hex is no address either
	address, err := cardano.AddressFromBytes(raw)
	return address, err == nil
}

func spenderKey(ref cardano.OutRef) Key { return Key("s" + ref.String()) }

func hashKey(hash cardano.Hash32) Key { return Key("t" + hash.String()) }

func claimKey(ref cardano.OutRef) Key { return Key("c" + ref.String()) }

func jobKey(job cardano.Hash32) Key { return Key("j" + job.String()) }

// Claimants lists the submitted transactions, settled or not, that spend any of refs.
func Claimants(ctx context.Context, store Store, refs []cardano.OutRef) ([]Record, error) {
	keys := make([]Key, len(refs))
	for i, ref := range refs {
		keys[i] = claimKey(ref)
	}
	return store.Filed(ctx, keys)
}

// Attempts lists a transaction, first, and then the others of its job that were submitted
// here, and the job's first. It is empty if the store does not know the transaction.
func Attempts(ctx context.Context, store Store, hash cardano.Hash32) ([]Record, error) {
	named, found, err := store.Get(ctx, hash)
	if err != nil || !found {
		return nil, err
	}
	others, err := store.Filed(ctx, []Key{jobKey(named.Job())})
	if err != nil {
		return nil, err
	}
	if named.Job() != hash {
		first, found, err := store.Get(ctx, named.Job())
		if err != nil {
			return nil, err
		} else if found && !first.IsSubmitted() {
			others = append(others, first)
		}
	}
	return append([]Record{named}, slices.DeleteFunc(others, func(r Record) bool { return r.Hash == hash })...), nil
}
