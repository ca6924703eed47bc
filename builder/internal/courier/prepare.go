package courier

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// maxSigned is how many transactions are signed for one step.
const maxSigned = 20

// prepare ends with an unsigned attempt that is fit to sign, or with the step confirmed.
func (r *run) prepare(ctx context.Context) error {
	replace := r.replace
	r.replace = false
	if err := r.checkNotDenied(ctx); err != nil {
		return err
	}
	if r.latest() == nil && r.step.built != nil {
		if err := r.adopt(ctx, nil, *r.step.built); err != nil {
			return err
		}
	}
	if latest := r.latest(); latest != nil && len(latest.Witnesses) == 0 && !replace {
		if fit, err := r.isStillFit(ctx, latest); fit || err != nil || r.record.Confirmed {
			return err
		}
	}
	return r.build(ctx)
}

type dryRunVerdict struct {
	Valid   bool     `json:"valid"`
	Reasons []string `json:"reasons"`
}

// isStillFit keeps an approval and the budget from going to a transaction that has
// expired or lost its inputs while it waited.
func (r *run) isStillFit(ctx context.Context, unsigned *journal.Attempt) (bool, error) {
	verdict, err := Ask[dryRunVerdict](ctx, r.Builder, "vector_dry_run", struct {
		CBOR cardano.Hex `json:"txCbor"`
	}{unsigned.CBOR})
	if err != nil || verdict.Valid {
		return verdict.Valid, err
	}
	// Someone may have had it signed, and submitted it, by hand.
	found, err := r.look(ctx, unsigned, 0)
	if err != nil || r.record.Confirmed || found.Status == tracker.Pending {
		return true, err
	}
	if r.step.built != nil {
		return false, fault.New(CodeCannotConfirm, "transaction %s is no longer valid, so it was not signed: %s. Build it again, and execute that.", unsigned.Hash, firstOf(verdict.Reasons))
	}
	return false, nil
}

func firstOf(reasons []string) string { return append(reasons, "no reason was given")[0] }

// build makes the step's first transaction, or one that replaces those signed so far.
func (r *run) build(ctx context.Context) error {
	arguments, err := readAnswer[object](r.record.Tool, r.record.Arguments)
	if err != nil {
		return err
	}
	arguments.set("changeAddress", r.wallet.String())
	earlier := r.signed()
	for i := range earlier {
		found, err := r.look(ctx, &earlier[i], 0)
		if err != nil || r.record.Confirmed {
			return err
		}
		earlier[i].Dead = earlier[i].Dead || found.Status.IsDead() && !r.Hosted
		// The newest that could still confirm is replaced, or else the newest of all.
		if !earlier[i].Dead || !slices.ContainsFunc(earlier[:i], isAlive) {
			arguments.set("replaces", earlier[i].Hash.String())
		}
	}
	if len(earlier) >= maxSigned {
		return fault.New(CodeCannotConfirm, "%d transactions were signed for this, and the builder reports none of them confirmed. No more will be. Look at the wallet's history by other means before using a new key.", len(earlier))
	}
	result, err := Ask[jsontext.Value](ctx, r.Builder, r.record.Tool, arguments)
	if fault.CodeOf(err) == fault.NotFound && len(earlier) > 0 {
		// The builder has forgotten them. Those that were proved dead need no replacing, and
		// it learns of the others from their submission, even if that is refused.
		if !slices.ContainsFunc(earlier, isAlive) {
			delete(arguments, "replaces")
		}
		for _, attempt := range earlier {
			if isAlive(attempt) {
				_, _ = r.submitOnce(ctx, attempt)
			}
		}
		result, err = Ask[jsontext.Value](ctx, r.Builder, r.record.Tool, arguments)
	}
	if err != nil {
		return err
	}
	attempt, err := attemptOf(r.record.Tool, result)
	if err != nil {
		return err
	}
	return r.adopt(ctx, earlier, attempt)
}

func isAlive(attempt journal.Attempt) bool { return !attempt.Dead }

// attemptOf reads a build's result. The hash and the fee are those of the bytes.
func attemptOf(toolName string, result jsontext.Value) (attempt journal.Attempt, err error) {
	built, err := readAnswer[struct {
		TxHash cardano.Hash32 `json:"txHash"`
		CBOR   cardano.Hex    `json:"txCbor"`
		Body   jsontext.Value `json:"txBody"`
		Next   jsontext.Value `json:"nextStep"`
		Rest   jsontext.Value `json:",embed"`
	}](toolName, result)
	if err != nil {
		return attempt, err
	}
	decoded, err := tx.Decode(built.CBOR)
	if err != nil {
		return attempt, mismatch("it cannot be read (%v)", err)
	}
	if decoded.Body.Hash != built.TxHash {
		return attempt, mismatch("its hash is not the one reported")
	}
	return journal.Attempt{Hash: built.TxHash, Fee: decoded.Body.Fee, CBOR: built.CBOR, Result: built.Rest}, nil
}

// adopt checks a transaction, and records it before the signer sees it.
func (r *run) adopt(ctx context.Context, earlier []journal.Attempt, attempt journal.Attempt) error {
	decoded, err := tx.Decode(attempt.CBOR)
	if err == nil && r.Hosted {
		err = cmp.Or(r.checkExcludes(ctx, decoded, earlier), checkHosted(decoded, r.wallet, r.record))
	}
	if err == nil && r.step.Check != nil {
		err = r.step.Check(decoded)
	}
	if err == nil && r.Guard != nil && !r.step.Settles && len(earlier) == 0 {
		err = r.Guard(ctx, r.wallet, decoded)
	}
	if err != nil {
		return err
	}
	return r.saveAttempts(ctx, append(earlier, attempt))
}
