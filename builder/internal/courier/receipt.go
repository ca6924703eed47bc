package courier

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// Receipt is where a job stands, by the steps that it has reached.
type Receipt struct {
	// Payments is how many the whole job makes.
	Payments int
	Steps    []Outcome
}

// Count gives how many payments are in steps of that status.
func (r Receipt) Count(status Status) (payments int) {
	for _, step := range r.Steps {
		if step.Status == status {
			payments += step.Covers
		}
	}
	return payments
}

// Status is Held if any step is, since that takes the owner.
func (r Receipt) Status() Status {
	switch {
	case slices.ContainsFunc(r.Steps, func(step Outcome) bool { return step.Status == Held }):
		return Held
	case r.Count(Confirmed) == r.Payments:
		return Confirmed
	default:
		return Pending
	}
}

// Signed reports whether anything was signed, and so may be paid.
func (r Receipt) Signed() bool {
	return slices.ContainsFunc(r.Steps, func(step Outcome) bool { return step.Signed })
}

// Fee adds up the fees.
func (r Receipt) Fee() (fee amount.Lovelace) {
	for _, step := range r.Steps {
		fee += step.Fee
	}
	return fee
}

// How much an Answer shows, so that it stays short however long the list.
const (
	shownHashes  = 10
	shownReason  = 160
	shownSummary = 600
)

// Answer is what a caller is told of a job.
type Answer struct {
	Status Status          `json:"status" enum:"confirmed,pending,held"`
	TxHash cardano.Hash32  `json:"txHash" doc:"The first unconfirmed transaction, or else the last"`
	Fee    amount.Lovelace `json:"fee" doc:"Lovelace, of all its transactions"`
	// The counts are given only for several payments, and the hashes for several transactions.
	Payments     int              `json:"payments,omitzero"`
	Paid         *int             `json:"paymentsConfirmed,omitzero"`
	Transactions int              `json:"transactions,omitzero"`
	TxHashes     []cardano.Hash32 `json:"txHashes,omitzero" doc:"The first ten"`
	Summary      string           `json:"summary,omitzero" doc:"Of a second step that followed the build"`
	Repeated     bool             `json:"alreadyConfirmed,omitzero" doc:"An earlier call did it, and this one did nothing"`
	Reason       string           `json:"reason,omitzero" doc:"Why it is held, or what delays it"`
	OwnerCommand string           `json:"ownerCommand,omitzero"`
	NextStep     string           `json:"nextStep"`
}

// Answer sums up a receipt that has at least one step.
func (r Receipt) Answer() Answer {
	a := Answer{Status: r.Status(), Fee: r.Fee()}
	named := r.Steps[len(r.Steps)-1]
	if i := slices.IndexFunc(r.Steps, func(step Outcome) bool { return step.Status == a.Status }); i >= 0 && a.Status != Confirmed {
		named = r.Steps[i]
	}
	a.TxHash = named.TxHash
	if r.Payments > 1 {
		a.Payments, a.Paid = r.Payments, new(r.Count(Confirmed))
	}
	if len(r.Steps) > 1 {
		a.Transactions, a.TxHashes = len(r.Steps), r.Hashes()[:min(len(r.Steps), shownHashes)]
	}
	switch {
	case a.Status == Held:
		a.Reason, a.OwnerCommand = untrusted.Clean(named.Hold.Reason, shownReason), named.Hold.Command
		a.NextStep = "Ask the owner to approve it in their own terminal, then repeat this call unchanged."
	case a.Status == Pending:
		if named.Trouble != nil {
			a.Reason = untrusted.Clean(named.Trouble.Error(), shownReason)
		}
		a.NextStep = "Repeat this call unchanged to go on. Starting afresh could pay twice."
	case slices.ContainsFunc(r.Steps, func(step Outcome) bool { return !step.Repeated }):
		a.NextStep = "Done."
	default:
		a.Repeated, a.NextStep = true, "An earlier call, begun "+When(r.Steps[0].Began)+", did this. Nothing was paid again."
	}
	return a
}

// When writes a moment for a message.
func When(moment time.Time) string { return moment.UTC().Format("2006-01-02 15:04 UTC") }

// Hashes lists the transactions in order.
func (r Receipt) Hashes() []cardano.Hash32 {
	hashes := make([]cardano.Hash32, len(r.Steps))
	for i, step := range r.Steps {
		hashes[i] = step.TxHash
	}
	return hashes
}

// Text implements tool.Result.
func (a Answer) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Status: %s\nTransaction: %s\nFee: %s\n", a.Status, a.TxHash, a.Fee)
	if a.Paid != nil {
		fmt.Fprintf(&text, "Payments confirmed: %d of %d\n", *a.Paid, a.Payments)
	}
	if a.Transactions > 0 {
		fmt.Fprintf(&text, "Transactions (%d):\n", a.Transactions)
	}
	for _, hash := range a.TxHashes {
		fmt.Fprintf(&text, "  %s\n", hash)
	}
	if a.Summary != "" {
		fmt.Fprintf(&text, "Second step: %s\n", a.Summary)
	}
	if a.Reason != "" {
		fmt.Fprintf(&text, "Reason: %s\n", a.Reason)
	}
	text.WriteString(a.NextStep + "\n")
	if a.OwnerCommand != "" {
		fmt.Fprintf(&text, "    %s\n", a.OwnerCommand)
	}
	return text.String()
}

// Explain adds to a failure what the job had already done, so that nobody starts it afresh.
func (r Receipt) Explain(err error) error {
	failure, explained := errors.AsType[*fault.Error](err)
	if !explained || !r.Signed() {
		return err
	}
	told := *failure
	if told.Message += "\n\nSomething was signed before this failure, and may be paid."; r.Payments > 1 {
		told.Message += fmt.Sprintf(" So far %d of %d payments have confirmed.", r.Count(Confirmed), r.Payments)
	}
	told.Message += " Once the cause is mended, repeat the call unchanged. Starting afresh could pay twice."
	return &told
}
