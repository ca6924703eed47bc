package wallet

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

const (
	// lastLookTime lets a look that is under way at the timeout finish.
	lastLookTime = 6 * time.Second
	// depthWait is how long one payment is followed before the history is read again,
	// since a rollback may have put another in its place.
	depthWait = 5 * time.Second
)

type paymentQuery struct {
	Address       cardano.Address `json:"address"`
	Amount        *amount.AP3X    `json:"amount,omitzero" doc:"AP3X, exact"`
	Assets        tool.Assets     `json:"assets,omitzero"`
	OrMore        bool            `json:"orMore,omitzero"`
	Memo          string          `json:"memo,omitzero"`
	Since         *position       `json:"since,omitzero" doc:"When it was asked for, or a result's since. Default: now"`
	Confirmations uint64          `json:"confirmations,omitzero" min:"1" max:"2160"`
	Timeout       int             `json:"timeoutSeconds" default:"50" min:"1" max:"300"`
}

type paymentStatus string

const (
	paymentConfirmed paymentStatus = "confirmed"
	paymentPending   paymentStatus = "pending"
	paymentNotSeen   paymentStatus = "not_seen"
)

var paymentOutcomes = map[paymentStatus]struct{ heading, meaning string }{
	paymentConfirmed: {"Payment Received", "Record its txHash. To await the next payment without seeing this one again, pass this since."},
	paymentPending:   {"Payment Not Confirmed Yet", "It is in a block that can still be undone, so do not deliver yet. Await again with this since."},
	paymentNotSeen:   {"No Payment Seen", "That does not prove that none was made. Await again with this since, or one made in between is missed."},
}

type awaitedPayment struct {
	Status   paymentStatus  `json:"status" enum:"confirmed,pending,not_seen"`
	Meaning  string         `json:"meaning"`
	Payment  *historyRow    `json:"payment,omitzero"`
	Depth    uint64         `json:"depth,omitzero"`
	Mismatch *historyRow    `json:"otherAmount,omitzero" doc:"Has the memo, but not the amount; it does not count"`
	Since    position       `json:"since"`
	Index    *indexProgress `json:"index,omitzero" doc:"Newer payments cannot be seen yet"`
}

func (h *histories) awaitPayment(ctx context.Context, in paymentQuery) (out awaitedPayment, err error) {
	end := time.Now().Add(time.Duration(in.Timeout) * time.Second)
	bounded, cancel := context.WithDeadline(ctx, end.Add(lastLookTime))
	defer cancel()
	defer tool.ReportWaiting(ctx, time.Until(end), "waiting for a payment")()
	search, err := h.newSearch(bounded, in)
	if err != nil {
		return out, err
	}
	verdict, err := search.follow(bounded, in.Confirmations, end)
	if ctx.Err() != nil {
		return out, ctx.Err()
	} else if err != nil && search.match == nil {
		failure := *tool.Failure(ctx, err)
		failure.Message += fmt.Sprintf(" Pass since %s then, so that no payment is missed.", search.since)
		return out, &failure
	}
	out.Since = search.since
	switch {
	case search.match == nil:
		out.Status, out.Index = paymentNotSeen, h.askProgress(bounded)()
		if search.mismatch != nil {
			out.Mismatch = new(newHistoryRow(*search.mismatch, false))
		}
	case verdict.Status == tracker.Confirmed:
		out.Status, out.Since = paymentConfirmed, afterPayment(*search.match)
	default:
		out.Status = paymentPending
	}
	if search.match != nil {
		out.Payment, out.Depth = new(newHistoryRow(*search.match, false)), verdict.Depth
	}
	out.Meaning = paymentOutcomes[out.Status].meaning
	return out, nil
}

func (h *histories) newSearch(ctx context.Context, in paymentQuery) (search *paymentSearch, err error) {
	search = &paymentSearch{histories: h, wallet: in.Address, expected: expected{orMore: in.OrMore}}
	var coin amount.Lovelace
	if in.Amount != nil {
		if coin = in.Amount.Lovelace(); coin == 0 {
			return nil, fault.Invalid("amount", "must be above zero. Leave it out to accept any.")
		}
	}
	if search.value, err = in.Assets.With(coin, "assets"); err != nil {
		return nil, err
	}
	if search.memo, err = wantedMemo(in.Memo); err != nil {
		return nil, err
	}
	if in.Since != nil {
		search.since = *in.Since
		return search, h.checkNotFuture(ctx, *in.Since)
	}
	// The node says where now is: by a trailing index, old payments would be new.
	moment, height, err := h.Newest(ctx)
	search.since = afterBlock(moment, height)
	return search, err
}

// checkNotFuture refuses a time, such as one with the wrong zone, that would hide payments made
// now. The node is asked only if this machine's clock objects, since a devnet's can be ahead.
func (h *histories) checkNotFuture(ctx context.Context, since position) error {
	const clockDrift = time.Minute
	earliest := time.Unix(since.seconds, 0).Add(-clockDrift)
	if earliest.Before(time.Now()) {
		return nil
	}
	now, _, err := h.Newest(ctx)
	if err == nil && earliest.After(now) {
		return fault.Invalid("since", "is in the future, so a payment made now would not count. The chain's time is %s. Check the date and the zone.", tool.Time(now))
	}
	return err
}

// follow searches until the match is confirmed or the time is over. It rides out an
// index that is down, and fails if that lasts to the end.
func (s *paymentSearch) follow(ctx context.Context, depth uint64, end time.Time) (verdict tracker.Verdict, err error) {
	waiting, cancel := context.WithDeadline(ctx, end)
	defer cancel()
	var (
		seen     historyMark
		upToDate bool
	)
	for {
		if !upToDate {
			verdict = tracker.Verdict{}
			upToDate, err = s.look(ctx)
		}
		if err == nil && s.match != nil {
			verdict, err = s.Await(ctx, s.match.Hash, depth, min(max(time.Until(end), 0), depthWait))
			if upToDate = false; verdict.Status == tracker.Confirmed {
				return verdict, nil
			} else if verdict.Status.IsFinal() {
				s.refuted, s.match = append(s.refuted, s.match.Hash), nil
			}
		}
		if waiting.Err() != nil || err != nil && fault.CodeOf(err) != chain.Unavailable {
			return verdict, err
		}
		if err == nil && s.match != nil {
			continue
		}
		latest, pollErr := s.nextMark(waiting, s.wallet, s.since.query().FromHeight)
		if waiting.Err() != nil {
			return verdict, err
		}
		upToDate, seen = upToDate && pollErr == nil && latest == seen, latest
	}
}

func (a awaitedPayment) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n\nStatus: %s\n", paymentOutcomes[a.Status].heading, a.Status)
	if a.Payment != nil {
		fmt.Fprintf(&text, "Depth: %d\nPayment: ", a.Depth)
	} else if a.Mismatch != nil {
		text.WriteString("This has the memo but another amount, and does not count: ")
	}
	if row := cmp.Or(a.Payment, a.Mismatch); row != nil {
		row.write(&text)
	}
	fmt.Fprintf(&text, "Since: %s\n\n%s\n", a.Since, a.Meaning)
	if a.Status == paymentNotSeen {
		text.WriteString(a.Index.line())
	}
	return text.String()
}
