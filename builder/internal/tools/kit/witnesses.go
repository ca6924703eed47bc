package kit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// Why a transaction with several signers is not sent.
const (
	CodeNeedsSignatures fault.Code = "needs_signatures"
	CodeWrongSigner     fault.Code = "wrong_signer"
)

// Collect joins a transaction's verified witnesses to those that came before. While it
// lacks some, it keeps them and fails with CodeNeedsSignatures, so that no program can
// take the call for a submission.
func (k *Kit) Collect(ctx context.Context, offered *tx.Tx) (*tx.Tx, error) {
	record, _, _ := k.journal.Get(ctx, offered.Body.Hash) // a store that is down knows nothing
	if record.IsSubmitted() || !mayHaveSeveralSigners(offered, record) {
		return offered, nil
	}
	checkCtx, cancel := context.WithTimeout(ctx, tracker.SideQuery)
	defer cancel()
	draft, _ := k.Check(checkCtx, offered) // if its inputs cannot be seen, the node will judge it
	needs := draft.Needs
	needs.Signed = nil
	members := needs.Signers().Keys()
	if len(members) < 2 {
		return offered, nil
	}
	for _, witness := range offered.Witnesses {
		if key := witness.KeyHash(); !slices.Contains(members, key) && draft.Signers.Needed > 0 {
			return nil, fault.New(CodeWrongSigner, "a witness is by key %s, which this transaction does not ask for: it takes %v. Check which key signed. Nothing was kept or sent.", key, members)
		}
	}
	witnesses, err := k.keep(ctx, offered, members)
	if err != nil {
		return nil, err
	}
	for _, witness := range witnesses {
		needs.Signed = append(needs.Signed, witness.KeyHash())
	}
	if lacking := needs.Signers(); lacking.Needed > 0 {
		return nil, &fault.Error{Code: CodeNeedsSignatures, Standalone: true, Message: fmt.Sprintf(
			"NOT SENT YET. Transaction %s has the signatures of %v, which are kept. %s Pass txHash and the next witness to this tool. On another builder, pass the build's txCbor as signedTxCbor, with all the witnesses.",
			offered.Body.Hash, needs.Signed, SignersOf(lacking).Sentence())}
	}
	return tx.Decode(offered.WithWitnesses(witnesses...))
}

// mayHaveSeveralSigners spares an ordinary transaction the look at its inputs.
func mayHaveSeveralSigners(offered *tx.Tx, record journal.Record) bool {
	body, keys := offered.Body, map[cardano.Hash28]bool{}
	for _, key := range body.RequiredSigners {
		keys[key] = true
	}
	for _, input := range record.Inputs {
		address, _ := input.Holder.Address()
		if key, isKey := address.PaymentKey(); isKey {
			keys[key] = true
		}
	}
	for _, witness := range offered.Witnesses {
		delete(keys, witness.KeyHash())
	}
	mayReferToNative := len(body.ReferenceInputs) > 0 && body.ScriptDataHash == nil
	return len(keys) > 0 || len(offered.NativeScripts) > 0 || mayReferToNative
}

// keep adds the members' witnesses to the journal's copy, and returns all that it has of theirs.
func (k *Kit) keep(ctx context.Context, offered *tx.Tx, members []cardano.Hash28) ([]tx.Witness, error) {
	k.collecting.Lock()
	defer k.collecting.Unlock()
	body := offered.Body
	record, known, err := k.journal.Get(ctx, body.Hash)
	if err != nil {
		return nil, err
	}
	if !known {
		record = journal.Record{Hash: body.Hash, CBOR: offered.Raw, ValidUntil: *cmp.Or(body.TTL, new(uint64))}
		for _, ref := range body.Inputs {
			record.Inputs = append(record.Inputs, journal.Input{Ref: ref})
		}
	}
	stored, err := tx.Decode(record.CBOR)
	if err != nil {
		return nil, err
	}
	var witnesses []tx.Witness
	for _, witness := range slices.Concat(stored.Witnesses, offered.Witnesses) {
		sameKey := func(other tx.Witness) bool { return other.PublicKey == witness.PublicKey }
		if slices.Contains(members, witness.KeyHash()) && !slices.ContainsFunc(witnesses, sameKey) {
			witnesses = append(witnesses, witness)
		}
	}
	if record.IsSubmitted() {
		return witnesses, nil
	}
	record.CBOR = stored.WithWitnesses(witnesses...)
	return witnesses, k.journal.Save(ctx, record)
}
