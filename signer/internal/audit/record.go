package audit

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json/v2"
	"fmt"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
)

// Event is what a record tells of.
type Event string

// The events.
const (
	Signed  Event = "signed"
	Held    Event = "held"
	Refused Event = "refused"

	Approved Event = "approved"
	Denied   Event = "denied"
	Paused   Event = "paused"
	Demoted  Event = "demoted"
	Resumed  Event = "resumed"

	PolicyAccepted Event = "policy_accepted"
	Unlocked       Event = "unlocked"

	Created      Event = "created"
	Imported     Event = "imported"
	Reset        Event = "reset"
	ClockTrusted Event = "clock_trusted"
)

// Actor is who asked.
type Actor string

// The actors. They name the way in: an MCP tool, or the command line.
const (
	ByAgent     Actor = "agent"
	ByOwner     Actor = "owner"
	BySigner    Actor = "signer"
	ByReference Actor = "reference"
)

// Record is one line of the log.
type Record struct {
	Seq   uint64    `json:"seq"`
	Time  time.Time `json:"time"`
	Event Event     `json:"event"`
	By    Actor     `json:"by"`

	// Key is set for a co-signing key.
	Key keys.Name `json:"key,omitzero"`
	// Statement is what was to be signed, if not a transaction, and StatementHash is the BLAKE2b-256 of its bytes.
	Statement     string         `json:"statement,omitempty"`
	StatementHash cardano.Hash32 `json:"statementHash,omitzero"`

	TxHash  cardano.Hash32  `json:"txHash,omitzero"`
	Outflow amount.Lovelace `json:"outflowLovelace,omitzero"`
	Tokens  []cardano.Token `json:"tokens,omitempty"`
	Payees  []string        `json:"payees,omitempty"`
	Mints   []Mint          `json:"mints,omitempty"`
	// NewOwners are the keys to which agents are given.
	NewOwners []cardano.Hash28 `json:"newOwners,omitempty"`
	Findings  policy.Findings  `json:"findings,omitempty"`
	// Approved marks a signature that the owner allowed.
	Approved bool `json:"approved,omitzero"`
	// Repeat marks a signature given before, and so not charged.
	Repeat bool `json:"repeat,omitzero"`
	// Reason is the caller's own words; Note is the signer's.
	Reason string `json:"reason,omitempty"`
	Note   string `json:"note,omitempty"`
	// Policy is the BLAKE2b-256 of the policy file that was in force.
	Policy cardano.Hash32 `json:"policy,omitzero"`

	// Prev is the SHA-256 of the line before. It must stay the last field, where Verify looks.
	Prev cardano.Hash32 `json:"prev"`
}

// Mint is a mint or, if negative, a burn.
type Mint struct {
	Asset    cardano.Asset `json:"unit"`
	Quantity int64         `json:"quantity,string"`
}

// Head is the end of the chain: the last record's number and the SHA-256 of its line.
type Head struct {
	Seq  uint64         `json:"seq"`
	Hash cardano.Hash32 `json:"hash"`
}

func (h Head) String() string { return fmt.Sprintf("%s (record %d)", h.Hash, h.Seq) }

func seqKey(seq uint64) []byte { return binary.BigEndian.AppendUint64(nil, seq) }

// Append adds records to the chain. Those that pause, demote or resume take effect.
func (t *Tx) Append(records ...Record) error {
	for _, record := range records {
		if record.Time.IsZero() {
			record.Time = t.Now
		}
		record.Seq, record.Prev, record.Time = t.Head.Seq+1, t.Head.Hash, record.Time.UTC().Truncate(time.Millisecond)
		line, err := json.Marshal(&record)
		if err != nil {
			return err
		}
		if err := t.records.Put(seqKey(record.Seq), line); err != nil {
			return err
		}
		t.Head = Head{record.Seq, sha256.Sum256(line)}
		switch record.Event {
		case Paused:
			t.Paused = true
		case Demoted:
			t.Demoted = true
		case Resumed:
			t.Paused, t.Demoted, t.Strikes = false, false, nil
		}
	}
	return nil
}

// Latest gives at most limit records, newest first, after skipping some.
func (t *Tx) Latest(skip, limit int) (records []Record, err error) {
	for seq := t.Head.Seq - min(uint64(skip), t.Head.Seq); seq > 0 && len(records) < limit; seq-- {
		var record Record
		if json.Unmarshal(t.records.Get(seqKey(seq)), &record) != nil {
			return nil, damage(fmt.Sprintf("record %d cannot be read", seq))
		}
		records = append(records, record)
	}
	return records, nil
}
