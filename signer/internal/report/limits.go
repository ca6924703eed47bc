package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/effects"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// Mode says whether the signer signs unattended.
type Mode string

// The modes.
const (
	Active  Mode = "active"
	Demoted Mode = "demoted"
	Ended   Mode = "ended"
	Paused  Mode = "paused"
	// Locked appears only in the text of `status`. The log does not know it, so no result has it.
	Locked Mode = "locked"
)

func modeOf(t *audit.Tx) Mode {
	switch {
	case t.Paused:
		return Paused
	case t.Demoted:
		return Demoted
	default:
		return Active
	}
}

// Explain gives the mode with its meaning.
func (m Mode) Explain() string {
	switch m {
	case Paused:
		return "paused (nothing is signed until the owner resumes)"
	case Demoted:
		return "demoted (everything is held until the owner resumes)"
	case Ended:
		return "ended (the policy's end date has passed, so everything is held)"
	case Locked:
		return "locked (nothing is signed until the owner unlocks)"
	default:
		return string(m)
	}
}

// Limits is the policy in force and what is left of the budget.
type Limits struct {
	Mode        Mode               `json:"mode" enum:"active,demoted,paused,ended"`
	PerTx       amount.Lovelace    `json:"perTransactionLovelace"`
	Daily       amount.Lovelace    `json:"dailyLovelace" doc:"For any 24 hours"`
	Committed   amount.Lovelace    `json:"committedLovelace"`
	Remaining   amount.Lovelace    `json:"remainingLovelace"`
	Reserved    amount.Lovelace    `json:"reservedLovelace,omitzero" doc:"The part of committedLovelace that is set aside to settle escrows"`
	Monthly     *amount.Lovelace   `json:"monthlyLovelace,omitzero" doc:"For any 30 days"`
	MonthLeft   *amount.Lovelace   `json:"monthlyRemainingLovelace,omitzero"`
	Ends        tool.Time          `json:"validUntil,omitzero"`
	HoldAbove   *amount.Lovelace   `json:"holdAboveLovelace,omitzero"`
	Tokens      []TokenBudget      `json:"tokens,omitempty"`
	Payees      *int               `json:"listedPayees,omitzero" doc:"Absent if anyone may be paid"`
	PayeeLimits []PayeeBudget      `json:"payeeLimits,omitempty"`
	Statements  []policy.Statement `json:"statements" doc:"What it signs besides transactions"`
	Unattended  []string           `json:"unattended,omitempty" doc:"Kinds that the owner lets sign without approval"`
	MaxLifetime string             `json:"maxLifetime,omitempty"`
	Holds       int                `json:"pendingHolds"`
	PolicyFile  string             `json:"policyFile,omitempty"`
	AuditLog    string             `json:"auditLog"`
	AuditHead   audit.Head         `json:"auditHead"`
	Warning     string             `json:"warning,omitempty"`
	Recent      []Entry            `json:"recent" doc:"Newest first"`
}

// TokenBudget is one token's allowance.
type TokenBudget struct {
	Unit      cardano.Asset   `json:"unit"`
	PerTx     amount.Quantity `json:"perTransaction"`
	Daily     amount.Quantity `json:"daily"`
	Remaining amount.Quantity `json:"remaining"`
}

// PayeeBudget is one payee's allowance.
type PayeeBudget struct {
	policy.PayeeLimit
	Remaining *amount.Lovelace `json:"remainingLovelace,omitzero" doc:"The least that its daily and 30-day limits leave"`
}

const recentDecisions = 5

// LimitsOf reads the policy and the budget.
func LimitsOf(state *signing.WalletState) (l Limits, err error) {
	err = state.View(func(t *audit.Tx, p policy.Policy) error {
		l = limitsOf(p)
		l.Mode, l.AuditLog, l.AuditHead = modeOf(t), state.Log.Path(), t.Head
		if l.Mode == Active && p.HasEnded(t.Clock) {
			l.Mode = Ended
		}
		if ahead := t.Clock.Sub(t.Now); ahead > time.Minute {
			l.Warning = fmt.Sprintf("The clock is %s behind a time that the log has seen, so spending counts for longer. If the clock is right now, the owner can run `%s`.",
				ahead.Round(time.Minute), state.Config.Command("resume --trust-clock"))
		}
		if err := l.readBudget(t, p); err != nil {
			return err
		}
		holds, err := t.Holds()
		if l.Holds = len(holds); err != nil {
			return err
		}
		// One more, since a log's making or import is no decision.
		records, err := t.Latest(0, recentDecisions+1)
		for _, record := range records {
			if record.Event != audit.Created && record.Event != audit.Imported && len(l.Recent) < recentDecisions {
				l.Recent = append(l.Recent, entryOf(record))
			}
		}
		return err
	})
	return l, err
}

