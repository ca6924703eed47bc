package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/signer/internal/audit"
	"github.com/vectormcp/vector-mcp/signer/internal/policy"
	"github.com/vectormcp/vector-mcp/signer/internal/signing"
)

// Mode says whether the signer signs unattended.
type Mode string

// The modes.
const (
	Active  Mode = "active"
	Demoted Mode = "demoted"
	Paused  Mode = "paused"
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
	default:
		return string(m)
	}
}

// Limits is the policy in force and what is left of the budget.
type Limits struct {
	Mode        Mode             `json:"mode" enum:"active,demoted,paused"`
	PerTx       amount.Lovelace  `json:"perTransactionLovelace"`
	Daily       amount.Lovelace  `json:"dailyLovelace" doc:"For any 24 hours"`
	Committed   amount.Lovelace  `json:"committedLovelace"`
	Remaining   amount.Lovelace  `json:"remainingLovelace"`
	HoldAbove   *amount.Lovelace `json:"holdAboveLovelace,omitzero"`
	Tokens      []TokenBudget    `json:"tokens,omitempty"`
	Payees      *int             `json:"listedPayees,omitzero" doc:"Absent if anyone may be paid"`
	Unattended  []string         `json:"unattended,omitempty" doc:"Kinds that the owner lets sign without approval"`
	MaxLifetime string           `json:"maxLifetime,omitempty"`
	Holds       int              `json:"pendingHolds"`
	PolicyFile  string           `json:"policyFile,omitempty"`
	AuditLog    string           `json:"auditLog"`
	AuditHead   audit.Head       `json:"auditHead"`
	Warning     string           `json:"warning,omitempty"`
	Recent      []Entry          `json:"recent" doc:"Newest first"`
}

// TokenBudget is one token's allowance.
type TokenBudget struct {
	Unit      cardano.Asset   `json:"unit"`
	PerTx     amount.Quantity `json:"perTransaction"`
	Daily     amount.Quantity `json:"daily"`
	Remaining amount.Quantity `json:"remaining"`
}

const (
	recentDecisions = 5
	// recentReach bounds the search for decisions among other records.
	recentReach = 25
)

// LimitsOf reads the policy and the budget.
func LimitsOf(state *signing.WalletState) (l Limits, err error) {
	err = state.View(func(t *audit.Tx, p policy.Policy) error {
		l = limitsOf(p)
		l.Mode, l.AuditLog, l.AuditHead = modeOf(t), state.Log.Path(), t.Head
		if ahead := t.Clock.Sub(t.Now); ahead > time.Minute {
			l.Warning = fmt.Sprintf("The clock is %s behind a time that the log has seen, so spending counts for longer. If the clock is right now, the owner can run `%s`.",
				ahead.Round(time.Minute), state.Config.Command("resume --trust-clock"))
		}
		if err := l.readBudget(t); err != nil {
			return err
		}
		holds, err := t.Holds()
		if l.Holds = len(holds); err != nil {
			return err
		}
		records, err := t.Latest(0, recentReach)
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
	l := Limits{PerTx: p.PerTx, Daily: p.Daily, HoldAbove: p.HoldAbove, PolicyFile: p.File}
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

func (l *Limits) readBudget(t *audit.Tx) (err error) {
	for i, token := range l.Tokens {
		spent, err := t.SpentToken(token.Unit)
		if err != nil {
			return err
		}
		l.Tokens[i].Remaining = policy.Remaining(token.Daily, spent)
	}
	l.Committed, err = t.SpentCoin()
	l.Remaining = policy.Remaining(l.Daily, l.Committed)
	return err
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
	line(l.HoldAbove != nil, "Held above: %s", l.HoldAbove)
	for _, token := range l.Tokens {
		line(true, "Token %s: %d per transaction, %d daily, %d remaining", token.Unit, token.PerTx, token.Daily, token.Remaining)
	}
	if l.Payees != nil {
		line(true, "Payees: only the %d on the owner's list", *l.Payees)
	}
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
