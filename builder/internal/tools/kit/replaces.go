package kit

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// job ties a build to the attempts that it replaces. It is zero for a first attempt.
type job struct {
	firstAttempt cardano.Hash32
	inherited    []cardano.OutRef
}

// joinJob adds to the intent the inputs that let only one attempt confirm.
func (k *Kit) joinJob(ctx context.Context, snapshot *view.Snapshot, payer Payer, intent *txbuild.Intent) (job, error) {
	if payer.Replaces.IsZero() {
		return job{}, nil
	} else if snapshot.Replaces != payer.Replaces {
		return job{}, errors.New("the build's query did not start from Payer.Query")
	}
	replacement, err := k.Replace(ctx, snapshot, payer.Replaces)
	if err != nil {
		return job{}, err
	}
	replaced, wallet := snapshot.Replaced[0], payer.ChangeAddress.Wallet()
	joined := job{firstAttempt: replaced.Job()}
	for _, shared := range replacement.Inputs {
		joined.inherited = append(joined.inherited, shared.Ref)
		switch {
		case spends(*intent, shared.Ref):
		case intent.OnlyInputs || !slices.Contains(wallet, shared.Address):
			return job{}, fault.Invalid("replaces", "only a transaction that also spends %s can replace %s, and this one cannot. Give the same arguments as before, or name that UTxO in inputs.",
				shared.Ref, payer.Replaces)
		default:
			intent.Inputs = append(slices.Clip(intent.Inputs), shared)
		}
	}
	if len(replacement.Inputs) > 0 {
		return joined, nil
	}
	if !isPaidBy(replaced, wallet) {
		return job{}, nil // A stranger's transaction must never count as this job done.
	}
	utxos := snapshot.At(wallet...)
	if i := slices.IndexFunc(utxos, func(utxo cardano.UTxO) bool { return slices.Contains(replacement.Rivals, utxo.Ref.TxHash) }); i >= 0 && !intent.OnlyInputs {
		intent.Inputs = append(slices.Clip(intent.Inputs), utxos[i])
	}
	return joined, nil
}

func spends(intent txbuild.Intent, ref cardano.OutRef) bool {
	return slices.ContainsFunc(intent.Inputs, func(utxo cardano.UTxO) bool { return utxo.Ref == ref }) ||
		slices.ContainsFunc(intent.Spends, func(spend txbuild.Spend) bool { return spend.UTxO.Ref == ref })
}

// isPaidBy takes an input whose holder is not known for the wallet's.
func isPaidBy(record journal.Record, wallet []cardano.Address) bool {
	return slices.ContainsFunc(record.Inputs, func(input journal.Input) bool {
		holder, known := input.Holder.Address()
		return !known || slices.Contains(wallet, holder)
	})
}

// ExplainRetries makes the build tools answer a retry of what is already done with
// already_confirmed. The earlier attempt has then spent the record, or the inputs, that
// the arguments name, so a tool by itself would fail with not_found or the like.
func (k *Kit) ExplainRetries(tools []tool.Tool) []tool.Tool {
	explained := slices.Clone(tools)
	for i, t := range tools {
		if !t.Builds {
			continue
		}
		explained[i].Call = func(ctx context.Context, arguments []byte) (tool.Result, error) {
			result, err := t.Call(ctx, arguments)
			if err != nil && !isAboutTheEarlierAttempt(err) {
				err = cmp.Or(k.checkEarlierAttempt(ctx, arguments), err)
			}
			return result, err
		}
	}
	return explained
}

func isAboutTheEarlierAttempt(err error) bool {
	code := fault.CodeOf(err)
	return code == tracker.CodeAlreadyConfirmed || code == tracker.CodeStillOpen
}

// checkEarlierAttempt fails only if the transaction that a build's arguments replace is
// in a block, or may be.
func (k *Kit) checkEarlierAttempt(ctx context.Context, arguments []byte) error {
	var retry struct {
		Replaces cardano.Hash32 `json:"replaces"`
	}
	if _ = json.Unmarshal(arguments, &retry); retry.Replaces.IsZero() { // the tool has named what is malformed
		return nil
	}
	snapshot, err := k.View(ctx, view.Query{Replaces: retry.Replaces})
	if err == nil {
		_, err = k.Replace(ctx, snapshot, retry.Replaces)
	}
	if isAboutTheEarlierAttempt(err) {
		return err
	}
	return nil
}
