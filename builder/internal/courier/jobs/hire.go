package jobs

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const (
	// postTime is how long after a call its escrow may still be posted. A builder that is
	// started later than that spends nothing new for an agent that may be gone.
	postTime = 10 * time.Minute
	// lateResult is how long after paying a result, and then its verdict, is still sought.
	lateResult = 10 * time.Minute
	// resumeEvery is how soon a builder takes over the jobs of another that was stopped.
	resumeEvery = time.Minute
)

// hire is the journal's record of one.
type hire struct {
	// Name is the idempotency key, and Details a digest of what was asked under it.
	Name    string         `json:"name"`
	Details cardano.Hash32 `json:"details"`
	Began   time.Time      `json:"began"`
	order

	// Posting is set until the escrow is confirmed or cannot be. No transaction is built after PostBy.
	Posting bool      `json:"posting,omitzero"`
	PostBy  time.Time `json:"postBy,omitzero"`
	// Hold is set while the post waits for the wallet's owner.
	Hold     hold   `json:"hold,omitzero"`
	Escrow   escrow `json:"escrow,omitzero"`
	Endpoint string `json:"endpoint,omitzero"`

	JobID  string  `json:"jobId,omitzero"`
	Result *result `json:"result,omitzero"`
	// Failure is why nothing was posted or, with an escrow, why no result will come.
	Failure failure `json:"failure,omitzero"`
	Verdict verdict `json:"verdict,omitzero"`
}

type hold struct {
	Reason  string `json:"reason"`
	Command string `json:"command"`
}

// order is a job for a chosen supplier.
type order struct {
	Advert     cardano.OutRef  `json:"advert"`
	Capability string          `json:"capability"`
	Agent      records.DID     `json:"agent"`
	Supplier   cardano.Hash28  `json:"supplier"`
	PublicKey  string          `json:"publicKey"`
	MaxPrice   amount.Lovelace `json:"maxPrice"`
	// Job loses its content once that need not be sent again.
	Job supplier.Job `json:"job"`
	// Delegation is set for a hire that a vault pays, and DelegateKey names the signer's key for it.
	Delegation  cardano.Hash32 `json:"delegation,omitzero"`
	DelegateKey string         `json:"delegateKey,omitzero"`
}

// keys names those of the signer that post and accept.
func (o order) keys() []string {
	if o.DelegateKey == "" || o.DelegateKey == walletKey {
		return nil
	}
	return []string{walletKey, o.DelegateKey}
}

// IsOpen implements journal.Job.
func (h hire) IsOpen() bool { return h.needsChain() || h.needsResult() }

func (h hire) label() string { return h.Name }

func (h hire) needsChain() bool { return h.Posting || h.Escrow.isLive() || h.needsVerdict() }

func (h hire) needsVerdict() bool {
	return h.Result != nil && h.Verdict == verdict{} && (h.Escrow.isLive() || h.Escrow.paid() > 0)
}

func (h hire) needsResult() bool {
	return h.Result == nil && h.Failure == failure{} && (h.Escrow.isLive() || h.Escrow.paid() > 0)
}

func (h hire) isOverdue() bool {
	return !h.Escrow.Ended.IsZero() && time.Since(h.Escrow.Ended) > lateResult
}

// isUnposted reports whether the key is free for another order.
func (h hire) isUnposted() bool { return !h.Posting && h.Hold == hold{} && h.Escrow == escrow{} }

// Buyer hires suppliers. It is safe for concurrent use, also by several processes on one journal.
type Buyer struct {
	client
	hires    *driver[hire]
	letDowns journal.Table[letDown]
	// vaultTurn is held from finding a vault's output to spending it.
	vaultTurn chan struct{}
}

// NewBuyer adds vector_hire to a courier, and has it keep the means to settle. It does no I/O.
func NewBuyer(c *courier.Courier) *Buyer {
	const supplierPause = 5 * time.Second
	b := &Buyer{client: client{c}, letDowns: journal.NewTable[letDown](c.Journal, "let-downs"), vaultTurn: make(chan struct{}, 1)}
	// The supplier has a task to itself, so that however it stalls, it cannot delay accepting.
	b.hires = newDriver(c.Journal, "hires", slog.Default(),
		task[hire]{hire.needsChain, b.followChain, chainPause},
		task[hire]{hire.needsResult, b.askSupplier, supplierPause})
	c.More, c.Guard = append(c.More, b.tool()), b.keepMeansToSettle
	return b
}

// Resume finishes the wallet's open hires in the background, until Close.
func (b *Buyer) Resume() {
	d := b.hires
	d.goroutines.Go(func() {
		for d.life.Err() == nil {
			pause := resumeEvery
			if _, err := d.resume(d.life, b.client); err != nil && d.life.Err() == nil {
				slog.Debug("cannot look for open hires yet", "error", err)
				pause /= 4
			}
			select {
			case <-time.After(pause):
			case <-d.life.Done():
			}
		}
	})
}

// Close stops all work. It first lets a job that is being sent get its id.
func (b *Buyer) Close() { b.hires.close() }

// letDown is the last time that a hire of an agent went wrong.
type letDown struct {
	Agent records.DID `json:"agent"`
	At    time.Time   `json:"at"`
}

// update edits a posted hire. If that shows its supplier to have let it down, it notes so first.
func (b *Buyer) update(ctx context.Context, key string, edit func(*hire)) error {
	h, err := b.hires.Get(ctx, key)
	if err != nil {
		return err
	}
	wasKnown := h.wasLetDown()
	if edit(&h); h.wasLetDown() && !wasKnown {
		if _, err := b.letDowns.Update(ctx, h.Agent.String(), func(letDown, bool) (letDown, error) { return letDown{h.Agent, time.Now()}, nil }); err != nil {
			return err
		}
	}
	return b.hires.update(ctx, key, edit)
}

func (h hire) wasLetDown() bool {
	return h.Failure != failure{} || h.Verdict.Receipt == invalidReceipt || h.Escrow.State == Reclaimed
}

func (b *Buyer) followChain(ctx context.Context, key string, h hire) error {
	if h.Posting {
		return b.post(ctx, key, h)
	}
	var unverified error
	if h.needsVerdict() {
		if unverified = b.verify(ctx, key, h); !h.Escrow.isLive() {
			return unverified
		}
	}
	s := settler{client: b.client, keys: h.keys(), takes: h.isTimeToSettle, mayPay: h.maySettle}
	s.record = func(edit func(*escrow)) error { return b.update(ctx, key, func(h *hire) { edit(&h.Escrow) }) }
	return cmp.Or(s.follow(ctx, h.Escrow), unverified)
}

// isTimeToSettle accepts whatever was submitted, since declining costs the bond too. A Submit
// usually leaves twelve minutes, and the first is spent waiting for the result: while Koios
// lags, its receipt can be checked only as long as the escrow is unspent.
func (h hire) isTimeToSettle(now standing) bool {
	const acceptAhead = 11 * time.Minute
	return now.Next == reclaim || now.Next == accept && (!h.needsResult() || now.AcceptBy.Sub(now.Now) <= acceptAhead)
}
