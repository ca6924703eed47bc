package wallet

import (
	"context"
	"fmt"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// Polls start close together and then spread out, to spare a shared upstream.
const (
	firstPoll   = 100 * time.Millisecond
	slowestPoll = 2 * time.Second
	pollTimeout = 8 * time.Second
	// firstAnswer is how long an await goes on without any poll being answered.
	firstAnswer = 9 * time.Second
)

type awaitQuery struct {
	TxHash  cardano.Hash32 `json:"txHash"`
	Timeout int            `json:"timeoutSeconds" default:"120" min:"1" max:"300"`
}

type awaited struct {
	TxHash  cardano.Hash32 `json:"txHash"`
	Status  tracker.Status `json:"status" enum:"confirmed,failed,expired,conflicted,pending,unsubmitted,unknown"`
	Meaning string         `json:"meaning"`
	Link    string         `json:"explorerUrl,omitempty"`
}

var outcomes = map[tracker.Status]struct{ heading, meaning string }{
	tracker.Confirmed:   {"Transaction Confirmed", "It is in a block."},
	tracker.Failed:      {"Transaction Failed", "It is in a block, but a script failed: it made no payment and forfeited its collateral."},
	tracker.Expired:     {"Transaction Expired", "It expired before it reached a block, so nothing was paid. Building it again is safe."},
	tracker.Conflicted:  {"Transaction Cannot Confirm", "Another transaction in a block has spent an input that it needs, so it paid nothing. If that was not the same payment, build it again."},
	tracker.Pending:     {"Not Confirmed Yet", "It can still confirm. Await again, or submit the same transaction again; building it again could pay twice."},
	tracker.Unsubmitted: {"Not Confirmed Yet", "It was built here, but no node is known to have accepted it. Submit this same transaction; building it again could pay twice."},
	tracker.Unknown:     {"Not Confirmed Yet", "It was not found in a block, which does not prove that it failed. Await again, and check the wallet's history before building it again."},
}

// await rides out upstream failures, and fails only if no poll was answered.
func (t tools) await(ctx context.Context, in awaitQuery) (awaited, error) {
	start, limit := time.Now(), time.Duration(in.Timeout)*time.Second
	var (
		status  tracker.Status
		lastErr error
	)
	for pause := firstPoll; ; pause = min(pause+pause/4, slowestPoll) {
		pollCtx, cancel := context.WithTimeout(ctx, pollTimeout)
		latest, err := t.Status(pollCtx, in.TxHash)
		cancel()
		if lastErr = err; err == nil {
			status = latest
		}
		waited := time.Since(start)
		if status.IsFinal() || waited >= limit || status == "" && waited >= firstAnswer {
			break
		}
		tool.Progress(ctx, int(waited.Milliseconds()), int(limit.Milliseconds()), "waiting for a block")
		select {
		case <-ctx.Done():
			return awaited{}, ctx.Err()
		case <-time.After(min(pause, limit-waited)):
		}
	}
	if status == "" {
		return awaited{}, lastErr
	}
	return awaited{TxHash: in.TxHash, Status: status, Meaning: outcomes[status].meaning, Link: t.Link("transaction", in.TxHash.String())}, nil
}

func (a awaited) Text() string {
	return fmt.Sprintf("# %s\n\nTransaction Hash: %s\nStatus: %s\n%s\n%s\n", outcomes[a.Status].heading, a.TxHash, a.Status, linkLine(a.Link), a.Meaning)
}