func limitsOf(p policy.Policy) Limits {
	l := Limits{PerTx: p.PerTx, Daily: p.Daily, Monthly: p.Monthly, HoldAbove: p.HoldAbove, Ends: tool.Time(p.Ends), Statements: p.Statements, PolicyFile: p.File}
	for _, payee := range policy.SortedPayees(p.PayeeLimits) {
		l.PayeeLimits = append(l.PayeeLimits, PayeeBudget{PayeeLimit: p.PayeeLimits[payee]})
	}
	for _, asset := range slices.SortedFunc(maps.Keys(p.Tokens), cardano.Asset.Compare) {
		l.Tokens = append(l.Tokens, TokenBudget{Unit: asset, PerTx: p.Tokens[asset].PerTx, Daily: p.Tokens[asset].Daily})
	}
	if p.Payees != nil {
		l.Payees = new(len(p.Payees))
	}
	if p.MaxLifetime != 0 {
		l.MaxLifetime = p.MaxLifetime.String()
	}
	for _, rule := range p.Allow {
		l.Unattended = append(l.Unattended, string(rule))
	}
	for _, id := range p.AllowMint {
		l.Unattended = append(l.Unattended, "mint under "+id.String())
	}
	for _, id := range p.AllowBurn {
		l.Unattended = append(l.Unattended, "burn under "+id.String())
	}
	return l
}

func (l *Limits) readBudget(t *audit.Tx, p policy.Policy) error {
	budgets := policy.Budgets{Monthly: p.Monthly, Tokens: map[cardano.Asset]amount.Quantity{}, Payees: p.PayeeLimits}
	for asset, limit := range p.Tokens {
		budgets.Tokens[asset] = limit.Daily
	}
	past, err := t.Past(budgets)
	for i, token := range l.Tokens {
		l.Tokens[i].Remaining = policy.Remaining(token.Daily, past.Tokens[token.Unit])
	}
	for i, payee := range l.PayeeLimits {
		l.PayeeLimits[i].Remaining = leastLeft(payee.Daily, payee.Monthly, past.Payees[effects.PayeeOf(payee.Address)])
	}
	l.Committed, l.Reserved = past.Coin.Day, past.Reserved
	l.Remaining, l.MonthLeft = *leastLeft(&l.Daily, l.Monthly, past.Coin), leastLeft(nil, l.Monthly, past.Coin)
	return err
}

// leastLeft is nil if there is neither limit.
func leastLeft(daily, monthly *amount.Lovelace, spent policy.Spent) (left *amount.Lovelace) {
	if daily != nil {
		left = new(policy.Remaining(*daily, spent.Day))
	}
	if monthly != nil && (left == nil || policy.Remaining(*monthly, spent.Month) < *left) {
		left = new(policy.Remaining(*monthly, spent.Month))
	}
	return left
}

func (p PayeeBudget) String() string {
	var parts []string
	for i, coin := range []*amount.Lovelace{p.PerTx, p.Daily, p.Monthly, p.Remaining} {
		if coin != nil {
			parts = append(parts, coin.String()+[]string{" per transaction", " daily", " in 30 days", " remaining"}[i])
		}
	}
	return fmt.Sprintf("Payee %s: %s", p.Address, strings.Join(parts, ", "))
}

// Text implements tool.Result.
func (l Limits) Text() string {
	return "# Spend Limits\n\n\"Today\" is the last 24 hours.\n" + l.Budget() + l.Details()
}

// Budget gives the lines on the coin's limits.
func (l Limits) Budget() string {
	return fmt.Sprintf("Signing: %s\nPer transaction: %s\nDaily: %s\nCommitted today: %s\nRemaining today: %s\n",
		l.Mode.Explain(), l.PerTx, l.Daily, l.Committed, l.Remaining)
}

// Details gives the rest of the text.
func (l Limits) Details() string {
	var b strings.Builder
	line := func(present bool, format string, args ...any) {
		if present {
			fmt.Fprintf(&b, format+"\n", args...)
		}
	}
	line(l.Reserved > 0, "Of that committed, set aside to settle escrows: %s", l.Reserved)
	line(l.Monthly != nil, "In any 30 days: %s", l.Monthly)
	line(l.MonthLeft != nil, "Remaining of that: %s", l.MonthLeft)
	line(!time.Time(l.Ends).IsZero(), "Valid until: %s", l.Ends)
	line(l.HoldAbove != nil, "Held above: %s", l.HoldAbove)
	for _, token := range l.Tokens {
		line(true, "Token %s: %d per transaction, %d daily, %d remaining", token.Unit, token.PerTx, token.Daily, token.Remaining)
	}
	if l.Payees != nil {
		line(true, "Payees: only the %d on the owner's list", *l.Payees)
	}
	for _, payee := range l.PayeeLimits {
		line(true, "%s", payee)
	}
	line(!slices.Equal(l.Statements, policy.Default().Statements), "Statements signed: only %v", l.Statements)
	line(l.Unattended != nil, "Also signed unattended: %s", strings.Join(l.Unattended, ", "))
	line(l.MaxLifetime != "", "Longest lifetime: %s", l.MaxLifetime)
	line(true, "Pending holds: %d", l.Holds)
	line(l.PolicyFile != "", "Policy file: %s", l.PolicyFile)
	line(true, "Audit log: %s\nAudit head: %s", l.AuditLog, l.AuditHead)
	line(l.Warning != "", "Warning: %s", l.Warning)
	line(true, "\nRecent decisions:")
	line(l.Recent == nil, "(none)")
	for _, entry := range l.Recent {
		line(true, "- %s", entry)
	}
	return b.String()
}
