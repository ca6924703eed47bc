package wallet

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type awaitQuery struct {
	TxHash        cardano.Hash32 `json:"txHash"`
	Confirmations uint64         `json:"confirmations,omitzero" min:"1" max:"2160" doc:"Blocks deep. Default 3; 1 on a devnet"`
	Timeout       int            `json:"timeoutSeconds" default:"50" min:"1" max:"300"`
}

// step is what the caller should do next.
type step string

const (
	stepNone    step = "none"
	stepAwait   step = "await"
	stepSubmit  step = "submit"
	stepReplace step = "replace"
)

type awaited struct {
	TxHash      cardano.Hash32 `json:"txHash"`
	Status      tracker.Status `json:"status" enum:"confirmed,failed,expired,conflicted,pending,unsubmitted,unknown"`
	Depth       uint64         `json:"depth" doc:"At least this; 1 in the newest block, 0 if seen in none"`
	Rival       cardano.Hash32 `json:"rival,omitzero" doc:"The transaction that took its input"`
	ConfirmedAs cardano.Hash32 `json:"confirmedAs,omitzero" doc:"Another attempt at the same job, which confirmed instead"`
	Next        step           `json:"next" enum:"none,await,submit,replace"`
	Meaning     string         `json:"meaning"`
	Link        string         `json:"explorerUrl,omitempty"`
}

func (t tools) await(ctx context.Context, in awaitQuery) (awaited, error) {
	limit := time.Duration(in.Timeout) * time.Second
	defer tool.ReportWaiting(ctx, limit, "waiting for a block")()
	verdict, err := t.Await(ctx, in.TxHash, in.Confirmations, limit)
	if err != nil {
		return awaited{}, err
	}
	out := awaited{TxHash: in.TxHash, Status: verdict.Status, Depth: verdict.Depth, Rival: verdict.Rival.Hash, Link: t.Link("transaction", in.TxHash.String())}
	if out.Next, out.Meaning = advise(in.TxHash, verdict); verdict.Unheard != nil {
		out.Meaning += " Not every source was heard: " + tool.Failure(ctx, verdict.Unheard).Message
	}
	if verdict.Rival.SameJob {
		out.ConfirmedAs = verdict.Rival.Hash
	}
	return out, nil
}

func advise(hash cardano.Hash32, v tracker.Verdict) (step, string) {
	switch {
	case v.Status == tracker.Confirmed:
		return stepNone, "It is in a block."
	case v.Rival.SameJob:
		return stepNone, fmt.Sprintf("Another attempt at the same job, %s, confirmed instead. It is done: do not build it again.", v.Rival.Hash)
	case v.Status == tracker.Failed:
		return stepReplace, "It is in a block, but a script failed: it made no payment and forfeited its collateral. " + tracker.BuildAgain(hash)
	case v.Status == tracker.Expired:
		return stepReplace, "It expired before it reached a block, so nothing was paid. " + tracker.BuildAgain(hash)
	case v.Status == tracker.Conflicted:
		return stepReplace, fmt.Sprintf("Transaction %s has spent an input that it needs, so it paid nothing. If that was an earlier attempt at the same job, it is done. %s", v.Rival.Hash, tracker.BuildAgain(hash))
	case v.Status == tracker.Pending && v.Depth > 0:
		return stepAwait, "It is in a block that could still be undone. Await again."
	case v.Status == tracker.Pending:
		return stepSubmit, "It can still confirm. In case a node has dropped it, call vector_submit_transaction with this txHash alone, which is safe, and await again."
	case v.Status == tracker.Unsubmitted:
		return stepSubmit, "It was built here, but no node is known to have accepted it. Submit this same transaction."
	default:
		return stepAwait, "Nothing is proved either way, and the index can trail by minutes. Await again. If it is yours, submitting it again is safe; a fresh build could pay twice."
	}
}

var headings = map[tracker.Status]string{
	tracker.Confirmed: "Transaction Confirmed", tracker.Failed: "Transaction Failed",
	tracker.Expired: "Transaction Expired", tracker.Conflicted: "Transaction Cannot Confirm",
}

func (a awaited) Text() string {
	return fmt.Sprintf("# %s\n\nTransaction Hash: %s\nStatus: %s\nDepth: %d\n%s\n%s\n",
		cmp.Or(headings[a.Status], "Not Confirmed Yet"), a.TxHash, a.Status, a.Depth, linkLine(a.Link), a.Meaning)
}
