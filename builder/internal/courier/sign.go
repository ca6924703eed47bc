package courier

import (
	"context"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// The signer's codes that a step acts on.
const (
	CodeHeld   fault.Code = "held"
	codeDenied fault.Code = "denied"
	// codeStale means that the payment is approved, but this transaction cannot make it.
	codeStale fault.Code = "stale"
)

// Hold is a transaction that waits for the wallet's owner.
type Hold struct {
	// Hash is what the owner approves. It stays the same when the payment is rebuilt.
	Hash cardano.Hash32
	// Reason is the first of the signer's findings.
	Reason string
	// Command is what the owner runs.
	Command string
}

// HoldOf reads the signer's text, since a failure has no structured content.
func HoldOf(held error) (hold Hold) {
	for line := range strings.Lines(held.Error()) {
		if finding, ok := strings.CutPrefix(line, "- "); ok && hold.Reason == "" {
			hold.Reason = strings.TrimSpace(finding)
		} else if hash, ok := strings.CutPrefix(line, "Hold: "); ok {
			_ = hold.Hash.UnmarshalText([]byte(hash)) // the command still names it
		} else if strings.HasPrefix(line, "    ") {
			hold.Command = strings.TrimSpace(line)
		}
	}
	return hold
}

type signRequest struct {
	CBOR   cardano.Hex `json:"txCbor"`
	Key    string      `json:"key"`
	Reason string      `json:"reason,omitzero"`
}

type signature struct {
	Witness tx.Witness `json:"witness"`
}

// sign can be repeated after a crash: the signer charges one transaction once.
func (r *run) sign(ctx context.Context) error {
	attempts := slices.Clone(r.record.Attempts)
	attempt := &attempts[len(attempts)-1]
	for _, key := range r.unusedKeys() {
		signed, err := Ask[signature](ctx, r.Signer, "vector_signer_sign", signRequest{CBOR: attempt.CBOR, Key: key, Reason: r.step.Reason})
		if err != nil {
			return r.unsigned(ctx, err)
		}
		attempt.Witnesses, attempt.Keys = append(attempt.Witnesses, signed.Witness), append(attempt.Keys, key)
	}
	return r.saveAttempts(ctx, attempts)
}

// unusedKeys lists the step's keys that have not signed the latest attempt.
func (r *run) unusedKeys() []string {
	keys := slices.Clone(r.step.Keys)
	if len(keys) == 0 {
		keys = []string{"wallet"}
	}
	return slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(r.latest().Keys, key) })
}

// unsigned notes what the signer's refusal means for the next try, and returns it.
func (r *run) unsigned(ctx context.Context, refusal error) (err error) {
	switch fault.CodeOf(refusal) {
	case codeStale:
		err = r.giveUp("it has expired or lost an input while it was held.")
	case CodeHeld:
		changed := r.record
		if changed.Hold = HoldOf(refusal).Hash; changed.Hold != r.record.Hold {
			err = r.save(ctx, changed)
		}
	}
	if err != nil {
		return err
	}
	return refusal
}

// checkNotDenied keeps a payment that the owner has denied from being put to them
// again on other inputs. Any other answer is left for signing to give.
func (r *run) checkNotDenied(ctx context.Context) error {
	if r.record.Hold.IsZero() {
		return nil
	}
	_, err := Ask[struct{}](ctx, r.Signer, "vector_signer_decode_transaction", struct {
		TxHash cardano.Hash32 `json:"txHash"`
	}{r.record.Hold})
	if fault.CodeOf(err) == codeDenied {
		return fault.New(codeDenied, "the owner denied this transaction. Do not try it again in another form.")
	}
	return nil
}
