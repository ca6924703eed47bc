package report

import (
	"fmt"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// Entry is a record in brief.
type Entry struct {
	Seq      uint64           `json:"seq"`
	Time     tool.Time        `json:"time"`
	Event    audit.Event      `json:"event"`
	By       audit.Actor      `json:"by"`
	Key      keys.Name        `json:"key,omitzero" doc:"A co-signing key"`
	TxHash   cardano.Hash32   `json:"txHash,omitzero"`
	Outflow  *amount.Lovelace `json:"outflowLovelace,omitzero"`
	Rules    []policy.Rule    `json:"rules,omitempty"`
	Approved bool             `json:"approvedByOwner,omitzero"`
	Repeat   bool             `json:"alreadySigned,omitzero"`
	Reason   string           `json:"reason,omitempty" doc:"The caller's own words, unchecked"`
	Note     string           `json:"note,omitempty"`
}

func entryOf(r audit.Record) Entry {
	entry := Entry{
		Seq: r.Seq, Time: tool.Time(r.Time), Event: r.Event, By: r.By, Key: r.Key, TxHash: r.TxHash, Rules: r.Findings.Rules(),
		Approved: r.Approved, Repeat: r.Repeat, Reason: r.Reason, Note: r.Note,
	}
	if !r.TxHash.IsZero() || r.Outflow > 0 {
		entry.Outflow = &r.Outflow
	}
	return entry
}

func (e Entry) String() string {
	var b strings.Builder
	part := func(present bool, format string, args ...any) {
		if present {
			fmt.Fprintf(&b, format, args...)
		}
	}
	part(true, "#%d %s %s (%s)", e.Seq, e.Time, e.Event, e.By)
	part(e.Key.Use != keys.Wallet, " with key %s", e.Key)
	part(e.Outflow != nil, " %s", e.Outflow)
	part(!e.TxHash.IsZero(), " %s", e.TxHash)
	part(e.Rules != nil, " [%s]", policy.JoinRules(e.Rules))
	part(e.Approved, ", approved by the owner")
	part(e.Repeat, ", not charged again")
	part(e.Reason != "", ", in the %s's own words: %s", e.By, untrusted.Quote(e.Reason, signing.MaxReason+1))
	part(e.Note != "", ", note: %s", untrusted.Quote(e.Note, signing.MaxReason+1))
	return b.String()
}

// PendingHold is a hold in brief. Its findings are in the entry that placed it.
type PendingHold struct {
	TxHash   cardano.Hash32  `json:"txHash"`
	Outflow  amount.Lovelace `json:"outflowLovelace"`
	Approved bool            `json:"approved" doc:"If so, sign it again"`
	Expires  tool.Time       `json:"heldUntil"`
}

// Activity is one page of the log.
type Activity struct {
	Mode    Mode          `json:"mode" enum:"active,demoted,paused"`
	Holds   []PendingHold `json:"pendingHolds"`
	Entries []Entry       `json:"entries" doc:"Newest first"`
	tool.Page
}

// Bytes, which keep a default page under 10 kB, holds and long reasons included.
const roomPerRow, fieldsPerRow = 450, 210

// ActivityOf gives the holds and a page of records.
func ActivityOf(log *audit.Log, paging tool.Paging) (a Activity, err error) {
	err = log.View(func(t *audit.Tx) error {
		holds, err := t.Holds()
		if err != nil {
			return err
		}
		for _, hold := range holds {
			a.Holds = append(a.Holds, PendingHold{hold.TxHash, hold.Outflow, hold.Approved, tool.Time(hold.Expires())})
		}
		records, err := t.Latest(paging.Offset, min(paging.Limit, tool.MaxLimit))
		room := max(len(records), 20)*roomPerRow - len(holds)*fieldsPerRow
		for _, record := range records {
			entry := entryOf(record)
			if room -= fieldsPerRow + len(entry.Reason+entry.Note+policy.JoinRules(entry.Rules)); room < 0 && a.Entries != nil {
				break
			}
			a.Entries = append(a.Entries, entry)
		}
		a.Mode, a.Page = modeOf(t), tool.PageOf(int(t.Head.Seq), paging.Offset, len(a.Entries))
		return err
	})
	return a, err
}

// Text implements tool.Result.
func (a Activity) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Signer Activity\n\nSigning: %s\nPending holds: %d\n", a.Mode.Explain(), len(a.Holds))
	for _, hold := range a.Holds {
		state := "waits for the owner"
		if hold.Approved {
			state = "approved: sign it again"
		}
		fmt.Fprintf(&b, "- %s %s, %s, until %s\n", hold.TxHash, hold.Outflow, state, hold.Expires)
	}
	fmt.Fprintf(&b, "\nRecords: %d, newest first\n", a.Total)
	for _, entry := range a.Entries {
		fmt.Fprintf(&b, "- %s\n", entry)
	}
	return b.String() + a.Footer()
}
