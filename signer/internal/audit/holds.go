package audit

import (
	"encoding/json/v2"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/keys"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
)

// Subject is a transaction as one wallet sees it. Wallets may share a log, and
// one's change is another's outflow, so a hash alone would not do.
type Subject struct {
	TxHash cardano.Hash32  `json:"txHash"`
	Wallet cardano.Address `json:"wallet"`
}

func (s Subject) key() []byte { return append(s.TxHash[:], s.Wallet.Bytes()...) }

// Outcome gives Signed or Denied if the subject has been, and otherwise nothing.
func (t *Tx) Outcome(s Subject) (Event, error) {
	sealed := t.outcomes.Get(s.key())
	if sealed == nil {
		return "", nil
	}
	outcome, err := unseal(s.key(), sealed)
	return Event(outcome), err
}

// Settle remembers a subject's outcome for good, and ends its hold.
func (t *Tx) Settle(s Subject, outcome Event) error {
	if err := t.EndHold(s); err != nil {
		return err
	}
	return t.outcomes.Put(s.key(), seal(s.key(), []byte(outcome)))
}

// Hold is a transaction that waits for the owner or, once approved, for the agent.
type Hold struct {
	Subject
	// Data is the bytes that were offered: a transaction or, if BodyOnly, its body.
	Data     []byte `json:"data"`
	BodyOnly bool   `json:"bodyOnly"`
	// Key is the one asked to sign, and NewSharedWallet the script that signing would tie it to.
	Key             keys.Name      `json:"key,omitzero"`
	NewSharedWallet cardano.Hash28 `json:"newSharedWallet,omitzero"`
	// Network is the signer's setting, on which the reading of Data depends.
	Network  string          `json:"network"`
	Outflow  amount.Lovelace `json:"outflow"`
	Budgets  policy.Budgets  `json:"daily"`
	Findings policy.Findings `json:"findings"`
	Reason   string          `json:"reason"`
	Approved bool            `json:"approved"`

	// Payment is set for a plain payment. The hold then covers one transaction that makes
	// the same payment, on any inputs, with a fee of up to MostFee.
	Payment    cardano.Hash32   `json:"payment,omitzero"`
	MostFee    amount.Lovelace  `json:"mostFee,omitzero"`
	Inputs     []cardano.OutRef `json:"inputs,omitempty"`
	ValidUntil *uint64          `json:"validUntil,omitzero"`
	// Overtaken means that one of Inputs has since been signed away.
	Overtaken bool `json:"overtaken,omitzero"`

	// Seconds is how long it waits for the owner, and then again for the agent.
	Seconds int64 `json:"seconds"`
	// Since and SinceClock are when that wait began, by the system's clock and the log's.
	Since      time.Time `json:"since"`
	SinceClock time.Time `json:"sinceClock"`
}

func (h Hold) lasts() time.Duration { return time.Duration(h.Seconds) * time.Second }

// Expires gives the end of the wait.
func (h Hold) Expires() time.Time { return h.Since.Add(h.lasts()) }

// expired asks both clocks, so that setting the system's back neither revives an
// approval nor, by stopping the log's, keeps one open.
func (t *Tx) expired(hold Hold) bool {
	return slices.Contains(t.denied, hold.Subject) || t.Now.Sub(hold.Since).Abs() >= hold.lasts() || t.Clock.Sub(hold.SinceClock) >= hold.lasts()
}

// Hold gives the subject's hold, or nil if it has none that is still running.
func (t *Tx) Hold(s Subject) (*Hold, error) {
	hold, found, err := getJSON[Hold](t.holds, s.key())
	if err != nil || !found || t.expired(hold) {
		return nil, err
	}
	return &hold, nil
}

// Holds lists those that are still running, the first to expire first.
func (t *Tx) Holds() ([]Hold, error) {
	holds, err := t.allHolds()
	slices.SortStableFunc(holds, func(a, b Hold) int { return a.Since.Compare(b.Since) })
	return slices.DeleteFunc(holds, t.expired), err
}

// StartHold is PutHold for a wait that begins now. It clears away those that have expired.
func (t *Tx) StartHold(hold *Hold) error {
	if err := t.dropHolds(t.expired); err != nil {
		return err
	}
	hold.Since, hold.SinceClock = t.Now, t.Clock
	return t.PutHold(*hold)
}

// PutHold adds or replaces a hold.
func (t *Tx) PutHold(hold Hold) error { return putJSON(t.holds, hold.key(), hold) }

// EndHold removes the subject's hold, if it has one.
func (t *Tx) EndHold(s Subject) error { return t.holds.Delete(s.key()) }

func (t *Tx) allHolds() ([]Hold, error) { return allJSON[Hold](t.holds) }

func (t *Tx) dropHolds(drop func(Hold) bool) error {
	holds, err := t.allHolds()
	for _, hold := range holds {
		if err == nil && drop(hold) {
			err = t.holds.Delete(hold.key())
		}
	}
	return err
}

// Digest stands for all of a hold that the owner is shown.
func (h Hold) Digest() cardano.Hash32 {
	h.Approved, h.Overtaken, h.Since, h.SinceClock = false, false, time.Time{}, time.Time{}
	encoded, _ := json.Marshal(h, json.Deterministic(true)) // it was read from JSON
	return cardano.Sum32(encoded)
}
